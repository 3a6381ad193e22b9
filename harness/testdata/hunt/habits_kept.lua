local start = require("lib.game")

it("habits outlast a restart", function()
  lab:fix_hunt("long:10s")
  start("", "", function(p) p.server:restart() end, "quiz")
  lab:chaos { within = "20s" }
end)

it("a habit may end with the match", function()
  lab:fix_hunt("long:10s")
  start("ends", "", function() lab:wait("10s") end, "quiz")
  lab:chaos { within = "20s" }
end)

it("a habit may end for a reason that the game gives", function()
  lab:fix_hunt("calm:4m")
  start("stops at 600", "says why", nil, "quiz")
  lab:chaos { within = "20s" }
end)

it("a player who prints in bursts may be quiet for minutes", function()
  lab:fix_hunt("calm:8m")
  start("", "prints in bursts", nil, "quiz")
  lab:chaos { within = "20s" }
end)

it("lines that come now and then are no sign of life", function()
  start("", "prints now and then", function(p) p.server:restart() lab:wait("4s") end, "quiz")
  lab:chaos { within = "20s" }
end)
