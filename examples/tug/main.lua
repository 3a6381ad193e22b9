-- Tug: a LÖVE game for two, in lockstep over UDP. Hold the space bar to pull the knot, or click it to keep pulling.
--
--   love . SIDE OTHER-HOST [bug]
--
-- With "bug", a player's own pull counts double once the knot has passed 40.
local socket = require("socket")
local DELAY = 6 -- ticks between a key and its effect
local side, host, bug, udp, gripping
local tick, knot, owed = 0, 0, 0
local pulls -- for each side, one digit a tick

function love.load(args)
  side, host, bug = args[1], args[2], args[3]
  pulls = { [side] = ("0"):rep(DELAY), [side == "left" and "right" or "left"] = "" }
  udp = socket.udp4()
  assert(udp:setsockname("*", 4000))
  udp:settimeout(0)
end

local function step()
  for who, direction in pairs { left = -1, right = 1 } do
    local pull = tonumber(pulls[who]:sub(tick + 1, tick + 1))
    if bug and who == side and math.abs(knot) >= 40 then pull = 2 * pull end
    knot = math.max(-100, math.min(100, knot + direction * pull))
  end
  tick = tick + 1
  pulls[side] = pulls[side] .. ((gripping or love.keyboard.isDown("space")) and 1 or 0)
  print(('treadlab-state {"tick":%d,"rope":{"knot":%d}}'):format(tick, knot))
end

function love.update(dt)
  local other = side == "left" and "right" or "left"
  for packet in function() return (udp:receive()) end do
    local from, digits = packet:match("^(%d+) ([01]+)$")
    if from and tonumber(from) <= #pulls[other] then pulls[other] = pulls[other] .. digits:sub(#pulls[other] - from + 1) end
  end
  owed = math.min(owed + 30 * dt, 3)
  while owed >= 1 and tick < #pulls[other] do
    owed = owed - 1
    step()
  end
  local from, ip = math.max(#pulls[side] - 4 * DELAY, 0), socket.dns.toip(host)
  if ip then udp:sendto(from .. " " .. pulls[side]:sub(from + 1), ip, 4000) end
end

function love.mousepressed(x, y)
  gripping = math.abs(x - 160 - knot) <= 6 and math.abs(y - 60) <= 12
end

function love.draw()
  love.graphics.setColor(0.6, 0.4, 0.2)
  love.graphics.rectangle("fill", 20, 58, 280, 4)
  love.graphics.setColor(1, 0, 0)
  love.graphics.rectangle("fill", 154 + knot, 48, 12, 24)
end
