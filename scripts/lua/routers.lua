-- Settings of routers and bottlenecks that a script can change.
local party = require "party"

describe("a NAT with a timeout of 1 s #nat", function()
  -- The host goes on sending to a peer that is silent for 2 s. A full cone has one timer for all its flows.
  local function kept_out(refresh)
    party.hosted(2)
    local cat = lab:peer("cat", { nat = "full-cone", nat_timeout = "1s", nat_refresh = refresh, link = { delay = "10ms" } })
    lab:start()
    lab:wait("3s")
    local before = cat:link_stats().down.dropped.nat
    cat:set_link { delay = "10ms", up = { loss = "100%" } }
    lab:wait("2s")
    return cat:link_stats().down.dropped.nat - before
  end

  it("stays open while datagrams come in", function()
    assert.equal(0, kept_out("both"))
  end)

  it("closes if only outbound datagrams count", function()
    assert(kept_out("outbound") > 0)
  end)
end)

it("overhead fills a link that the payload alone would not", function()
  local _, bob = party.hosted(2)
  bob:set_link { down = { rate = "500kbit", queue = 20000, overhead = 0 } }
  lab:wait("3s")
  assert.equal(0, bob:link_stats().down.dropped.queue)
  bob:set_link { down = { rate = "500kbit", queue = 20000, overhead = 9000 } }
  lab:wait("3s")
  assert(bob:link_stats().down.dropped.queue > 0)
end)
