-- The work that `make bench` times with the example programs: one test for each of the lab's features.
local link = { delay = "40ms", loss = "2%" }

local function tally(bug)
  local flag = "-bug=" .. (bug or "")
  lab:peer("server", { program = "tally", args = { flag, "-listen", ":3000" } })
  for _, name in ipairs { "ann", "bob" } do
    lab:peer(name, { program = "tally", args = { flag, "-connect", "server:3000", "-name", name }, link = link })
  end
end

-- Starts Paddles, and gives a function that calls another so many times, with a twentieth of a second between.
local function paddles()
  local server = lab:peer("server", { program = "paddles-server", args = { "-listen", ":3000" } })
  local peers = {}
  for i, name in ipairs { "ann", "bob" } do
    peers[i] = lab:peer(name, { program = "paddles", args = { "-name", name, "-connect", "server:3000" }, link = link })
    server:wait_output(name .. " joined", "20s")
  end
  lab:wait("1s")
  return function(times, call)
    for i = 1, times do
      call(peers[1], i)
      lab:wait("50ms")
    end
  end
end

it("#start", function() tally() lab:wait("10ms") end)
it("#states", function() tally() lab:wait("10m") end)
it("#shrink", function() tally("resend") lab:chaos { duration = "5m", faults = { "links", "cuts", "freezes" } } end)

it("#ebitengine", function() paddles() lab:wait("59s") end)
it("#frames", function() paddles()(100, function(ann, i) ann:capture("frame" .. i) end) end)
it("#goldens", function() paddles()(100, function(ann, i) ann:expect_frame("frame" .. i) end) end)
it("#text", function() paddles()(100, function(ann) ann:find_text("bob") end) end)
it("#peek", function() paddles()(1000, function(ann) assert.is_table(ann:peek("game.world")) end) end)

-- A picture that is not there is looked for at every place.
it("#picture", function()
  paddles()(1, function(ann)
    local _, why = pcall(ann.wait_image, ann, "../../examples/tug/knot.png", "5s")
    assert.matches("nearest", why)
  end)
end)

it("#report", function()
  for i = 1, 10 do lab:metric("figure " .. i, math.random(1000)) end
  lab:tally("side", math.random(2) == 1 and "heads" or "tails")
end)
