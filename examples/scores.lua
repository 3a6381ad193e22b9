-- A Go server with a database beside it. It needs `apt install postgresql`.
it("keeps every point through kills of the database and the server #native", function()
  local db = lab:peer("db", { program = "postgres" })
  db:wait_output("ready to accept connections", "60s")
  local server = lab:peer("server", { program = "scores", args = { "-database", "postgres://game@db/postgres" }, link = { delay = "5ms", loss = "2%" } })
  server:wait_output("serving", "60s")
  local function player(name, points)
    local args = { "-connect", "server:8080", "-name", "ann", "-points", points }
    return lab:peer(name, { program = "scores", args = args, link = { delay = "80ms", jitter = "20ms", loss = "5%" }, nat = "port-restricted" })
  end

  local ann = player("ann", 12)
  for round, victim in ipairs { db, server } do
    assert.equal(tostring(4 * round), ann:wait_output("earned point " .. 4 * round .. ", and has (%d+)", "60s"))
    victim:kill()
    ann:wait_output("trying again", "60s")
    victim:restart()
  end
  assert.equal("12", ann:wait_output("earned point 12, and has (%d+)", "60s"))

  db:restart()
  server:restart()
  assert.equal("12", player("anns-phone", 0):wait_output("ann starts with (%d+)", "60s"))
end)
