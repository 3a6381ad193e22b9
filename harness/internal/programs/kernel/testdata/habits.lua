-- Each of these holds in virtual time and on Linux's own sockets.
local function start(name, args, options)
  options = options or {}
  options.program, options.args = "habits", args
  return lab:peer(name, options)
end

local function server(args, options)
  local peer = start("server", args, options)
  peer:wait_output("up", "10s")
  return peer
end

local function result(peer) return peer:wait_output("result (.*)", "30s") end

local function alone(name, habit, want)
  it(name, function() assert.equal(want, result(start("ann", { habit }))) end)
end

alone("blocks in system calls from several goroutines", "blocking", "abcdef resource temporarily unavailable 1 false true 0 true")
alone("waits in epoll for an eventfd and a socket", "loop", "[0] [1] [] 127.0.0.1:3000")
alone("gives epoll an edge for a datagram that was sent", "edges", "1 0 1")
alone("spreads senders over the sockets that share a port", "spread", "true 60")
alone("is told of a reset once", "unread", "connection reset by peer / EOF / broken pipe")

it("keeps loopback off its link", function()
  local ann = start("ann", { "own" }, { link = { loss = "100%" } })
  assert.equal("[::1]:3000", result(ann))
  assert.equal(0, ann:link_stats().up.dropped.loss)
end)

it("hears of a closed port through a NAT, six times at once", function()
  local closed = server { "idle" }
  assert.near(6.5, tonumber(result(start("ann", { "refused" }, { nat = "symmetric", link = { delay = "5ms" } }))), 0.5)
  assert.equal(10, closed:link_stats().down.dropped.no_listener)
end)

it("hears no refusal from behind a NAT", function()
  server({ "idle" }, { nat = "full-cone" })
  assert.equal("0", result(start("ann", { "refused" })))
end)

it("copies from a file to a connection, from that to itself, and back to a file", function()
  server { "relay" }
  assert.equal("true", result(start("ann", { "upload" }, { link = { delay = "5ms" } })))
end)

it("blocks a writer whose reader has stopped", function()
  server { "deaf" }
  local total = tonumber(result(start("ann", { "flood" }, { link = { delay = "20ms" } })))
  lab:metric("written", total)
  assert.near(350000, total, 200000)
end)

it("blocks it sooner with small buffers", function()
  server { "deaf", "8000" }
  local total = tonumber(result(start("ann", { "flood", "8000" }, { link = { delay = "20ms" } })))
  lab:metric("written", total)
  assert.near(28000, total, 18000)
end)

for _, how in ipairs { "panic", "fatal", "exit" } do
  it("sends its last words before " .. how, function()
    local listener = server { "hear" }
    lab:allow("panic")
    start("ann", { "farewell", how })
    listener:wait_output("heard last 16", "5s")
  end)
end

it("hears broadcasts, and the group that it has joined, on its own LAN", function()
  start("host", { "beacon" }, { lan = "home", nat = "full-cone" })
  local ann, bob = start("ann", { "browse" }, { lan = "home" }), start("bob", { "browse" }, { lan = "away", nat = "full-cone" })
  assert.equal("map[192.168.1.255:true 239.0.0.2:true 255.255.255.255:true]", result(ann))
  assert.equal("map[]", result(bob))
end)
