-- Starts a server and two players with some habits, and gives the chaos some faults in place of its own.
return function(server_habit, player_habit, faults, program)
  if faults then lab:fix_chaos(1, faults) end
  local peers = { server = lab:peer("server", { program = program or "game", args = { "server", server_habit } }) }
  for _, name in ipairs { "ann", "bob" } do
    peers[name] = lab:peer(name, { program = program or "game", args = { name, player_habit }, link = { delay = "10ms" }, nat = "port-restricted" })
    if player_habit == "has a menu" then peers[name]:write("\n") end
  end
  lab:wait("3s")
  return peers
end
