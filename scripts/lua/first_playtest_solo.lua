-- One player's first life against seven bots, as a report with pictures. Nothing
-- is staged: all that happens comes from her keys and mouse, and the bots' answers.
local scene = require "scene"
local give, next_event, shows = scene.give, scene.next_event, scene.shows

local function seconds(ticks) return ticks / scene.TICKS_PER_SECOND end

it("the first playtest, solo half #smoke #solo", function()
  lab:match { seed = 1, seats = 8, grace = "0s" }
  local alice = lab:solo("alice")
  local rules, me = lab:rules(), alice:seat()

  local function drones(fields)
    fields.owner = me
    return scene.all(alice:view().drones, fields)
  end

  local function enemy()
    for _, tank in ipairs(alice:view().tanks) do
      if tank.seat ~= me and not tank.wreck then return tank end
    end
  end

  lab:note("The start. Alice has a full tank on the ring road, just north of her depot. She knows the "
    .. "whole map, and sees five tiles of it. Seven bots are out there, and there is no grace.")
  local tank = alice:tank()
  assert.same({ 64, 16 }, { tank.tile_x, tank.tile_y })
  assert.same({ rules.tank_armor, rules.tank_shells, rules.tank_fuel }, { tank.armor, tank.shells, tank.fuel })
  assert.equal(7, #scene.all(lab:result().seats, { pilot = "bot", alive = true }))
  assert.is_true(alice:tile(69, 16).visible)
  assert.is_false(alice:tile(70, 16).visible)
  assert.is_nil(enemy())
  alice:expect_frame("start", { mask = { "net" } })

  lab:note("She presses 1 three times, points down the road and presses 2. The interceptors share out "
    .. "the blue bubble, and the recon lifts the fog from a neutral depot to the east.")
  for _ = 1, 3 do give(alice, "1") end
  give(alice, "2", 74, 20)
  lab:wait_until(function() return #drones { task = "station" } == 3 end, "3s", "three on station")
  lab:metric("three interceptors on station after", seconds(lab:tick()), { unit = "s", max = 2 })
  lab:at_tick(80)
  for _, guard in ipairs(drones { kind = "interceptor" }) do
    assert.near(rules.bubble_start, scene.distance(tank, guard), 0.05)
  end
  assert.equal(1, #drones { kind = "recon", task = "circling" })
  assert.is_true(alice:tile(81, 23).visible)
  shows(alice, "air", "AIR 4 of 10")
  alice:expect_frame("drones-out", { mask = { "net" } })

  lab:note("She drives to that depot and holds it, while her squad builds a wall. A second recon finds "
    .. "a neighbour at home. She sends a strike at it, and right-clicks it for a round. The recon "
    .. "sees the aim, so the round is spotted and will land close.")
  give(alice, "left", 81, 23)
  scene.arrive(alice, "10s")
  give(alice, "2", 84, 24)
  give(alice, "7", 82, 27)
  alice:wheel(-1)
  next_event(alice, "captured", rules.depot_capture)
  assert.equal(rules.score_capture, alice:tank().score)
  assert.equal("wall", alice:tile(82, 27).terrain)

  give(alice, "2", 89, 27)
  local target = lab:wait_until(enemy, "20s", "the recon to find a tank")
  lab:metric("first sight of an enemy", seconds(lab:tick()), { unit = "s" })
  give(alice, "3", target.x, target.y)
  give(alice, "right", target.x, target.y)
  give(alice, "left", 92, 28)
  alice:point_tile(target.x, target.y)
  lab:wait("500ms")
  local round = alice:events("fired")[1]
  assert.same({ "indirect", true }, { round.weapon, round.spotted })
  assert.equal(1, #scene.all(alice:view().shells, { ours = true }))
  shows(alice, "events", "round out, spotted")
  alice:expect_frame("round-out", { mask = { "net" } })

  local hit = next_event(alice, "hit", "2s", { by = me, weapon = "indirect" })
  assert.equal(round.tick + round.amount, hit.tick)
  lab:metric("the round's flight", seconds(round.amount), { unit = "s" })
  lab:metric("its damage", hit.amount, { min = rules.blast_edge_damage, max = rules.blast_damage })

  lab:note("The round lands, and she closes in to finish the job. That gives up her range, and the bot shoots first.")
  local blow = next_event(alice, "hit", "30s", { target = me })
  lab:wait("200ms")
  alice:wheel(1)
  assert.equal(target.seat, blow.by)
  assert.equal(rules.tank_armor - blow.amount, alice:tank().armor)
  shows(alice, "telemetry", "!! UNDER FIRE !!")
  lab:metric("first hit taken", seconds(blow.tick), { unit = "s" })
  alice:expect_frame("under-fire", { mask = { "net" } })

  lab:note("She takes her hands off the keys, and is destroyed. Zoomed out, the fog has closed again: "
    .. "her drones went with the tank. Her score and her depots are still hers.")
  local death = next_event(alice, "destroyed", "1m", { target = me })
  alice:wheel(-3)
  alice:mouse(scene.middle(alice, "events"))
  lab:wait("2s")
  local taken = 0
  for _, each in ipairs(scene.all(alice:events("hit"), { target = me })) do taken = taken + each.amount end
  assert.equal(rules.tank_armor, taken)
  assert.same({ false, 1 }, { alice:tank().alive, alice:tank().deaths })
  assert.is_true(scene.find(alice:view().tanks, { seat = me }).wreck)
  assert.same({}, drones {})
  assert.equal(2, #scene.all(alice:view().depots, { owner = me }))
  shows(alice, "telemetry", "DESTROYED respawn in 3s")
  lab:metric("her first life", seconds(death.tick), { unit = "s" })
  lab:metric("her score", alice:tank().score, { min = rules.score_capture })
  alice:expect_frame("destroyed", { mask = { "net" } })
end)
