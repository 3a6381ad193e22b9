-- A LÖVE game. It needs `apt install love`.
local function start(bug)
  local link = { delay = "30ms", loss = "2%" }
  local ann = lab:peer("ann", { program = "tug", args = { "left", "bob", bug }, link = link })
  local bob = lab:peer("bob", { program = "tug", args = { "right", "ann", bug }, link = link })
  bob:wait_output('"tick":10,', "30s")
  return ann, bob
end

it("shows bob that ann has pulled the knot over #native", function()
  local ann, bob = start()
  ann:press("space")
  bob:wait_output('"knot":%-100', "20s")
  bob:expect_frame("pulled")
end)

it("lets bob pull by a click on the knot #native", function()
  local ann, bob = start()
  local middle = ann:find_image("tug/knot.png")
  bob:click(bob:find_image("tug/knot.png"))
  lab:wait("1s")
  assert.is_true(ann:find_image("tug/knot.png") > middle)
end)

it("has a planted desync named by its tick and field #native", function()
  local ann, bob = start("bug")
  lab:allow("desync")
  ann:press("space")
  local last_good = tonumber(bob:wait_output('"tick":(%d+),.*"knot":%-40}', "20s"))
  local found = lab:wait_until(function() return lab:findings("desync")[1] end, "5s")
  assert.same({ last_good + 1, "rope.knot" }, { found.tick, found.fields[1].path })
end)
