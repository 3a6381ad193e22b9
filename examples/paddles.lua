-- A server and two Ebitengine clients. These tests also pass with --real.
local server, ann, bob

local function player(name)
  local link = { delay = "40ms", loss = "2%" }
  local peer = lab:peer(name, { program = "paddles", args = { "-name", name, "-connect", "server:3000" }, link = link })
  server:wait_output(name .. " joined", "20s")
  return peer
end

before_each(function()
  server = lab:peer("server", { program = "paddles-server", args = { "-listen", ":3000" } })
  ann = player("ann")
  bob = player("bob")
end)

before_each(function() lab:wait("200ms") end) -- until they have heard of each other

it("shows bob where ann has moved", function()
  ann:press("arrowup")
  lab:wait("2s")
  assert.equal(0, bob:state().paddles[1])
  bob:expect_frame("ann-at-the-top")
end)

it("says so when the server is out of reach", function()
  lab:partition(server, ann)
  lab:wait("2s")
  ann:expect_frame("out-of-reach")
end)

it("plays on after chaos #chaos", function()
  lab:chaos {
    duration = "20s",
    recovered = function()
      local now, a, b = server:state(), ann:state(), bob:state()
      return a.round == now.round and b.round == now.round and math.min(a.tick, b.tick) > now.tick - 30
    end,
  }
end)
