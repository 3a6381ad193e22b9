-- Assertions and waits that several playtests share.
local check = {}

--- Fails unless a peer's log holds the text, as it is. With a second text, one
--- line must hold both.
function check.logged(peer, text, also)
  for line in peer:log():gmatch("[^\n]+") do
    if line:find(text, 1, true) and line:find(also or "", 1, true) then return line end
  end
  error(("%s has not logged %q%s"):format(peer:name(), text, also and (" with %q"):format(also) or ""), 2)
end

function check.no_warning(...)
  for _, peer in ipairs { ... } do
    assert.is_nil(peer:log():match("[^\n]* WARN [^\n]*"), peer:name())
  end
end

--- Waits until a function is true, and returns the seconds that it took.
function check.took(fn, limit, what)
  local began = lab:now()
  lab:wait_until(fn, limit, what)
  return lab:now() - began
end

--- Fails unless an order that the peer gives now is applied.
function check.plays(peer)
  lab:wait_until(function() return peer:in_touch() end, "30s", peer:name() .. " to be in touch")
  peer:key("enter")
  peer:type("hello")
  peer:key("enter")
  lab:settle()
  local orders = peer:orders()
  assert.is_number(orders[#orders].applied_tick, peer:name() .. "'s order")
end

--- The tank of a seat in a view, or nil.
function check.tank_in(view, seat)
  for _, tank in ipairs(view.tanks) do
    if tank.seat == seat then return tank end
  end
end

--- The settings of a match in which nothing happens by itself.
function check.quiet(seats)
  return { seats = seats, map = "flat", swarm = false, pillboxes = false }
end

return check
