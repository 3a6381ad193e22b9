local start = require("lib.game")

local function lose_server(p)
  p.server:kill()
  lab:wait("5s")
  p.server:restart()
end

it("exits are counted", function()
  local p = start("", "exits", lose_server)
  lab:chaos { within = "20s" }
  assert.is_nil(p.ann:exit_code())
  assert.is_true(p.ann:state().tick > 0)
end)

it("a player who has given up is started again", function()
  local p = start("", "gives up", lose_server)
  lab:chaos { within = "20s" }
  assert.matches("restarted", p.ann:log())
end)

it("rejoin takes a player through the menu", function()
  local p = start("", "has a menu", lose_server)
  lab:chaos { within = "20s", rejoin = function(peer) peer:write("\n") end }
  assert.matches("restarted", p.bob:log())
  assert.is_true(p.bob:state().tick > 0)
end)

it("a menu that nobody clicks through is not stuck", function()
  start("", "has a menu", lose_server)
  lab:chaos { within = "20s" }
end)

it("a match that ends is not stuck", function()
  start("ends", "", function() lab:wait("20s") end)
  lab:chaos { within = "10s" }
end)

it("a game that nobody can rejoin is not stuck", function()
  start("admits once", "", function(p) p.ann:rebind() lab:wait("5s") end)
  lab:chaos { within = "10s" }
end)

it("a spared peer is left alone", function()
  local p = start("", "")
  lab:chaos { duration = "20s", faults = { "kills", "cuts", "links" }, spare = { p.server } }
  assert.is_nil(p.server:log():find("[lab]", 1, true))
  assert.is_true((p.ann:log() .. p.bob:log()):find("[lab]", 1, true) ~= nil)
end)

it("a player who is banned for a minute tries again later", function()
  local p = start("bans the hasty", "gives up", function(p)
    for _ = 1, 2 do
      p.ann:restart()
      lab:wait("500ms")
    end
  end)
  lab:chaos {}
  assert.matches("refused ann", p.server:output())
  assert.is_true(lab:now() > 60)
end)
