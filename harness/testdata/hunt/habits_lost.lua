local start = require("lib.game")

local function restarts(p)
  for _ = 1, 4 do
    p.server:restart()
    lab:wait("2s")
  end
end

it([[(?s)ann stopped printing lines with "score" at 32.8s.*last printed: .*wrong round]], function()
  lab:fix_hunt("long:10s")
  start("", "keeps its round", restarts, "quiz")
  lab:chaos { within = "20s" }
end)

it([[(?s)ann keeps printing errors.*error: wrong round]], function()
  lab:fix_hunt("long:10s")
  start("", "only complains", restarts, "quiz")
  lab:chaos { within = "20s" }
end)

it([[ann stopped ticking at 4[23].*tick]], function()
  lab:fix_hunt("aged:10s")
  start("", "keeps its count")
  lab:chaos { within = "20s" }
end)

it([[ann keeps sending several times as much as it did: 120 messages in 5s, against 40]], function()
  lab:fix_hunt("long:10s")
  start("", "adds timers", restarts, "quiz")
  lab:chaos { within = "20s" }
end)

it([[(?s)no faults at all.*ann stopped changing the figure after "score" in its lines with "score" at 2m30]], function()
  lab:fix_hunt("calm:4m")
  start("stops at 600", "", nil, "quiz")
  lab:chaos { within = "20s" }
end)
