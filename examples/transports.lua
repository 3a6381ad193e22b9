-- The same game of echo, over seven libraries that were not written for the lab.
for _, program in ipairs { "quic", "kcp", "websocket", "webrtc", "https", "grpc", "gnet" } do
  describe(program, function()
    local ann

    before_each(function()
      lab:peer("server", { program = program, args = { "-listen", ":3000" } })
      ann = lab:peer("ann", { program = program, args = { "-connect", "server:3000" }, link = { delay = "40ms", loss = "2%" }, nat = "port-restricted" })
      ann:wait_output("reply %d+", "30s")
    end)

    it("answers in about a round trip", function()
      local times = {}
      for i = 1, 31 do
        times[i] = tonumber(ann:wait_output("after (%d+) ms", "20s"))
      end
      table.sort(times)
      lab:metric("median round trip", times[16], { unit = "ms", min = 80, max = 130 })
    end)

    it("answers again after chaos #chaos", function()
      local mended
      lab:chaos {
        duration = "30s",
        recovered = function()
          mended = mended or #ann:output()
          return ann:output():find("reply", mended, true) ~= nil
        end,
      }
    end)
  end)
end
