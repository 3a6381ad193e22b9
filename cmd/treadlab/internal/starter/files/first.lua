-- A first playtest. `treadlab run --update` records its goldens, and from then
-- on `treadlab run` compares with them. Change the click, and see it fail.
describe("a player on a bad link", function()
  it("drives where she clicks #smoke", function()
    lab:match { map = "flat" }
    local bob = lab:peer("bob", { pilot = "bot" })
    local alice = lab:peer("alice", { link = { delay = "30ms", loss = "2%" } })
    lab:start() -- the lobby and the election, until both are playing
    assert.is_true(bob:is_host())

    local before = alice:tank()
    alice:key("1") -- sends up an interceptor
    alice:click_tile(before.tile_x, before.tile_y + 4) -- a left click drives
    lab:wait("5s") -- virtual time, which passes at once

    assert.equal(before.tile_y + 4, alice:tank().tile_y)
    alice:expect_frame("arrived") -- her screen: golden/first/arrived.png
    lab:expect_hashes("drive") -- the world, each second: golden/first/drive.hashes
  end)
end)
