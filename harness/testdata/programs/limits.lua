-- Each test fails at a limit that takes long to reach, and its name is a pattern of what the message must say.
local function fails(says, ...)
  local args = { ... }
  it(says, function()
    lab:peer("ann", { program = "guest", args = args })
    lab:wait("10s")
  end)
end

fails([[hang finding on ann .*not come to rest for 10s.*:\s+goroutine \d+ .running.:\s+main\.[\s\S]*guest/main.go]], "spin")
fails([[limit finding .* printed more than the limit of 64 MiB]], "flood", "slowly")
fails([[limit finding .* more memory than the limit of 2 GiB]], "eat")
