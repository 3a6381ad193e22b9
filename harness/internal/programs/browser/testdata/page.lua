local function open(options)
  options.program, options.url = "browser", "http://server:8080/"
  return lab:peer("ann", options)
end

it("hears, asks and reads a page #page", function()
  lab:peer("server", { program = "server" }):wait_output("listening", "1m")
  local ann = open { size = { 640, 560 } }
  ann:key("x") -- before there is a page
  ann:wait_output("^first line$", "5m")
  ann:wait_output("^key x$", "5m")
  assert.matches("status of 404.*/missing.png\n", ann:output())

  assert.same({ 640, 560, true, "en-US" }, ann:eval("[innerWidth, innerHeight, isSecureContext, navigator.language]"))
  assert.same({ a = { 1, "é" } }, ann:eval("new Promise((resolve) => setTimeout(resolve, 100, { a: [1, 'é'] }))"))
  assert.is_nil(ann:eval("undefined"))
  assert.equal(300000, #ann:eval("'x'.repeat(300000)"))
  assert.matches("ReferenceError: nothing is not defined", select(2, pcall(ann.eval, ann, "nothing")))
  assert.matches("not plain data", select(2, pcall(ann.eval, ann, "window")))
  assert.matches("has not answered in 200ms", select(2, pcall(ann.eval, ann, "new Promise(() => {})", "200ms")))

  ann:eval([[console.log("%c%s is %d", "color: red", "a", 4, { b: "x" }, [1, 2], null); alert("hi")]])
  ann:wait_output('^a is 4 {b: "x"} %[1, 2%] null$', "1m")
  ann:wait_output("^alert: hi$", "1m")
  ann:eval([[void new Worker(URL.createObjectURL(new Blob(["console.log('from a worker')"])))]])
  ann:wait_output("^from a worker$", "1m")

  -- Each of these is a Go font, whatever the machine has.
  assert.same({ 87, 87, 120, 120 }, ann:eval([[
    ["sans-serif", "Arial", "monospace", "'DejaVu Sans', monospace"].map((family) => {
      pen.font = "20px " + family;
      return Math.round(pen.measureText("Hello, lab").width);
    })]]))

  ann:click(ann:find_text("JOIN GAME"))
  ann:wait_output("^clicked$", "1m")
  ann:click(ann:find_text("Your name"))
  ann:type("Bo")
  ann:wait_output("^typed Bo$", "1m")
  ann:eval("pen.canvas.style.visibility = 'hidden'") -- which Tesseract would read
  assert.equal("Main menu|Score: 12 of 20|JOIN GAME|Bo|Ann|••••••|Send|Green|Lives 3|One line|that wraps|Fixed width 日本|Inside", (ann:screen_text():gsub("\n", "|")))

  assert.same({}, lab:findings())
  lab:allow("panic")
  ann:eval("setInterval(fail, 10)")
  ann:wait_output("^Uncaught TypeError", "1m")
  ann:wait_output("^Uncaught TypeError", "1m")
  assert.equal(1, #lab:findings("panic"))
  assert.matches("reading 'field'.*at fail", lab:findings("panic")[1].message)
end)

it("waits for a late server, and keeps its profile through a restart #restart", function()
  local server = lab:peer("server", { program = "server" })
  server:kill()
  local ann = open {}
  assert.matches("could not load .*REFUSED", select(2, pcall(ann.eval, ann, "1", "700ms")))
  server:restart()
  assert.same({ 800, 600 }, ann:eval("localStorage.name = 'Ann'; [innerWidth, innerHeight]"))
  ann:leave()
  lab:wait_until(function() return ann:exit_code() end, "10s")
  ann:restart()
  assert.equal("Ann", ann:eval("localStorage.name"))
  ann:restart()
  ann:wait_text("Main menu", "10s")
end)
