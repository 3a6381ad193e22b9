-- Every order and control, given with the keys and mouse that a player has.
local scene = require "scene"
local give, order, ticks = scene.give, scene.order, scene.ticks

local alice, rules

before_each(function()
  alice = scene.alone()
  rules = lab:rules()
end)

local function own() return alice:view().own end

describe("the tank #orders", function()
  it("drives to a left click, at the ground's speed and a fuel a tile", function()
    assert.equal("move", give(alice, "left", 62, 50).kind)
    lab:wait("2s")
    assert.equal(rules.speed_grass, alice:tank().speed)

    local tank = scene.arrive(alice, "5s")
    assert.same({ 62, 50 }, { tank.tile_x, tank.tile_y })
    assert.near(rules.tank_fuel - 12 * rules.fuel_per_tile, tank.fuel, 1)
  end)

  it("halts on H", function()
    give(alice, "left", 80, 50)
    lab:wait("2s")
    local at = alice:tank()
    assert.equal("halt", give(alice, "h").kind)
    assert.near(at.x, scene.arrive(alice, "2s").x, 1.5)
  end)

  it("fires at a right click, and then reloads", function()
    local shot = give(alice, "right", 58, 50)
    assert.equal("fire", shot.kind)
    assert.equal(rules.tank_shells - 1, alice:tank().shells)
    scene.shows(alice, "telemetry", "shells 23 of 24 gun reloading")
    scene.shows(alice, "orders", "RMB ○ fire")

    lab:at_tick(shot.applied_tick + ticks(rules.gun_reload) - 5)
    assert.equal("fire at 58, 50 (grass): the gun is reloading", order(alice, "right", 58, 50).refused)
    lab:wait_ticks(5)
    scene.shows(alice, "orders", "RMB ● fire")
    give(alice, "right", 58, 50)
  end)

  it("shows the gun's ranges while the right button is held", function()
    alice:wheel(-1)
    alice:point_tile(55, 50)
    alice:press("right")
    scene.shows(alice, "map", "direct to 10 indirect from 12")
    alice:release("right")
    assert.is_not.matches("direct to", alice:hud().map.text)
  end)
end)

