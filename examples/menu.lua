-- The menu of Paddles, worked by its text.
it("lets two players name themselves and join", function()
  lab:peer("server", { program = "paddles-server", args = { "-listen", ":3000" } })
  local function player(name)
    local peer = lab:peer(name, { program = "paddles", args = { "-connect", "server:3000" }, link = { delay = "40ms", loss = "2%" } })
    peer:wait_text("Your name", "5s")
    peer:type(name)
    peer:click(peer:find_text("Join"))
    return peer
  end
  local ann = player("ann")
  ann:wait_text("waiting for another player", "5s")
  player("bob")
  ann:wait_text("bob 0", "5s")
  assert.equal("ann 0\nbob 0", ann:screen_text())
end)
