-- Each test fails, and its name is a pattern of what the message must say.
local function guest(...)
  return lab:peer("ann", { program = "guest", args = { ... } })
end

local function fails(says, ...)
  local args = { ... }
  it(says, function()
    guest(unpack(args))
    lab:wait("10s")
  end)
end

fails([[panic finding on ann at 1s: it crashed:\s+panic: assignment to entry in nil map[\s\S]*guest/main.go]], "panic")
fails([[all goroutines are asleep - deadlock[\s\S]*guest/main.go]], "deadlock")
fails([[limit finding .* 32 MiB without a pause]], "flood")
fails([[limit of 4096 open sockets]], "sockets")
fails([[tried to start the child process /bin/sleep.*traced = true]], "child")
fails([[exited with code 2. Its last lines:\s+goodbye]], "exit", "a", "b")

it([[bad_state finding .* needs a "tick"]], function()
  guest("echo"):write('treadlab-state {"score":1}\n')
  lab:wait("1s")
end)

it([[invariant finding at 1s: "it is quiet" no longer holds]], function()
  local ann = guest("echo")
  lab:always("it is quiet", function() return ann:output() == "" end)
  lab:wait("990ms")
  ann:write("boo\n")
  lab:wait("1s")
end)

it([[may only look]], function()
  lab:always("it waits", function() lab:wait("1s") end)
  lab:wait("1s")
end)

it([[no line that matches "a.+b" in 1s .it is there as plain text]], function()
  local ann = guest("echo")
  ann:write("a+b\n")
  ann:wait_output("a+b", "1s")
end)

it([[has not recovered from chaos after 2s:\s+recovered still raises .*attempt to index]], function()
  local ann = guest("echo")
  lab:chaos { duration = "1s", within = "2s", recovered = function() return ann:state().ready end }
end)

it([[do not mix]], function()
  guest("echo")
  lab:peer("tank")
end)

it([[only tanks have the call tank]], function() guest("echo"):tank() end)
it([[has no program "gest"; did you mean guest]], function() lab:peer("ann", { program = "gest" }) end)
it([[not within the folder]], function() lab:peer("ann", { program = "guest", files = { "../x" } }) end)

it([[only state lines\s+\d+ datagrams came for a port that ann has not opened.*\s+cy last printed: hello]], function()
  local ann = guest("echo")
  ann:write('treadlab-state {"tick":1}\n')
  lab:peer("bob", { program = "guest", args = { "mesh", "ann" } })
  lab:peer("cy", { program = "guest", args = { "echo" } }):write("hello\n")
  ann:wait_output("joined", "1s")
end)
