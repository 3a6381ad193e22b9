-- The work that `make bench` times with Go programs.
local link = { delay = "40ms", loss = "2%" }

it("three programs send to each other at 60 Hz #mesh", function()
  local ann = lab:peer("ann", { program = "mesh", args = { "bob", "cy" }, link = link })
  lab:peer("bob", { program = "mesh", args = { "ann", "cy" }, link = link })
  lab:peer("cy", { program = "mesh", args = { "ann", "bob" }, link = link })
  lab:wait(lab:param("length", "1m"))
  local first = ann:wait_output("heard (%d+)", "0s")
  assert.near(1200 * 0.96, ann:wait_output("heard (%d+)", "0s") - first, 40)
end)

-- The clients join over a second, or else all at once, and then they tick at one instant.
local function crowd(network, ...)
  local count, together, clients = tonumber(lab:param("clients", 255)), lab:param("join", "apart") == "together", {}
  local server = lab:peer("server", { program = "crowd", args = { "-net", network, ... } })
  for i = 1, count do
    clients[i] = lab:peer("client" .. i, { program = "crowd", args = { "-net", network, "-connect", "server", ... }, link = link })
    if not together then lab:wait(math.floor(1000000 / count) + 7 .. "us") end
  end
  lab:wait(together and "1m" or "59s")
  server:wait_output("clients " .. count .. " ", "0s")
  for _, client in ipairs(clients) do
    client:wait_output("snapshots 9%d%d", "0s")
  end
end

it("a server has a crowd at 20 Hz over UDP #crowd_udp", function() crowd("udp") end)
it("a server has a crowd at 20 Hz over TCP #crowd_tcp", function() crowd("tcp") end)
it("a crowd prints state lines #crowd_states", function() crowd("udp", "-states") end)

it("a server has a crowd of the script's clients #crowd_script", function()
  local count, sockets = tonumber(lab:param("clients", 255)), {}
  local server = lab:peer("server", { program = "crowd" })
  for i = 1, count do
    sockets[i] = lab:client("client" .. i, { link = link }):connect("udp://server:7000")
  end
  local input = ("i"):rep(16)
  for _ = 1, 1200 do
    for _, socket in ipairs(sockets) do socket:send(input) end
    lab:wait("50ms")
  end
  server:wait_output("clients " .. count .. " ", "0s")
  for _, socket in ipairs(sockets) do assert.equal(200, #socket:receive("0s")) end
end)

it("1 GB crosses TCP #bulk", function()
  lab:peer("server", { program = "bulk", args = { "send", "1000000000" } })
  local ann = lab:peer("ann", { program = "bulk", args = { "fetch", "server" }, link = { delay = lab:param("delay", "10ms"), loss = lab:param("loss", "0%") } })
  ann:wait_output("fetched 1000000000", "24h")
end)
