-- No program can run ahead when the script may act every 50 µs, so `slice` must not change a digest.
local links = {
  { delay = "20ms" }, { delay = "40ms", loss = "5%" }, { delay = "25ms", jitter = "10ms", duplicate = "5%" }, { delay = "30ms", rate = "2Mbit", corrupt = "2%" },
}

local function play(count, hub_link, nat)
  lab:peer("hub", { program = "guest", args = { "hub" }, link = hub_link })
  local peers = {}
  for i = 1, count do
    peers[i] = lab:peer("p" .. i, { program = "guest", args = { "chatter", "hub" }, link = links[(i + lab:seed()) % #links + 1], nat = nat })
  end
  local slice = tonumber(lab:param("slice", 1000000))
  for second = 1, 3 do
    for _ = 1, 1000000 / slice do lab:wait(slice .. "us") end
    if second == 1 then peers[1]:restart() else peers[2]:set_link { delay = "5ms" } end
  end
  return peers
end

it("a few #same", function() play(3) end)
it("a few, and a hub with a link #same", function() play(3, { delay = "10ms", jitter = "1ms" }, "symmetric") end)
it("a crowd #same", function() play(17, nil, "port-restricted") end)

it("saves most switches #switches", function()
  local peer = play(3)[3]
  local _, reads = peer:output():gsub("\n", "")
  peer:write("\n")
  assert.is_true(tonumber(peer:wait_output("voluntary_ctxt_switches:%s*(%d+)", "1s")) < reads)
end)
