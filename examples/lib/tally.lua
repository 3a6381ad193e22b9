local tally = {}

-- Starts a server and two players, with a planted bug if one is named.
function tally.start(bug)
  local flag = "-bug=" .. (bug or "")
  local game = { server = lab:peer("server", { program = "tally", args = { flag, "-listen", ":3000" } }) }
  for _, name in ipairs { "ann", "bob" } do
    game[name] = lab:peer(name, { program = "tally", args = { flag, "-connect", "server:3000", "-name", name }, link = { delay = "40ms" }, nat = "port-restricted" })
  end
  game.bob:wait_output("bob joined", "2s")
  return game
end

-- Gives a function that says whether both players have caught up with the server.
function tally.caught_up(game)
  return function()
    local now, ann, bob = game.server:state(), game.ann:state(), game.bob:state()
    return ann.round == now.round and bob.round == now.round and math.min(ann.tick, bob.tick) > now.tick - 10
  end
end

return tally
