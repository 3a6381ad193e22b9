it("exchanges a datagram at 60 Hz for a minute", function()
  -- By address, so that Node does not look a name up for each datagram.
  local function start(name, other)
    return lab:peer(name, { program = "node60", args = { other, 60 }, link = { delay = "40ms", loss = "2%" } })
  end
  local ann = start("ann", "198.18.0.3")
  local bob = start("bob", ann:ip())
  assert.equal("198.18.0.3", bob:ip())
  for _, peer in ipairs { ann, bob } do
    -- Each datagram crosses both links.
    assert.near(3600 * 0.98 * 0.98, tonumber(peer:wait_output("sent 3600, heard (%d+)", "90s")), 100)
  end
end)
