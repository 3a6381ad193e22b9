local server, ann
local bad = { delay = "40ms", jitter = "10ms", loss = "5%" }
before_each(function()
  ann = lab:client("ann", { link = { delay = "40ms" }, nat = "symmetric" })
  server = lab:peer("server", { program = "server" })
  server:wait_output("ready", "60s")
end)

local function fails(text, fn, ...)
  local ok, why = pcall(fn, ...)
  assert(not ok and why:find(text, 1, true), ("wanted the error %q, got %s"):format(text, tostring(why)))
end

it("speaks HTTP #real", function()
  local body = ("0123456789"):rep(30000)
  local r = ann:http { url = "http://server/echo", headers = { token = 7 }, body = body, timeout = "2m" }
  assert.same({ 201, "POST 7", "a=1\nb=2", true }, { r.status, r.headers.seen, r.headers["set-cookie"], r.body == body })
  assert.equal("", ann:http { url = "http://server/echo", method = "head" }.body)
  assert.equal(404, ann:http { url = "http://" .. server:ip() .. "/none" }.status)
end)

it("takes two round trips for a request", function()
  local began = lab:now()
  ann:http { url = "http://server/echo" }
  assert.near(0.161, lab:now() - began, 0.0011)
end)

it("speaks websockets #real", function()
  local ws = ann:connect("ws://server/ws", { headers = { token = "ann" } })
  assert.equal("hello ann", ws:receive("60s"))
  ws:send("é") ws:send("\255", { binary = true }) ws:send("parts")
  server:wait_output('control 10 "there%?"', "60s")
  assert.same({ "1é", "2\255", "one two" }, { ws:receive("60s"), ws:receive("60s"), ws:receive("60s") })
  ws:send("bye")
  assert.equal("last words", ws:receive("60s"))
  fails('the code 1008 and the reason "cheat"', ws.receive, ws, "60s")
  fails("the code 1008", ws.send, ws, "more")
end)

it("keeps a large message whole on a bad link, and closes politely", function()
  ann:set_link(bad)
  local ws, large = ann:connect("ws://server/ws"), ("x"):rep(200000)
  ws:send(large)
  assert.equal("hello ", ws:receive("60s"))
  assert("1" .. large == ws:receive("5m"))
  ws:close()
  server:wait_output("control 8", "60s")
end)

it("speaks TCP and UDP #real", function()
  local tcp, udp = ann:connect("tcp://server:7"), ann:connect("udp://server:7")
  tcp:send("abc") udp:send("one") udp:send("")
  assert.same({ "abc", "one", "" }, { tcp:receive("60s"), udp:receive("60s"), udp:receive("60s") })
  tcp:close()
  server:wait_output("echoed 3", "60s")
  fails("the script has closed this connection", tcp.send, tcp, "x")
  fails("connect to tcp://server:8: connection refused", ann.connect, ann, "tcp://server:8")
end)

it("says what went wrong", function()
  for url, text in pairs {
    ["http://server:81/"] = "ann: GET http://server:81/: connection refused: nothing listens on that port",
    ["http://server/never"] = "after 2s it timed out: it had connected, but no response came",
    ["http://198.18.9.9/"] = "after 2s it timed out with no answer to its attempt to connect",
    ["http://server/drop"] = "closed the connection before it had sent a response",
    ["http://server/short"] = "closed the connection, with the status 200 and 3 bytes",
    ["http://server:7/"] = "the answer is not HTTP",
    ["http://sever/"] = 'no peer is named "sever"; did you mean server?',
    ["http://localhost/"] = "the client's own machine",
    ["https://server/"] = "no TLS",
    ["ws://server/"] = "takes http://, and not ws://",
    ["server:80"] = "a URL starts with http://",
  } do
    fails(text, ann.http, ann, { url = url, timeout = "2s" })
  end
  fails("cannot carry a header", ann.http, ann, { url = "http://server/", headers = { a = "1\r\nb: 2" } })
  fails('refused the websocket with 404 Not Found: "404 page', ann.connect, ann, "ws://server/none")
  fails("needs a port", ann.connect, ann, "tcp://server")
  local udp, tcp, ws = ann:connect("udp://server:8"), ann:connect("tcp://server:7"), ann:connect("ws://server/ws")
  udp:send("x")
  fails("connection refused", udp.receive, udp, "1s")
  fails("ann: receive from tcp://server:7: after 1s it timed out, as nothing came", tcp.receive, tcp, "1s")
  fails("binary = true", ws.send, ws, "\255")
  ws:receive("1s") ws:send("nonsense")
  fails("broke the websocket protocol", ws.receive, ws, "1s")
  server:kill()
  fails("the server has closed the connection", tcp.receive, tcp, "1s")
end)

it("is no part of chaos, though the server prints only for it", function()
  for _ = 1, 60 do ann:http { url = "http://server/echo" } end
  lab:chaos { duration = "30s" }
  assert.equal(201, ann:http { url = "http://server/echo" }.status)
end)
