-- Long and varied play. The findings that are always on judge it, so there is little to assert.
local party = require "party"
local any = party.any

--- Does one thing that a restless player might, mostly near its own tank.
local function fidget(peer)
  local tank = peer:tank()
  if not tank or not tank.alive then return end
  local key = any("left", "left", "right", "right", "h", "1", "2", "3", "r", "[", "]", "4", "5", "6", "7", "8", "9", "0")
  local far = (key == "left" or key == "right" or key == "2" or key == "3") and any(6, 20) or 3
  local function near(at) return math.max(0, math.min(127, math.floor(at) + math.random(-far, far))) end
  peer:point_tile(near(tank.x), near(tank.y))
  peer:key(key)
  if math.random(12) == 1 then peer:wheel(any(-3, -1, 1, 2)) end
end

local function play(peers, seconds)
  for _ = 1, seconds do
    for _, peer in ipairs(peers) do
      if math.random(3) == 1 then fidget(peer) end
    end
    lab:wait("1s")
  end
end

local function kills()
  local all = 0
  for _, seat in ipairs(lab:result().seats) do all = all + seat.kills end
  return all
end

describe("a soak #soak", function()
  it("of teams, Defenders and restless players runs to the end of the match", function()
    lab:match { seats = 12, teams = 3, defenders = 3, grace = "20s", limit = "3m" }
    local peers = { party.hosted(3) }
    play(peers, 182)
    assert.equal("over", peers[3]:phase())
  end)

  it("has bots that fight on after a leaver, and after a change of host", function()
    lab:match { seats = 12, grace = "0s" }
    local ann, bob, cat, dan = party.hosted(4, { link = { delay = "60ms" } })
    play({ ann, bob, cat, dan }, 20)
    dan:leave()
    play({ ann, bob, cat }, 5)
    ann:kill()
    for _, peer in ipairs { bob, cat } do peer:click_tile(64, 64) end -- these die with the host
    lab:converge()
    local before = kills()
    lab:wait("90s")
    assert.is_true(kills() > before)
  end)

  -- With the defaults, many rules have the same value, and so could stand in for each other.
  it("keeps to rules that are all a little off their defaults", function()
    local rules = {}
    for _, name in ipairs {
      "speed_road", "speed_grass", "speed_forest", "speed_rubble", "tank_sight", "direct_range", "recon_speed", "strike_speed", "strike_link",
      "interceptor_speed", "interceptor_sight", "strike_sight", "detection_margin", "depot_radius", "pillbox_range", "squad_speed", "blast_radius",
    } do
      rules[name] = math.floor(lab:rules()[name] * math.random(85, 115)) / 100
    end
    lab:match { seats = 16, defenders = 4, grace = "0s", rules = rules }
    play({ lab:solo("alice") }, 240)
    assert.is_true(kills() > 0)
  end)

  it("of players at close quarters, who build and fight", function()
    lab:match { seats = 4, teams = 2, grace = "0s", rules = { material_start = 8 } }
    local peers = { party.hosted(4) }
    for _ = 1, 4 do
      for i, peer in ipairs(peers) do
        if peer:tank().alive then lab:stage(peer, { x = 62.5 + i, y = 64.5, material = 8 }) end
      end
      play(peers, 45)
    end
    lab:converge()
  end)
end)
