-- Each test fails, and its name is a pattern of what the message must say.
local function game(...)
  local ann = lab:peer("ann", { program = "screen", args = { ... } })
  lab:wait("1s")
  return ann
end

it([[panic finding on ann .*out of cheese]], function()
  game():key("f1")
  lab:wait("1s")
end)

it([[panic finding on ann at 0s[\s\S]*panic: out of ink[\s\S]*screen/main.go]], function() game("crash") end)
it([[source images must be different from the receiver[\s\S]*screen/main.go]], function() game("itself") end)
it([[ann has no window open at 1s. Let time pass until it has called RunGame]], function() game("late"):capture("a") end)
it([[ann got none of its input, since it has no window open]], function() game("late"):key("a") end)
it([[no key "spcae"; did you mean space]], function() game():key("spcae") end)
it([[from 16 to 8192 pixels]], function() game():resize(15, 100) end)
it([[treadlab.toml:\d+: there is no command "no-such-game" on the PATH.*install it]], function() lab:peer("ann", { program = "missing" }) end)
