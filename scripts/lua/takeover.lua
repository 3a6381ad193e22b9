-- When the host dies, leaves, or is cut off.
local check, party = require "check", require "party"

local function hosts_among(peers)
  local count = 0
  for _, peer in ipairs(peers) do count = count + (peer:is_host() and 1 or 0) end
  return count
end

describe("with four peers", function()
  local peers, ann, bob, cat, dan

  before_each(function()
    lab:match(check.quiet(4))
    peers = { party.hosted(4) }
    ann, bob, cat, dan = unpack(peers)
    lab:stage(cat, { x = 40.5, y = 40.5 })
    lab:stage(dan, { x = 44.5, y = 40.5, armor = 10 })
    lab:settle()
    cat:click_tile(44, 40, "right")
    lab:wait_until(function() return cat:tank().score == 100 and dan:tank().deaths == 1 and dan:tank().alive end, "10s")
  end)

  -- Waits until the three are past the tick at which the old host stopped.
  local function goes_on()
    local tick = lab:tick()
    return check.took(function()
      return bob:is_host() and cat:view().tick > tick + 2 and dan:view().tick > tick + 2
    end, "10s", "the match to go on")
  end

  it("the witness takes over from a killed host, with seats and scores", function()
    ann:kill()
    cat:key("]")
    lab:metric("the match stands still for", goes_on(), { unit = "s", max = 10 })
    assert.same({ 1, 2, 3, 100, 1 }, { bob:seat(), cat:seat(), dan:seat(), cat:tank().score, dan:tank().deaths })
    check.logged(cat, "orders lost with the old host", "count=1")
    assert.matches("bob is the new host", cat:hud().net.text)
    check.plays(cat)
    assert(cat:is_witness() or dan:is_witness(), "there is a new witness")

    ann:restart()
    lab:converge()
    assert.same({ bob, 0 }, { lab:host(), ann:seat() })
  end)

  it("a host that leaves is replaced at once", function()
    ann:leave()
    lab:metric("the match stands still for", goes_on(), { unit = "s", max = 2 })
  end)

  it("a host that restarts at once waits for the witness, and joins it", function()
    ann:restart()
    goes_on()
    lab:converge()
    assert.same({ bob, 0, 100 }, { lab:host(), ann:seat(), cat:tank().score })
  end)

  it("the match outlives one host after another", function()
    for _ = 1, 2 do
      lab:host():kill()
      lab:wait("10s")
      lab:converge()
    end
    assert.equal(100, lab:result().seats[3].score)
  end)

  for _, span in ipairs { "4s", "7s", "15s", "70s" } do
    it("a host cut off for " .. span .. " and healed leaves one host, and equal hashes", function()
      lab:partition({ ann }, { bob, cat, dan })
      lab:wait(span)
      assert.equal(span == "4s" and 1 or 2, hosts_among(peers))
      lab:heal()
      lab:converge()
      assert.equal(1, hosts_among(peers))
      assert.equal(span == "4s" and ann or bob, lab:host())
      assert.equal(100, ann:view().roster[3].score)
      if span ~= "4s" then assert.matches("went on under bob", ann:hud().net.text) end
    end)
  end

  it("a witness that hears nobody does not take over", function()
    lab:partition({ bob }, { ann, cat, dan })
    lab:wait("20s")
    assert.same({ true, false }, { ann:is_host(), bob:is_host() })
    lab:heal()
    lab:converge()
  end)

  it("a witness that alone has lost the host plays on by relay", function()
    lab:partition({ bob }, { ann })
    lab:wait("15s")
    assert.equal(1, hosts_among(peers))
    assert.is_true(bob:net().relayed)
  end)
end)

it("if all who held the world are killed, the rest say so and start a new match", function()
  local ann, bob, cat = party.hosted(4, { witness = false })
  lab:wait("20s")
  ann:kill()
  bob:kill()
  assert.near(30, check.took(function() return cat:phase() == "lobby" end, "40s"), 4)
  check.logged(cat, "the match is lost")
  assert.matches("match is lost", cat:hud().lobby.text)
  lab:converge()
  assert(lab:tick() < 200, "the new match has only begun")
end)

it("of two who play, the witness takes over alone", function()
  local ann, bob = party.hosted(2)
  ann:kill()
  lab:wait_until(function() return bob:is_host() end, "10s")
  check.plays(bob)
end)

it("a peer that refuses to witness is never given the world", function()
  local ann, bob = lab:peer("ann"), lab:peer("bob", { witness = false })
  lab:start()
  lab:wait("5s")
  assert.equal(ann, lab:host())
  assert.equal(0, bob:net().by_message.world.received)
end)
