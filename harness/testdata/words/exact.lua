local ann

local function start(program)
  ann = lab:peer("ann", { program = program })
  ann:wait_text("ready", "2s")
end

it("has all that shows, and nothing else", function()
  start("words")
  local want = "Score: 1\nPlay online\nPlay\nall wavy\nby glyph\nkept sign\nkept sign\nbold\ndimmed\nthrough\nready"
  assert.equal(want, ann:screen_text())
  lab:wait("3s") -- the sign has been drawn for good
  assert.equal(want, ann:screen_text())
  assert.equal("Score: 1", ann:screen_text { region = { 0, 0, 300, 30 } })
end)

it("gives a place to click", function()
  start("words")
  ann:click(ann:find_text("play"))
  ann:wait_output("^click 214 25$", "1s")
  assert.same({ 116, 48 }, { ann:find_text("online") })
  assert.same({ 456, 136 }, { ann:find_text("kept sign", "kept sign") })
end)

it("says what is there", function()
  start("words")
  assert.error_matches(function() ann:wait_text("Score: 2", "120ms") end, 'waited 120ms in vain for the text "Score: 2" on ann; its screen has: Score: 1 | Play online', 1, true)
  assert.error_matches(function() ann:find_text("loading") end, 'ann shows no text "loading"', 1, true)
  assert.error_matches(function() ann:find_text(" ") end, "is empty")
  assert.error_matches(function() ann:find_text("Play", { region = { 0, 0, 601, 9 } }) end, "not a part of the 600 x 400 frame")
end)

it("has text/v2 #v2", function()
  start("v2")
  assert.matches("ready\nNew game\nQuit\none by one\nOR$", ann:screen_text())
  assert.same({ 300, 341 }, { ann:find_text("Quit") })
end)

for _, reads in ipairs { false, true } do
  it(reads and "is read" or "is not read", function()
    ann = lab:peer("ann", { program = "words" })
    for _ = 1, 6 do
      lab:wait("500ms")
      if reads then ann:screen_text() end
    end
  end)
end
