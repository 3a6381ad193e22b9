-- Two clients of Chocolate Doom, in real time. It needs `apt install chocolate-doom freedoom`.
local AMMO = { region = { 0, 404, 96, 76 }, within = "30s" }

it("spends one round when ann fires #native", function()
  local link = { delay = "80ms", loss = "2%" }
  local ann = lab:peer("ann", { program = "doom", args = { "-server", "-privateserver", "-nodes", 2, "-warp", 1, 1, "-nomonsters" }, link = link })
  local bob = lab:peer("bob", { program = "doom", args = { "-connect", "ann" }, link = link })
  bob:wait_output("player 2 of 2", "60s")
  lab:wait("4s")
  ann:expect_frame("ann-has-50", AMMO)
  ann:key("ctrl")
  lab:wait("1s")
  ann:expect_frame("ann-has-49", AMMO)
  bob:expect_frame("bob-has-50", AMMO)
  ann:capture("ann")
end)
