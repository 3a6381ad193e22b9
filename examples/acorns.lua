-- A browser game with a Node server. It needs `apt install chromium nodejs`.
local function player(server, name)
  local link = { delay = "60ms", jitter = "15ms", loss = "3%" }
  local peer = lab:peer(name, { program = "browser", url = "http://server:8080/", size = { 480, 320 }, link = link })
  peer:click(peer:wait_text("Your name", "30s"))
  peer:type(name)
  peer:click(peer:find_text("Play"))
  server:wait_output(name .. " joined", "30s")
  return peer
end

it("shows bob the acorn that ann has won #native", function()
  local server = lab:peer("server", { program = "acorns" })
  server:wait_output("listening", "30s")
  local ann, bob = player(server, "ann"), player(server, "bob")
  for _ = 1, 3 do ann:key("arrowright") end
  bob:key("arrowdown")
  lab:wait_until(function()
    local squirrels = bob:eval("window.world?.squirrels")
    return squirrels and squirrels[1].score == 1 and squirrels[2].y == 4
  end, "30s", "bob to see both moves")
  bob:expect_frame("won", { within = "1s" })
end)
