-- From the end of one match to the start of the next.
local party = require "party"
local scene = require "scene"

local function await(phase, limit, ...)
  for _, peer in ipairs { ... } do
    lab:wait_until(function() return peer:phase() == phase end, limit, peer:name() .. " to be " .. phase)
  end
end

describe("a rematch", function()
  it("starts at once in a solo game, with the same settings on a new map", function()
    lab:match { seed = 4, seats = 3, limit = "20s" }
    local me = lab:solo("alice")
    me:key("f5")
    me:key("w")
    await("over", "21s", me)
    lab:wait("1m")
    assert.equal("over", me:phase())
    me:click(me:find_text("rematch"))
    await("playing", "100ms", me)
    local settings = lab:world("settings").settings
    assert.same({ 5, 3, 400 }, { tonumber(settings.seed, 16), settings.seats, settings.limit })
    assert.same({}, me:events())
    assert.is_nil(me:hud().map.text:find("follows"))
  end)

  it("lets one who joins after the end talk under their own name, and then seats them", function()
    lab:match { seats = 3, limit = "5s" }
    local ann, bob = party.hosted(2)
    lab:wait("6s")
    local dee = lab:peer("dee")
    lab:wait("5s")
    for _, peer in ipairs { dee, bob } do
      peer:key("enter")
      peer:type("hi")
      peer:key("enter")
      lab:settle()
    end
    scene.shows(ann, "events", "Cinder: (dee) hi")
    scene.shows(ann, "events", "bob: hi")
    ann:key("f5")
    await("playing", "16s", ann, dee)
    assert.equal("dee", lab:result().seats[3].name)
  end)

  it("starts when all have asked, and keeps their seats", function()
    lab:match { limit = "10s" }
    local ann, bob, cat = party.hosted(3)
    local watcher, bot = lab:peer("watcher", { seat = false }), lab:peer("bot", { pilot = "bot", seat = 6 })
    await("over", "11s", ann, bob, cat, watcher, bot)
    cat:key("f5")
    ann:key("f5")
    lab:wait("2s")
    scene.shows(cat, "rematch", "or once all have asked: 1 to go")
    scene.shows(bob, "rematch", "Another player has asked for one. It starts in 14s")
    bob:key("f5")
    await("playing", "1s", ann, bob, cat, watcher, bot)
    lab:start()
    assert.same({ 0, 1, 2, 6 }, { ann:seat(), bob:seat(), cat:seat(), bot:seat() })
    assert.is_nil(cat:log():match("WARN[^\n]*"))
    assert.is_true(bob:is_witness())
    scene.give(cat, "1")
  end)

  it("waits 15 s for a player who does not ask, and takes along one that plays through a relay", function()
    lab:match { limit = "10s" }
    local ann, bob, cat = party.hosted(3)
    lab:partition({ ann }, { cat })
    await("over", "15s", ann, bob, cat)
    assert.is_true(cat:net().relayed)
    cat:key("f5")
    lab:wait("14s")
    assert.equal("over", ann:phase())
    await("playing", "3s", ann, bob, cat)
    assert.equal(2, cat:seat())
  end)

  for after = 0, 200, 50 do
    it(("goes on if its host leaves after %d ms"):format(after), function()
      lab:match { limit = "10s" }
      local ann, bob, cat = party.hosted(3, { link = { delay = "43ms" } })
      await("over", "11s", ann, bob, cat)
      for _, peer in ipairs { ann, bob, cat } do peer:key("f5") end
      await("playing", "1s", ann)
      lab:wait(after .. "ms")
      ann:leave()
      await("playing", "20s", bob, cat)
      lab:converge()
    end)
  end

  it("starts under a new host if the old one goes", function()
    lab:match { limit = "10s" }
    local ann, bob, cat = party.hosted(3)
    await("over", "11s", ann, bob, cat)
    bob:key("f5")
    cat:key("f5")
    ann:kill()
    lab:wait("1s")
    await("playing", "20s", bob, cat)
    lab:settle()
    assert.is_true(bob:is_host())
    assert.equal("bot", lab:result().seats[1].pilot)
  end)
end)

it("a rematch waits until a late witness has the match's end", function()
  lab:match { limit = "100s" }
  local ann, bob = party.hosted(2)
  local cat = lab:peer("cat", { witness = "late", link = { delay = "30ms", down = { rate = "256kbit" } } })
  lab:wait_until(function() return cat:phase() == "over" end, "110s")
  assert.is_false(cat:is_witness())
  for _, peer in ipairs { ann, bob, cat } do peer:key("f5") end
  lab:wait_until(function() return cat:phase() == "playing" end, "14s")
  assert.is_true(cat:net().by_message.step.received > 1980)
end)
