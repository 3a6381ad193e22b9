local start = require("lib.game")

it([[(?s)stuck finding on server.*server stopped sending to ann at 2.8s.*last printed: refused ann]], function()
  start("keeps names", "", function(p) p.ann:rebind() lab:wait("5s") end)
  lab:chaos { within = "10s" }
end)

it([[(?s)stuck finding on server.*server stopped ticking at 3s.*sync.Mutex.Lock.*main.serve]], function()
  start("deadlocks", "", function(p) p.ann:restart() lab:wait("5s") end)
  lab:chaos { within = "10s" }
end)

it([[(?s)ann stopped ticking at 15.8s, after tick 63]], function()
  lab:fix_hunt("calm:10m")
  start("", "wraps")
  lab:chaos { within = "20s" }
end)

it([[(?s)exited with code 1.*cannot draw]], function()
  start("", "exits unasked", function() lab:wait("10s") end)
  lab:chaos {}
end)

it([[panic finding on (ann|bob)]], function()
  start("", "panics", function(p) p.server:restart() end)
  lab:chaos {}
end)

it([[(?s)rejoin fails even in a run with no faults.*no such button]], function()
  start("", "has a menu", function(p) p.ann:restart() end)
  lab:chaos { within = "15s", rejoin = function() error("no such button") end }
end)
