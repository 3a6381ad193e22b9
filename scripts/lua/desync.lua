-- The desync monitor: each fault to its tick and field, and no false alarm.
local check, party = require "check", require "party"

describe("a tampered field is found once, at its tick #desync", function()
  local cases = {
    { section = "settings", field = "limit", path = "settings.limit" },
    { section = "match", field = "last_id", path = "match.last_id" },
    { section = "rng", field = "state", path = "rng.state" },
    { section = "terrain", id = 5000, field = "kind", path = "terrain[5000].kind" },
    { section = "tanks", id = 1, field = "armor", add = -1, path = "tanks[1].armor" },
    { section = "wrecks", field = "heading", add = 0.001, path = "wrecks[0].heading" },
    { section = "drones", field = "x", add = 0.001, path = "drones[0].x" },
    { section = "shells", field = "x", add = 0.001, path = "shells[0].x" },
    { section = "squads", id = 2, field = "men", add = -1, path = "squads[2].men" },
    { section = "pillboxes", id = 3, field = "health", add = -1, path = "pillboxes[3].health" },
    { section = "mines", field = "x", path = "mines[0].x" },
    { section = "depots", id = 16, field = "owner", path = "depots[16].owner" },
    { section = "pads", id = 7, field = "down_until", path = "pads[7].down_until" },
    { section = "scores", id = 2, field = "score", path = "scores[2].score" },
    { section = "knowledge", id = 40, field = "memories[0].bits", path = "knowledge[40].memories[0].bits" },
    { section = "sightings", field = "pillboxes[0].health", path = "sightings.pillboxes[0].health" },
  }

  it("and these are all the sections", function()
    lab:solo("ann")
    local _, sections = lab:hash()
    for _, case in ipairs(cases) do sections[case.section] = nil end
    assert.same({}, sections)
  end)

  for _, case in ipairs(cases) do
    it("in " .. case.section, function()
      lab:match { seats = 4, swarm = false }
      local ann, bob = party.hosted(3, { link = { delay = "60ms", loss = "5%" } })
      -- Something in every list.
      lab:destroy(3)
      lab:spawn { kind = "mine", x = 5, y = 5, owner = ann }
      lab:spawn { kind = "pillbox", x = 8, y = 8, owner = ann }
      lab:set_tile(64, 20, "rubble")
      lab:set_tile(2, 20, "rubble")
      lab:wait("6s")
      ann:key("1")
      ann:click_tile(ann:tank().x - 55, 10, "right")
      lab:settle()

      local tick = bob:tamper { section = case.section, id = case.id, field = case.field, add = case.add }
      assert.equal(lab:tick(), tick)
      lab:allow("desync", bob)
      lab:metric("time to find", check.took(function() return lab:findings()[1] end, "2s"), { unit = "s" })
      local found = lab:findings()[1]
      assert.same({ "desync", "bob", tick, { case.section } }, { found.kind, found.peer, found.tick, found.sections })
      assert.equal(1, #found.fields)
      assert.equal(case.path, found.fields[1].path)
      assert.are_not.equal(found.fields[1].host, found.fields[1].peer)

      lab:converge()
      lab:wait("5s")
      assert.equal(1, #lab:findings())
    end)
  end
end)

describe("a desync #desync", function()
  it("is told with both values, in the log and on both screens", function()
    lab:match(check.quiet(2))
    local ann, bob = party.hosted(2)
    lab:allow("desync")
    local tick = bob:tamper { section = "tanks", id = 0, field = "armor", add = -7 }
    lab:wait("1s")
    assert.same({ { path = "tanks[0].armor", host = 100, peer = 93 } }, lab:findings("desync")[1].fields)
    for _, peer in ipairs { ann, bob } do
      check.logged(peer, "desync at tick " .. tick, "tanks[0].armor")
      assert.matches("desync at tick " .. tick, peer:hud().net.text)
    end
  end)

  it("that heals by itself before the next checkpoint is still found", function()
    lab:match(check.quiet(2))
    local _, bob = party.hosted(2)
    lab:allow("desync")
    lab:at_tick(45)
    bob:tamper { section = "tanks", id = 0, field = "fuel", add = -1 }
    lab:stage(0, { fuel = 500 })
    lab:wait("2s")
    assert.equal(1, #lab:findings())
    assert.equal(45, lab:findings()[1].tick)
  end)

  it("names the one witness of several that has it", function()
    local _, bob, cat, dan = party.hosted(4, { witness = true })
    assert.same({ true, true, true }, { bob:is_witness(), cat:is_witness(), dan:is_witness() })
    lab:allow("desync", cat)
    cat:tamper { section = "rng", field = "state" }
    lab:wait("3s")
    assert.equal(1, #lab:findings())
  end)
end)

describe("a healthy match has no finding", function()
  it("in 15 minutes at 10% loss", function()
    lab:match { grace = "0s" }
    local _, bob, cat = party.hosted(3, { link = { delay = "40ms", jitter = "10ms", loss = "10%" }, pilot = "bot" })
    for minute = 1, 15 do
      local witness, client = bob:net().hashes_compared, cat:net().hashes_compared
      lab:wait("1m")
      assert.near(60, bob:net().hashes_compared - witness, 3, "the witness's checkpoints in minute " .. minute)
      assert.near(55, cat:net().hashes_compared - client, 8, "the client's checkpoints in minute " .. minute)
    end
    assert.equal("over", cat:phase())
    lab:metric("checkpoints of the witness", bob:net().hashes_compared)
    lab:metric("checkpoints of the client", cat:net().hashes_compared)
  end)

  it("when witnesses join in the thick of it", function()
    lab:match { seats = 16, defenders = 4, grace = "0s" }
    lab:peer("ann", { pilot = "bot" })
    lab:start()
    for i = 2, 7 do
      lab:wait("17s")
      local late = lab:peer(party.names[i], { witness = true, pilot = "bot", link = { delay = "20ms" } })
      lab:start()
      assert.is_true(late:is_witness())
    end
    lab:wait("10s")
    lab:converge()
  end)
end)
