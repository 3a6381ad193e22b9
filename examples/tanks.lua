-- The lab's own game as ordinary programs. docs/programs.md shows how to make one of them an older build.
local function meet()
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
  local match = peers[1]:wait_output("msg=hosting match=(%x+)", "10s")
  peers[2]:wait_output("now a witness", "10s")
  return peers, match
end

it("three headless peers meet through the introducer, and outlive their host", function()
  local peers, match = meet()
  lab:wait("20s")
  peers[1]:kill()
  assert.equal(match, peers[2]:wait_output("msg=hosting match=(%x+)", "10s"))
  peers[2]:wait_output('"joined again".* name=cy', "5s")
end)

it("three headless peers come through chaos #chaos", function()
  meet()
  lab:chaos {}
end)

it("is not called stuck when a new host picks another backup, who then sends more", function()
  lab:fix_seed(8984008)
  lab:fix_hunt("long:20s")
  local ann = meet()[1]
  lab:fix_chaos(1, function()
    ann:set_link { loss = "100%" }
    lab:wait("7s")
    ann:set_link { delay = "10ms", loss = "1%" }
  end)
  lab:chaos {}
end)
