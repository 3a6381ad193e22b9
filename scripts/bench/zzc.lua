local function crowd(...)
  local count, clients = tonumber(lab:param("clients", 255)), {}
  local server = lab:peer("server", { program = "crowd", args = { "-period", "500ms", ... } })
  for i = 1, count do
    clients[i] = lab:peer("client" .. i, { program = "crowd", args = { "-period", "500ms", "-connect", "server", ... }, link = {delay="40ms",loss="2%"}, nat="port-restricted" })
    lab:wait("4ms")
  end
  return server, clients
end
it("starts #start", function() crowd() end)
it("survives chaos #chaos", function() crowd() lab:wait("5s") lab:chaos{duration="20s"} end)
it("passes #pass", function() local s, c = crowd("-states", "-period", "250ms") c[77]:set_link{delay="80ms",loss="30%"} lab:wait("20s") c[200]:freeze("5s") for i=100,130 do c[i]:kill() end lab:wait("10s") for i=100,130 do c[i]:restart() end lab:wait("25s") end)
it("fails on one #fail", function() local s, c = crowd("-states", "-period", "250ms") lab:wait("20s") lab:cut(s, c[141]) lab:wait("31s")
 for _, x in ipairs(c) do x:wait_output("snapshots 1%d%d", "0s") end end)
it("loses its server #dies", function() local s, c = crowd() lab:wait("5s") lab:partition({s,c[1]},{unpack(c,2)}) lab:wait("1s") lab:heal() s:kill() lab:wait("3s") end)
