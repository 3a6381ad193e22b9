-- Bugs that chaos found, each as `--shrink` wrote it, with a name and its cause added.

-- A round trip of 4 s counted as silence, so the client was in and out of touch for ever.
it("a relay between 2g links keeps its client in touch", function()
  lab:fix_seed(468)
  lab:match { grace = "0s", seats = 4, teams = 0, limit = "15m", respawn = false, map = "ring" }
  local ann = lab:peer("ann", { link = "2g", nat = "none", pilot = "script" })
  local bob = lab:peer("bob", { link = "2g", nat = "symmetric", pilot = "bot", witness = true })
  local cat = lab:peer("cat", { link = "2g", lan = "x", nat = "symmetric", pilot = "bot", witness = true })
  local dan = lab:peer("dan", { link = {}, lan = "x", nat = "symmetric", pilot = "bot" })
  lab:start()
  ann:restart()
  lab:converge()
end)

-- After a fresh state the host held its checkpoints back until the next event.
it("checkpoints go on after a stale view, in a match with no more events", function()
  lab:fix_seed(822)
  lab:match { grace = "60s", seats = 8, teams = 0, limit = "40s", respawn = true, map = "ring" }
  local ann = lab:peer("ann", { link = {}, nat = "none", pilot = "bot" })
  local bob = lab:peer("bob", { link = "congested", nat = "symmetric", pilot = "bot", witness = true })
  local cat = lab:peer("cat", { link = {}, nat = "restricted", pilot = "script", witness = false })
  local dan = lab:peer("dan", { link = {}, lan = "x", nat = "symmetric", pilot = "script" })
  local eve = lab:peer("eve", { link = { delay = "50ms", loss = "15%" }, nat = "symmetric", pilot = "bot", witness = true, seat = false })
  local fay = lab:peer("fay", { link = { delay = "30ms" }, nat = "port-restricted", pilot = "bot", witness = true })
  lab:start()
  lab:wait("33.11s")
  ann:set_link { loss = "100%" }
  lab:wait("2.173s")
  lab:allow("stale_view", ann)
  ann:stall("events")
  lab:wait("4.29s")
  ann:set_link {}
  lab:wait("6.187s")
  ann:unstall()
  lab:converge()
end)
