-- Getting into a match: routers, relays, the election, latecomers and leavers.
local check, party = require "check", require "party"

local kinds = { "full-cone", "restricted", "port-restricted", "symmetric" }

-- A symmetric router sends from a port that nobody was told of, so the other
-- side must let in any port of an address that it has greeted.
local function can_punch(a, b)
  local strict = { ["port-restricted"] = true, symmetric = true }
  return not (strict[a] and strict[b] and (a == "symmetric" or b == "symmetric"))
end

describe("NAT #nat", function()
  for _, a in ipairs(kinds) do
    for _, b in ipairs(kinds) do
      it(("%s and %s play %s"):format(a, b, can_punch(a, b) and "directly" or "through a third peer"), function()
        lab:match(check.quiet(3))
        local ann = lab:peer("ann", { nat = a, link = { delay = "10ms" } })
        lab:start()
        -- They come late, so that ann hosts and the path between the two routers is what counts.
        local bob = lab:peer("bob", { nat = b, link = { delay = "10ms" } })
        lab:peer("cat", { link = { delay = "10ms" } })
        lab:start()
        lab:wait("35s") -- longer than a mapping lasts unused
        assert.is_true(ann:is_host())
        assert.equal(not can_punch(a, b), bob:net().relayed)
        assert.near(can_punch(a, b) and 40 or 80, bob:net().rtt_ms, 5)
        check.plays(bob)
      end)
    end
  end

  it("two peers who cannot reach each other are told so, and play once a third comes", function()
    local ann = lab:peer("ann", { nat = "symmetric", link = { delay = "10ms" } })
    local bob = lab:peer("bob", { nat = "port-restricted", link = { delay = "10ms" } })
    local problem = assert.has_error(function() lab:start() end)
    assert.matches("ann cannot reach bob", problem)
    assert.matches("ann cannot reach bob", ann:hud().lobby.text)
    assert.matches("bob cannot reach ann", bob:hud().lobby.text)
    assert(bob:link_stats().down.dropped.nat > 0)
    ann:expect_frame("unreachable", { mask = { "net" } })

    local cat = lab:peer("cat")
    lab:start()
    assert.is_true(cat:is_host())
  end)

  it("peers behind one router play on their LAN", function()
    local options = { lan = "flat", nat = "symmetric", link = { delay = "50ms" } }
    local _, bob = unpack(party.of(2, options))
    lab:start()
    assert.equal(0, bob:net().rtt_ms)
    assert.is_false(bob:net().relayed)
  end)
end)

describe("the election", function()
  it("goes to the best links, and the runner-up is the witness", function()
    local slow = lab:peer("slow", { link = { delay = "80ms" } })
    local fair = lab:peer("fair", { link = { delay = "20ms" } })
    local fast = lab:peer("fast", { link = { delay = "5ms" } })
    local dull = lab:peer("dull", { link = { delay = "60ms" } })
    lab:start()
    assert.equal(fast, lab:host())
    assert.same({ false, true, false }, { slow:is_witness(), fair:is_witness(), dull:is_witness() })
    assert.same({ 0, 1, 2, 3 }, { slow:seat(), fair:seat(), fast:seat(), dull:seat() })
  end)

  it("goes to the lowest id in a tie", function()
    lab:peer("ann", { id = 9, link = { delay = "20ms" } })
    local bob = lab:peer("bob", { id = 4, link = { delay = "20ms" } })
    lab:start()
    assert.equal(bob, lab:host())
    assert.equal(0, bob:seat())
  end)

  it("finds the middle of a chain of four, whose far end plays by relay", function()
    local ann, bob, cat, dan = unpack(party.of(4, { link = { delay = "10ms" } }))
    lab:partition({ ann }, { cat, dan })
    lab:partition({ bob }, { dan })
    lab:start()
    assert.equal(bob, lab:host())
    assert.same({ false, false, true }, { ann:net().relayed, cat:net().relayed, dan:net().relayed })
    assert.near(80, dan:net().rtt_ms, 5)
    check.plays(dan)
  end)
end)

describe("a match under way", function()
  it("gives a latecomer a bot's seat", function()
    lab:match { seats = 3 }
    local ann = party.hosted(2)
    lab:wait("10s")
    assert.equal("bot", lab:result().seats[3].pilot)
    local late = lab:peer("late", { id = 1, link = { delay = "30ms" } })
    lab:metric("time to join", check.took(function() return late:phase() == "playing" end, "3s"), { unit = "s", max = 1.5 })
    check.plays(late)
    assert.equal(ann, lab:host())
    assert.equal(2, late:seat())
    assert.same({ "late", "person" }, { lab:result().seats[3].name, lab:result().seats[3].pilot })
  end)

  it("says that it is full, until a player leaves", function()
    lab:match { seats = 2 }
    local _, bob = party.hosted(2)
    local late = lab:peer("late")
    lab:wait("3s")
    assert.equal("joining", late:phase())
    assert.matches("match is full", late:hud().lobby.text)
    bob:leave()
    lab:start()
    assert.equal(1, late:seat())
  end)

  it("gives a leaver's seat to a bot, and keeps a silent peer's", function()
    local _, bob, cat = party.hosted(3)
    bob:leave()
    cat:kill()
    lab:wait("7s")
    assert.same({ "bot", "away" }, { lab:result().seats[2].pilot, lab:result().seats[3].pilot })
  end)

  it("finds a relay when the direct path is cut, and leaves it when that is healed", function()
    local ann, _, cat = party.hosted(3)
    lab:partition({ ann }, { cat })
    lab:wait_until(function() return cat:net().relayed and cat:in_touch() end, "6s")
    check.plays(cat)
    lab:heal()
    lab:wait_until(function() return not cat:net().relayed end, "5s")
    check.plays(cat)
  end)
end)
