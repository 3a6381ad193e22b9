local tally = require("lib.tally")

it("counts each move once on a bad link", function()
  local game = tally.start()
  game.ann:set_link { delay = "100ms", loss = "10%", duplicate = "10%" }
  lab:wait("30s")
  assert.near(27, game.server:state().scores.ann, 3)
  lab:expect_hashes("bad_link")
end)

it("gives no more points for a fast clock", function()
  local game = tally.start()
  game.ann:set_drift("50000ppm")
  lab:wait("1m")
  assert.near(59, game.server:state().scores.ann, 1)
end)

it("comes through chaos #chaos", function()
  local game = tally.start()
  lab:always("nobody scores more than once a second", function()
    local state = game.server:state()
    return not state or (state.scores.ann or 0) <= state.tick / 20
  end)
  lab:chaos { recovered = tally.caught_up(game) }
end)

-- To see these fail, and shrink: take away the lab:allow, and run with --shrink.
describe("a planted bug", function()
  it("that counts a resent move twice is found by chaos", function()
    lab:fix_seed(1)
    tally.start("resend")
    lab:allow("panic")
    lab:chaos { duration = "5m", faults = { "links", "cuts", "freezes" } }
    assert.matches("has made %d+ moves, and has %d+ points", lab:findings("panic")[1].message)
  end)

  it("that depends on a map's order is found by the state lines", function()
    tally.start("order")
    lab:allow("desync")
    lab:wait("2m")
    local found = lab:findings("desync")[1]
    assert.equal(0, found.tick % 100)
    assert.equal("prize.holder", found.fields[1].path)
  end)
end)