describe("a drone #orders", function()
  local function drone() return alice:view().drones[1] end

  it("takes a station on the bubble on 1, which [ and ] resize", function()
    local function expect_station(radius)
      lab:wait("2s")
      assert.equal(radius, own().bubble)
      assert.equal("station", drone().task)
      assert.near(radius, scene.distance(alice:tank(), drone()), 0.05)
    end

    give(alice, "1")
    assert.equal(rules.interceptor_bay - 1, own().interceptors)
    expect_station(rules.bubble_start)
    give(alice, "]")
    expect_station(rules.bubble_start + 1)
    for _ = rules.bubble_min, rules.bubble_start do give(alice, "[") end
    expect_station(rules.bubble_min)
    assert.equal("shrink: the bubble is at its smallest", order(alice, "[").refused)
  end)

  it("scouts on 2, circling the cursor on a link that fades with distance", function()
    local sent = give(alice, "2", 70, 50)
    assert.equal(rules.recon_bay - 1, own().recons)
    assert.equal(sent.applied_tick + ticks(rules.recon_battery), drone().empty_at)
    lab:wait("8s")

    local recon = drone()
    local share = scene.distance(alice:tank(), recon) / rules.recon_link
    assert.near(rules.drone_orbit, scene.distance({ x = 70.5, y = 50.5 }, recon), 0.3)
    assert.near(1 - share * share, recon.link, 0.01)
    scene.shows(alice, "air", "recon circling")
  end)

  it("strikes a pillbox on 3", function()
    lab:spawn { kind = "pillbox", x = 62, y = 50 }
    -- A pillbox downs a drone and must then reload, so the recon draws its fire.
    give(alice, "2", 62, 50)
    lab:wait("1s")
    give(alice, "3", 62, 50)
    assert.equal(rules.strike_bay - 1, own().strikes)
    lab:wait("3s")
    assert.equal("lost recon to a pillbox", alice:events("lost")[1].text)
    assert.equal(rules.pillbox_health - rules.strike_damage, lab:world("pillboxes").pillboxes[1].health)
  end)

  it("comes back to the bay on R", function()
    give(alice, "1")
    give(alice, "2", 60, 50)
    lab:wait("2s")
    give(alice, "r")
    assert.equal(2, #scene.all(alice:view().drones, { task = "homing" }))
    lab:wait("3s")
    assert.same({}, alice:view().drones)
    assert.same({ rules.interceptor_bay, rules.recon_bay }, { own().interceptors, own().recons })
  end)
end)

describe("the squad #orders", function()
  -- Sends the squad two tiles east, and checks the job's time and its cost.
  local function work(key, time, cost, event)
    local material = alice:tank().material
    local sent = give(alice, key, 52, 50)
    local done = scene.next_event(alice, event or "built", "30s")
    local walk = 2 / rules.squad_speed * scene.TICKS_PER_SECOND
    assert.near(walk + ticks(time), done.tick - sent.applied_tick, 1)
    assert.equal(material - cost, alice:tank().material)
    lab:wait_until(function() return own().job == "aboard" end, "3s", "the squad to come back")
    return done.text
  end

  it("captures a neutral pillbox on 4, and repairs it on 5", function()
    lab:spawn { kind = "pillbox", x = 52, y = 50 }
    give(alice, "right", 52, 50)
    lab:wait(rules.gun_reload)
    give(alice, "right", 52, 50)
    assert.equal("alice captured a neutral pillbox at 52, 50", work("4", rules.capture_time, 0, "captured"))
    local box = alice:view().pillboxes[1]
    assert.same({ 0, rules.pillbox_health * rules.pillbox_revived }, { box.owner, box.health })
    assert.equal(rules.score_capture, alice:tank().score)

    work("5", rules.repair_time, rules.repair_cost)
    assert.equal(rules.pillbox_health, alice:view().pillboxes[1].health)
  end)

  it("builds a pillbox on 5", function()
    work("5", rules.build_time, rules.build_cost)
    assert.same({ { id = 0, x = 52, y = 50, owner = 0, health = rules.pillbox_health } }, alice:view().pillboxes)
  end)

  it("drops its job on 6, and pays nothing", function()
    give(alice, "7", 52, 50)
    lab:wait("3s")
    give(alice, "6")
    lab:wait("5s")
    scene.shows(alice, "telemetry", "squad 4 men, aboard material 2 of 8")
    assert.equal("grass", alice:tile(52, 50).terrain)
  end)

  it("builds a wall on 7", function()
    assert.equal("squad done: wall at 52, 50", work("7", rules.wall_time, rules.wall_cost))
    assert.equal("wall", alice:tile(52, 50).terrain)
  end)

  it("lays a mine on 8", function()
    work("8", rules.mine_time, rules.mine_cost)
    assert.same({ { x = 52, y = 50, owner = 0 } }, alice:view().mines)
  end)

  it("lays a road on 9, which on water is a bridge", function()
    work("9", rules.road_time, rules.road_cost)
    assert.equal("road", alice:tile(52, 50).terrain)
    lab:set_tile(52, 50, "water")
    lab:settle()
    work("9", rules.road_time, rules.road_cost)
    assert.equal("bridge", alice:tile(52, 50).terrain)
  end)

  it("harvests forest on 0", function()
    lab:set_tile(52, 50, "forest")
    lab:settle()
    work("0", rules.harvest_time, -rules.harvest_yield)
    assert.equal("grass", alice:tile(52, 50).terrain)
  end)
end)

describe("a refusal #orders", function()
  it("names the tile, what is on it, and why", function()
    lab:set_tile(48, 50, "water")
    lab:set_tile(50, 48, "wall")
    lab:spawn { kind = "mine", x = 52, y = 50, owner = alice }
    lab:spawn { kind = "pillbox", x = 50, y = 53, owner = alice }
    lab:settle()

    for _, case in ipairs {
      { "left", 48, 50, "move at 48, 50 (water): a tank cannot go there" },
      { "right", 50, 46, "fire at 50, 46 (grass): a wall is in the line of sight" },
      { "right", 61, 50, "fire at 61, 50 (grass): too far for direct fire and too near for indirect" },
      { "right", 111, 50, "fire at 111, 50 (grass): out of range" },
      { "4", 50, 53, "capture at 50, 53 (pillbox on grass): it is yours already" },
      { "5", 52, 53, "pillbox at 52, 53 (grass): too near another pillbox" },
      { "7", 48, 50, "wall at 48, 50 (water): that needs dry land" },
      { "8", 52, 50, "mine at 52, 50 (mine on grass): a mine is there" },
      { "9", 50, 48, "road at 50, 48 (wall): the tile is taken" },
      { "0", 51, 51, "harvest at 51, 51 (grass): only forest can be harvested" },
    } do
      local key, x, y, why = unpack(case)
      assert.equal(why, order(alice, key, x, y).refused)
      scene.shows(alice, "events", "refused: " .. why)
    end
    assert.same({ rules.tank_shells, rules.material_start }, { own().shells, own().material })
  end)

  it("says what has run out", function()
    lab:stage(alice, { fuel = 0, shells = 0, material = 0 })
    lab:settle()
    assert.equal("move at 53, 50 (grass): out of fuel", order(alice, "left", 53, 50).refused)
    assert.equal("fire at 53, 50 (grass): no shells left", order(alice, "right", 53, 50).refused)
    assert.equal("wall at 53, 50 (grass): not enough material; harvest forest", order(alice, "7", 53, 50).refused)
  end)

  it("asks for a place when the cursor is off the map", function()
    alice:mouse(scene.middle(alice, "events"))
    alice:key("2")
    scene.shows(alice, "map", "recon: point at the map first")
    assert.same({}, alice:orders())
  end)
end)

describe("the controls #orders", function()
  -- The tile so many pixels from the middle of the map.
  local function tile_at(dx, dy)
    local x, y = scene.middle(alice, "map")
    alice:mouse(x + dx, y + dy)
    return scene.readout(alice)
  end

  it("chat on Enter, while keys give no orders", function()
    alice:key("enter")
    alice:type("hold 1, привет!")
    alice:key("backspace")
    scene.shows(alice, "chat", "say hold 1, привет")
    alice:key("enter")
    lab:settle()
    assert.equal("alice: hold 1, привет", alice:events("chat")[1].text)

    alice:key("enter")
    alice:type("never mind")
    alice:key("escape")
    assert.is_nil(alice:hud().chat)
    assert.equal(1, #alice:orders())
  end)

  it("open and shut the help on Tab", function()
    alice:key("tab")
    scene.shows(alice, "help", "LMB drive there")
    alice:key("tab")
    assert.is_nil(alice:hud().help)
  end)

  it("zoom on the wheel, about the tank", function()
    assert.same({ 60, 50 }, tile_at(260, 0))
    alice:wheel(-2)
    assert.same({ 70, 50 }, tile_at(260, 0))
    alice:wheel(3)
    assert.same({ 57, 50 }, tile_at(260, 0))
    assert.same({ 50, 50 }, tile_at(0, 0))
  end)

  it("scroll on W, A, S and D, and on and on while one is held", function()
    for _, step in ipairs { { "d", 52, 50 }, { "s", 52, 52 }, { "a", 50, 52 }, { "w", 50, 50 } } do
      alice:key(step[1])
      assert.same({ step[2], step[3] }, tile_at(0, 0), "after " .. step[1])
    end
    alice:press("d")
    lab:wait("1s")
    alice:release("d")
    lab:wait("1s")
    assert.near(77, tile_at(0, 0)[1], 1)
  end)

  it("leave the tank behind after a scroll, and follow it again on F", function()
    give(alice, "left", 58, 50)
    alice:key("w")
    scene.arrive(alice, "5s")
    assert.same({ 50, 48 }, tile_at(0, 0))
    scene.shows(alice, "map", "F follows your tank")
    alice:key("f")
    assert.same({ 58, 50 }, tile_at(0, 0))
  end)

  it("look where the minimap is clicked, and do not drive there", function()
    local x, y = scene.middle(alice, "minimap")
    local side = alice:hud().minimap.w
    alice:click(x + side / 4, y - side / 4)
    local tile = tile_at(0, 0)
    assert.near(96, tile[1], 2)
    assert.near(32, tile[2], 2)
    assert.same({}, alice:orders())
  end)

  -- The picture itself goes into this test's report, as screenshot.png.
  it("take F12 without an order, and with the chat line left open", function()
    alice:key("enter")
    alice:type("say cheese")
    alice:key("f12")
    scene.shows(alice, "chat", "say cheese")
    assert.same({}, alice:orders())
  end)
end)
