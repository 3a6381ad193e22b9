-- An evening that five people once spent on another game: one peer stopped
-- applying its events, nothing said so, and six of eight deaths never respawned.
local check, party = require "check", require "party"

it("the five-player evening #desync", function()
  lab:match { seats = 5, swarm = false, limit = "10m" }
  local peers = { party.hosted(5, { link = { delay = "25ms", jitter = "5ms", loss = "1%" } }) }
  local sick = peers[4]
  local length = 10 * 60 * 20
  local function at(share) lab:at_tick(math.floor(length * share)) end

  local function dies_and_returns(peer)
    local deaths = peer:tank().deaths
    lab:destroy(peer)
    lab:wait_until(function() return peer:tank().deaths == deaths + 1 and peer:tank().alive end, "10s", peer:name() .. " to respawn")
    lab:settle()
  end

  at(0.2) dies_and_returns(peers[2])
  at(0.4) dies_and_returns(peers[5])

  at(0.57)
  lab:note("57% of the way through, dan stops applying events, and goes on acknowledging them.")
  sick:stall("events")
  lab:allow("stale_view", sick)
  at(0.6)
  assert.same({}, lab:findings(), "it has missed nothing yet")
  lab:destroy(peers[3])
  lab:metric("from the first missed event to the finding", check.took(function() return lab:findings()[1] end, "2s"), { unit = "s" })
  local found = lab:findings()[1]
  assert.same({ "stale_view", "dan", { "events" } }, { found.kind, found.peer, found.sections })
  lab:wait_until(function() return peers[3]:tank().alive end, "10s")

  for i, peer in ipairs { sick, peers[1], peers[2], sick, peers[5] } do
    at(0.6 + i * 0.07)
    dies_and_returns(peer)
  end

  local deaths = 0
  for _, seat in ipairs(lab:result().seats) do
    assert.is_true(seat.alive, seat.name)
    deaths = deaths + seat.deaths
  end
  lab:metric("deaths, all respawned", deaths, { min = 8, max = 8 })
  local _, resets = peers[1]:log():gsub("%[death%] RESET", "")
  assert.equal(8, resets)
  check.logged(sick, "[ghost] CORRECTED")
end)
