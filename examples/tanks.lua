-- The lab's own game as ordinary programs. docs/programs.md shows how to make one of them an older build.
it("three headless peers meet through the introducer, and outlive their host", function()
  lab:peer("introducer", { program = "treadlab", args = { "introduce" } })
  local peers = {}
  for i, name in ipairs { "ann", "bob", "cy" } do
    peers[i] = lab:peer(name, {
      program = "treadlab",
      args = { "serve", "--name", name, "--introducer", "introducer", "--want", 3, "--no-beacon" },
      link = { delay = 10 * i .. "ms", loss = "1%" },
      nat = "port-restricted",
    })
  end
  lab:wait("30s")
  for _, p in ipairs(peers) do print(p:output()) end
  peers[1]:kill()
  lab:wait("30s")
  error(peers[2]:output() .. peers[1]:output())
end)
