local asked = false
function love.load() love.window.setMode(160, 120) print("ready") end
function love.mousepressed() love.mouse.setRelativeMode(true) end
function love.mousemoved(_, _, dx, dy) if love.mouse.getRelativeMode() then print("look " .. dx .. " " .. dy) end end
function love.textinput(text) print("text " .. text) end
function love.quit() -- it goes on after the first time
  print("asked")
  asked = not asked
  return asked
end
