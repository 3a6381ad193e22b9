-- Every entry of the menu, once by keyboard and once by mouse.
local scene = require "scene"

local function menu(peer) return assert(peer:hud().menu, "the menu is shut").text end

--- Gives an entry's place in the list, from 0. The first two lines are the heading.
local function place(peer, entry)
  local n = -2
  for line in menu(peer):gmatch("[^\n]+") do
    if n >= 0 and (line .. " "):sub(1, #entry + 1) == entry .. " " then return n end
    n = n + 1
  end
  error("the menu has no entry " .. entry, 2)
end

--- Each way to work the menu can go to an entry, pick it, and step its value.
local function keyboard(peer)
  local hand, at = {}, 0
  function hand.open()
    peer:key("escape")
    at = 0
  end
  function hand.go(entry)
    local to = place(peer, entry)
    for _ = 1, math.abs(to - at) do peer:key(to > at and "down" or "up") end
    at = to
  end
  function hand.pick(entry)
    hand.go(entry)
    local page = menu(peer):match("[^\n]+")
    peer:key("enter")
    if peer:phase() == "down" or not peer:hud().menu or menu(peer):match("[^\n]+") ~= page then at = 0 end
  end
  function hand.step(entry, by)
    hand.go(entry)
    for _ = 1, math.abs(by) do peer:key(by > 0 and "arrowright" or "arrowleft") end
  end
  return hand
end

local function mouse(peer)
  local hand = {}
  function hand.open() peer:key("f10") end
  function hand.pick(entry) peer:click(peer:find_text(entry)) end
  hand.go = hand.pick
  function hand.step(entry, by)
    for _ = 1, math.abs(by) do peer:click(peer:find_text(by > 0 and ">" or "<", entry)) end
  end
  return hand
end

for _, way in ipairs { { "keyboard", keyboard, { 640, 480 } }, { "mouse", mouse, { 1200, 740 } } } do
  local name, hand_of, size = way[1], way[2], way[3]

  describe("the menu by " .. name, function()
    local function open(settings)
      lab:match(settings or { seed = 7 })
      local me = lab:solo("alice", { size = size })
      local hand = hand_of(me)
      lab:wait("1s")
      hand.open()
      return me, hand
    end

    it("pauses a solo game until it resumes", function()
      local me, hand = open()
      local tick = lab:tick()
      lab:wait("1m")
      assert.equal(tick, lab:tick())
      me:expect_frame("main-" .. name)
      hand.pick("resume")
      lab:wait("1s")
      assert.is_nil(me:hud().menu)
      assert.equal(tick + 20, lab:tick())
    end)

    it("starts a new match with its mode, players and teams", function()
      local me, hand = open()
      hand.pick("new match")
      hand.pick("back")
      hand.pick("new match")
      hand.step("players", -2)
      hand.step("teams", 2)
      hand.step("mode", 1)
      me:expect_frame("new-match-" .. name, { panel = "menu" })
      hand.pick("start")
      assert.equal(1, lab:tick())
      lab:wait("5s")
      local settings = lab:world("settings").settings
      assert.same({ "recruit", 6, 3 }, { settings.mode, settings.seats, settings.teams })
      assert.equal(101, lab:tick())
    end)

    it("starts the tutorial, and leaves it for a match", function()
      local me, hand = open()
      hand.pick("tutorial")
      scene.shows(me, "tutorial", "1. Drive")
      hand.open()
      hand.pick("new match")
      hand.pick("start")
      assert.is_nil(me:hud().tutorial)
      assert.equal(8, #lab:result().seats)
    end)

    it("hosts a game that another joins", function()
      local me, hand = open()
      hand.pick("host or join a game")
      hand.step("players", -6)
      hand.go("host")
      if name == "keyboard" then hand.pick("host") end
      scene.shows(me, "net", "others can join you at")
      local bob = lab:peer("bob", { link = "dsl" })
      lab:start()
      assert.is_true(me:is_host())
      assert.same({ 1, 2 }, { bob:seat(), #lab:result().seats })

      hand.open()
      local tick = lab:tick()
      lab:wait("1s")
      scene.shows(me, "menu", "not paused")
      assert.equal(tick + 20, lab:tick())
    end)

    it("leaves a game for a solo one, and joins it again by address", function()
      local bob, me = lab:peer("bob", { pilot = "bot" }), lab:peer("alice", { size = size, link = "dsl" })
      local hand = hand_of(me)
      lab:start()
      hand.open()
      hand.pick("new match")
      hand.pick("start")
      lab:wait("1m")
      assert.equal("bot", bob:view().roster[2].pilot)
      assert.equal("bob", lab:host():name())

      hand.open()
      hand.pick("host or join a game")
      hand.go("address")
      me:type("bobb")
      hand.pick("join")
      me:expect_frame("join-" .. name, { panel = "menu" })
      hand.go("address")
      me:key("backspace")
      hand.go("lobby")
      me:type("other")
      hand.pick("join")
      lab:wait("10s")
      assert.equal("lobby", me:phase())

      hand.open()
      me:expect_frame("lobby-" .. name, { hud = "clean" })
      hand.pick("host or join a game")
      hand.go("lobby")
      for _ = 1, 5 do me:key("backspace") end
      hand.pick("join")
      lab:start()
      lab:settle()
      assert.same({ "alice", "person" }, { bob:view().roster[2].name, bob:view().roster[2].pilot })
    end)

    it("changes the volume and the name", function()
      local me, hand = open()
      hand.step("volume", 5)
      hand.step("volume", -4)
      scene.shows(me, "menu", "volume < 60% >")
      hand.go("name")
      me:type("1 w")
      assert.same({}, me:orders())
      hand.pick("tutorial")
      assert.equal("alice1 w", lab:result().seats[1].name)
    end)

    it("offers a rematch once the match is over", function()
      local me, hand = open { limit = "1s" }
      hand.pick("rematch")
      lab:wait_until(function() return me:phase() == "playing" end, "100ms")
    end)

    it("quits", function()
      local me, hand = open()
      hand.pick("quit")
      assert.equal("down", me:phase())
    end)
  end)
end

describe("the menu", function()
  it("opens on Escape only once the chat and the help are shut", function()
    local me = lab:solo("alice")
    me:key("tab")
    me:key("enter")
    for _, left in ipairs { "help", "orders", "menu", "orders" } do
      me:key("escape")
      assert.is_table(me:hud()[left], left)
    end
  end)

  it("keeps to its entry while a rematch comes and goes, and never quits on Enter in the name", function()
    lab:match { seats = 2, limit = "20s" }
    local ann, bob = lab:peer("ann"), lab:peer("bob")
    lab:start()
    bob:key("f10")
    bob:click(bob:find_text("name"))
    lab:wait("21s")
    scene.shows(bob, "menu", "the match is over")
    bob:type("b")
    ann:key("f5")
    lab:wait("1500ms")
    scene.shows(bob, "menu", "a rematch starts in 14s")
    lab:wait("15s")
    bob:type("y")
    scene.shows(bob, "menu", "name bobby")
    bob:key("enter")
    bob:key("enter")
    assert.equal("playing", bob:phase())
    assert.is_nil(bob:hud().menu)
  end)

  it("leaves a match as it would have been with no pause", function()
    lab:match { seed = 3, grace = "0s" }
    local me = lab:solo("alice")
    me:click_tile(70, 16)
    for _ = 1, 20 do
      lab:wait("330ms")
      me:key("f10")
      me:key("1")
      lab:wait("1234ms")
      me:key("f10")
    end
    lab:at_tick(600)
    assert.equal("4c86a008e3f23391", (lab:hash()))
  end)

  it("keeps a dead pilot waiting for as long as it is open", function()
    local me = lab:solo("alice")
    lab:destroy(0)
    lab:settle()
    me:key("f10")
    lab:wait("2m")
    assert.is_false(me:tank().alive)
    assert.error_matches(function() lab:at_tick(100) end, "the menu of alice has paused the game, so no tick comes: close it first")
  end)

  it("fails a wait for a tick after a stray Escape, and says what to do", function()
    local me = lab:solo("alice")
    me:key("escape")
    assert.error_matches(function() lab:at_tick(20) end, "take out any that was meant to do nothing")
    assert.is_not_nil(me:hud().menu)
  end)
end)
