-- The first playtest, networked half. Its notes, figures and frames make an
-- illustrated report: see report.md or index.html after a run.
describe("the first playtest, networked #first", function()
  local server, robot, alice

  before_each(function()
    lab:match { seed = 1, seats = 16, defenders = 4, grace = "0s" }
    local lag = { down = { delay = "30ms" } }
    robot = lab:peer("robot", { link = lag, pilot = "bot" })
    alice = lab:peer("alice", { link = lag })
    -- It has the highest id, so only its link can win it the election.
    server = lab:peer("server", { seat = false })
  end)

  it("elects the lagless peer, and plays", function()
    lab:note("A server with no seat and no lag, and two players with 30 ms on what they receive. " ..
      "Sixteen seats, the last four Defenders, and no grace.")
    lab:wait("1.5s")
    assert.equal("lobby", alice:phase())
    lab:note("The introducer has told each peer of the others, and they are measuring their links.")
    alice:expect_frame("lobby", { mask = { "net" } })

    lab:start()
    assert.is_true(server:is_host())
    assert.is_nil(server:seat())
    assert.equal(1, alice:seat())
    lab:metric("start to playing", lab:now(), { unit = "s", max = 3 })
    lab:note("The server's worst path is the shortest, so it hosts. Alice plays as seat 1.")
    alice:expect_frame("playing", { mask = { "net" } })

    local start = alice:tank()
    alice:key("1")
    alice:key("1")
    alice:click_tile(start.tile_x, start.tile_y + 9)
    lab:wait("2s")
    assert(alice:tank().y > alice:view().own.y, "her tank is drawn ahead of the newest snapshot")
    lab:note("She drives south. Her screen runs ahead of the host's snapshots, and checks itself against each.")
    alice:expect_frame("driving")

    lab:at_tick(18 * 20)
    alice:point_tile(start.tile_x - 16, start.tile_y)
    alice:key("2")
    alice:click_tile(start.tile_x - 9, start.tile_y)
    lab:at_tick(25 * 20)
    lab:wait_until(function() return alice:hud().telemetry.text:find("UNDER FIRE") end, "10s", "a hit")
    lab:note("At 25 s she has come within range of the pillbox on her spoke.")
    alice:expect_frame("under-fire", { mask = { "net" } })

    local net = alice:net()
    lab:metric("rtt", net.rtt_ms, { unit = "ms", min = 25, max = 40 })
    lab:metric("prediction checks", net.checked, { min = 200 })
    lab:metric("mismatches", net.mismatches, { max = 0 })
    lab:metric("received", net.bytes_in / 1000 / lab:now(), { unit = "KB/s", max = 8 })
    lab:expect_hashes("playing")
  end)

  it("gives a killed peer its seat back", function()
    lab:start()
    alice:key("1")
    alice:key("1")
    alice:key("1")
    -- Points to come back to: her interceptors get drones to ram until one of them scores.
    local home = alice:tank()
    while alice:tank().score == 0 do
      lab:spawn { kind = "recon", x = home.x - 3, y = home.y, owner = 15 }
      lab:wait("1.5s")
    end
    lab:wait_until(function() return lab:tick() >= 8 * 20 end, "8s")
    local score = lab:result().seats[2].score

    lab:note("At 8 s alice's process is killed. Two seconds later it starts again, with the same identity.")
    alice:kill()
    lab:wait("2s")
    alice:restart()
    local restarted = lab:now()
    lab:wait_until(function() return alice:phase() == "playing" end, "5s")
    lab:metric("restart to playing", lab:now() - restarted, { unit = "s", max = 1.5 })
    assert.is_true(server:is_host())
    assert.equal(1, alice:seat())
    assert.equal("alice", alice:view().roster[2].name)
    assert(alice:tank().score >= score)

    alice:click_tile(home.tile_x, home.tile_y - 14, "right")
    lab:settle()
    assert.is_number(alice:orders()[1].applied_tick)
    assert.is_nil(alice:orders()[1].refused)
    assert.equal(1, #alice:events("fired"))
    for _, event in ipairs(alice:events()) do
      assert(event.tick > 8 * 20, "an event is stamped " .. event.tick)
    end
    lab:wait("400ms")
    lab:note("With no election she has her seat, name and score again, and her first order counts.")
    alice:expect_frame("back", { mask = { "net" } })
  end)
end)
