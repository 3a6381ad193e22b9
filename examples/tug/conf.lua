function love.conf(t)
  t.window.title, t.window.width, t.window.height = "Tug", 320, 120
  t.modules.audio = false
end
