-- Coming back: after a kill, a freeze, a blackout or a new address.
local check, party = require "check", require "party"

describe("a peer comes back", function()
  local ann, bob, cat

  before_each(function()
    lab:match(check.quiet(4))
    ann, bob, cat = party.hosted(3, { nat = "port-restricted" })
    -- Orders and events, so that the counters of both streams are well on their way.
    for _ = 1, 5 do check.plays(cat) end
  end)

  it("after a kill, with its seat and score, and its first order counts", function()
    lab:stage(cat, { x = 40.5, y = 40.5 })
    lab:stage(bob, { x = 44.5, y = 40.5, armor = 10 })
    lab:settle()
    cat:click_tile(44, 40, "right")
    lab:wait_until(function() return cat:tank().score == 100 end, "2s")

    cat:kill()
    assert.equal("down", cat:phase())
    lab:wait("10s")
    local tick = lab:tick()
    cat:restart()
    lab:metric("restart to playing", check.took(function() return cat:phase() == "playing" end, "5s"), { unit = "s", max = 1.5 })
    assert.same({ 2, 100 }, { cat:seat(), cat:tank().score })
    check.plays(cat)
    assert(#cat:events() > 0)
    for _, event in ipairs(cat:events()) do
      assert(event.tick >= tick, ("%q is stamped %d"):format(event.text, event.tick))
    end
    assert.equal(ann, lab:host())
  end)

  it("from the same address, when its first Join is lost and the old process is still heard", function()
    cat:set_link { up = { delay = "30ms", duplicate = "50%", reorder = "50%" }, down = { delay = "30ms" } }
    lab:drop { from = cat, to = ann, message = "join" }
    for _ = 1, 20 do
      cat:key("]")
      cat:key("[")
    end
    cat:restart()
    lab:wait_until(function() return cat:phase() == "playing" end, "5s")
    assert.equal(1, cat:link_stats().up.dropped.filter)
    lab:settle()
    local bubble = cat:view().own.bubble
    cat:key("]")
    lab:settle()
    assert.equal(bubble + 1, cat:view().own.bubble)
  end)

  it("when the old process's datagrams arrive after the new one has joined", function()
    -- Only a relay can make them that late, since a link keeps its order.
    local dan = lab:peer("dan", { link = { delay = "5ms" } })
    lab:start()
    lab:partition({ cat }, { ann, bob })
    lab:wait_until(function() return cat:net().relayed and cat:in_touch() end, "10s")
    dan:freeze("2s")
    for _ = 1, 3 do cat:key("]") end
    lab:wait("100ms")
    lab:heal()
    cat:restart()
    lab:wait_until(function() return cat:phase() == "playing" end, "1.5s")
    local refused = ann:net().dropped
    lab:wait("3s")
    assert(ann:net().dropped > refused, "the late datagrams are counted")
    assert.equal(5, cat:view().own.bubble)
    check.plays(cat)
  end)

  for _, who in ipairs { "client", "host" } do
    it(("at a new address, as a %s, without joining again"):format(who), function()
      (who == "host" and ann or cat):rebind()
      cat:key("]")
      lab:metric("until the order is applied", check.took(function() return cat:net().in_flight == 0 end, "6s"), { unit = "s", max = 2.5 })
      assert.equal(6, lab:world("tanks").tanks[3].bubble)
      assert.is_nil(ann:log():find("joined again"))
      assert.equal(ann, lab:host())
    end)
  end

  for _, span in ipairs { "1s", "10s", "90s" } do
    it("after a freeze of " .. span, function()
      cat:freeze(span)
      lab:wait(span)
      lab:converge()
      check.plays(cat)
      assert.same({ ann, 2 }, { lab:host(), cat:seat() })
    end)

    it("after a blackout of " .. span, function()
      cat:set_link { loss = "100%" }
      lab:wait(span)
      if span == "10s" then assert.matches("lost the link to the host", cat:hud().net.text) end
      cat:set_link { delay = "30ms" }
      lab:metric("time to be back", check.took(function() return cat:in_touch() end, "10s"), { unit = "s", max = 4 })
      check.plays(cat)
      assert.same({ ann, 2 }, { lab:host(), cat:seat() })
    end)
  end
end)
