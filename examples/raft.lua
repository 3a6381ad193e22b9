-- Each node prints a state line for every entry, so the lab checks that they all apply the same ones.
it("three nodes agree, and go on after kills and cuts #chaos", function()
  local nodes = {}
  for i, name in ipairs { "a", "b", "c" } do
    nodes[i] = lab:peer(name, { program = "raft", args = { name, "a", "b", "c" }, link = { delay = "20ms", loss = "1%" } })
  end
  nodes[1]:wait_output("treadlab%-state", "30s")

  local goal
  lab:chaos {
    within = "3m",
    recovered = function()
      local a, b, c = nodes[1]:state().tick, nodes[2]:state().tick, nodes[3]:state().tick
      goal = goal or math.max(a, b, c) + 10
      return math.min(a, b, c) >= goal
    end,
  }
end)
