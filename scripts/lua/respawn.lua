-- The drop handshake. However it is upset, the pilot comes back, and the log says why it took so long.
local check, party = require "check", require "party"

-- Waits for the tanks to die and be back, and returns the seconds that it took.
local function all_return(peers, limit)
  return check.took(function()
    for _, peer in ipairs(peers) do
      if peer:tank().deaths == 0 or not peer:tank().alive then return false end
    end
    return true
  end, limit, "every pilot to be back")
end

describe("a pilot respawns", function()
  local ann, bob, cat
  local player = "player=0000000000000067:2" -- cat

  before_each(function()
    lab:match(check.quiet(3))
    ann, bob, cat = party.hosted(3)
  end)

  it("after 5 s, with every step in the log and no warning", function()
    lab:destroy(cat)
    assert.near(5.3, all_return({ cat }, "10s"), 0.2)
    assert.same({ 100, 24, 1 }, { cat:tank().armor, cat:tank().shells, cat:tank().deaths })
    check.logged(ann, "[dz] POOL", "pads=8")
    for _, text in ipairs { "[death] START", "[dzreq]", "[dz] GRANTED", "[death] RESET" } do
      assert.matches("match=%x+ tick=%d+", check.logged(ann, text, player))
    end
    for _, text in ipairs { "[death] START", "[dzreq]", "[death] RESET" } do check.logged(cat, text, player) end
    check.no_warning(ann, bob, cat)
  end)

  it("and is drawn alive by a peer that missed the event", function()
    lab:stage(bob, { x = 40.5, y = 40.5 })
    lab:stage(cat, { x = 42.5, y = 40.5 })
    lab:destroy(cat)
    lab:wait("1s")
    assert.is_true(check.tank_in(bob:drawn(), 2).wreck)
    bob:stall("events")
    lab:allow("stale_view", bob)
    all_return({ cat }, "10s")
    lab:stage(cat, { x = 43.5, y = 40.5 })
    lab:wait("1s")
    assert.is_false(check.tank_in(bob:drawn(), 2).wreck)
  end)

  for _, case in ipairs {
    { message = "pad_request", line = "[dzreq]", with = "try=2" },
    { message = "pad_grant", line = "[dz] GRANTED", with = "not yet taken" },
    { message = "pad_take", line = "[dz] GRANTED", with = "not yet taken" },
  } do
    for _, count in ipairs { 1, 4 } do
      it(("when its %s is dropped %d times"):format(case.message, count), function()
        lab:drop { message = case.message, count = count }
        lab:destroy(cat)
        lab:metric("dead for", all_return({ cat }, "20s"), { unit = "s", min = 5.5 })
        assert.equal(count, cat:link_stats().up.dropped.filter + ann:link_stats().up.dropped.filter)
        check.logged(case.message == "pad_request" and cat or ann, case.line, case.with)
        local pad = ann:log():match("GRANTED[^\n]* pad=(%d)")
        for granted in ann:log():gmatch("GRANTED[^\n]* pad=(%d)") do assert.equal(pad, granted) end
      end)
    end
  end

  it("when the grant is ahead of its own death count", function()
    lab:destroy(cat)
    lab:settle()
    cat:tamper { death_count = 0 }
    lab:metric("dead for", all_return({ cat }, "10s"), { unit = "s", max = 5.5 })
    check.logged(ann, "[dzreq] MISMATCH", "pilot_deaths=0 host_deaths=1")
    check.logged(cat, "[ghost] CORRECTED", "ahead")
  end)

  it("when the grant is behind its own death count", function()
    cat:tamper { death_count = 3 }
    lab:destroy(cat)
    all_return({ cat }, "10s")
    check.logged(ann, "[dzreq] MISMATCH", "pilot_deaths=4 host_deaths=1")
    check.logged(cat, "[ghost] DISCARDED", "behind")
  end)

  it("after its own restart", function()
    lab:destroy(cat)
    lab:wait("3s")
    cat:restart()
    lab:start()
    all_return({ cat }, "5s")
  end)

  for _, moment in ipairs { "pad_request", "pad_grant", "pad_take" } do
    it("when the host dies as the " .. moment .. " is on its way", function()
      lab:drop { message = moment }
      lab:destroy(cat)
      lab:wait_until(function() return cat:link_stats().up.dropped.filter + ann:link_stats().up.dropped.filter > 0 end, "6s")
      ann:kill()
      all_return({ cat }, "12s")
      assert.equal(bob, lab:host())
      check.logged(bob, "taking over")
      check.logged(bob, "[dz] GRANTED", player)
      check.logged(cat, "[death] RESET")
    end)
  end

  it("or else the lab finds a ghost, at 25 s", function()
    lab:drop { message = "pad_request", count = 1000 }
    lab:allow("ghost", cat)
    lab:destroy(cat)
    assert.near(25, check.took(function() return lab:findings()[1] end, "30s"), 0.5)
    assert.is_nil(cat:log():find("[death] RESET", 1, true))
  end)
end)

describe("with too few pads", function()
  it("16 who die at once all come back", function()
    lab:match(check.quiet(16))
    local peers = { party.hosted(16) }
    for _, peer in ipairs(peers) do lab:destroy(peer) end
    -- Nobody drives off a pad, so the second eight wait for open ground.
    lab:metric("until the last is back", all_return(peers, "25s"), { unit = "s" })
    check.logged(peers[1], "[dz] STALL", "granted to")
    local _, resets = peers[1]:log():gsub("%[death%] RESET", "")
    assert.equal(16, resets)
  end)

  describe("and a tank parked on each", function()
    local peers, dead

    before_each(function()
      lab:match(check.quiet(9))
      peers = { party.hosted(9) }
      dead = peers[9]
      for i, pad in ipairs(dead:view().pads) do lab:stage(peers[i], { x = pad.x, y = pad.y }) end
      lab:destroy(dead)
    end)

    it("the pilot is told why, even if the first answer is lost, and drops on open ground", function()
      lab:drop { message = "pad_wait" }
      lab:wait("7s")
      assert.equal(1, peers[1]:link_stats().up.dropped.filter)
      assert.matches("no pad is free", dead:hud().telemetry.text)
      assert.near(20 - 7, all_return({ dead }, "18s"), 1)
      check.logged(peers[1], "[dz] STALL", "0: parked on by 0000000000000065:0 since tick")
      check.logged(peers[1], "[dz] GHOST LIKELY")
      check.logged(peers[1], "GHOST RECOVERED", "pad=ground")
    end)

    it("the pilot gets the first pad that comes free", function()
      lab:wait("9s")
      lab:stage(peers[4], { x = 64.5, y = 50.5 })
      all_return({ dead }, "2s")
      check.logged(peers[1], "[dz] GRANTED", "pad=3")
    end)
  end)
end)
