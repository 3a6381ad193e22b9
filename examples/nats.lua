-- The script as the only client of somebody else's server. It needs `apt install nats-server`.
local function join(name)
  local client = lab:client(name, { link = { delay = "60ms", jitter = "20ms", loss = "3%" }, nat = "port-restricted" })
  local socket = client:connect("ws://server:8080")
  assert.is_string(json.decode(socket:receive("30s"):match("^INFO (.*)")).version)
  socket:send("CONNECT " .. json.encode { name = name, verbose = false, echo = false } .. "\r\nSUB room 1\r\nPING\r\n")
  assert.equal("PONG\r\n", socket:receive("30s"))
  return socket
end

it("relays a move, and counts who is in the room #native", function()
  lab:peer("server", { program = "nats" }):wait_output("Server is ready", "30s")
  local ann, bob, admin = join("ann"), join("bob"), lab:client("admin")
  local function connected()
    local response = admin:http { url = "http://server:8222/connz" }
    assert.equal(200, response.status)
    return json.decode(response.body).connections
  end

  local move = json.encode { piece = "rook", to = { 4, 7 } }
  ann:send(("PUB room %d\r\n%s\r\n"):format(#move, move))
  local heard
  repeat -- the server sends pings of its own too
    heard = bob:receive("30s"):match("MSG room 1 %d+\r\n(.-)\r\n")
  until heard
  assert.same({ piece = "rook", to = { 4, 7 } }, json.decode(heard))
  assert.equal(2, #connected())

  ann:close()
  lab:wait_until(function() return #connected() == 1 end, "30s", "ann to have left")
  assert.equal("bob", connected()[1].name)
end)
