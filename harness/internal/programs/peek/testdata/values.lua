it("reads each kind of value", function()
  local zoo = lab:peer("zoo", { program = "zoo" })
  local when = zoo:wait_output("ready (.*)", "10s")
  local enemy = { _type = "*main.enemy", id = 7, health = 30, world = "<cycle>", at = { X = 0.1, Y = -2 } }
  local world = zoo:peek("main.state")
  assert.same({
    tick = world.tick, scores = { ann = 1, bob = 2 },
    entities = { enemy, { _type = "main.wall", height = 3 }, { _type = "main.boxed", inner = { height = 4 } }, false },
  }, world)

  local kinds = zoo:peek("main.kinds")
  assert(kinds.nan ~= kinds.nan)
  assert.same({ 1, 2 }, { kinds.large[1].key[20], kinds.large[1].value[20] })
  kinds.nan, kinds.large = nil, nil
  assert.same({
    negative = -5, huge = "18446744073709551615", wave = { 1, 2 }, on = true, text = "é", bytes = "\0\255", grid = { { 1, 2 }, { 3, -4 } },
    none = {}, gaps = { false, { height = 1 } }, anything = { a = { 1.5, "b" } }, when = when, count = 9, flag = true, latest = { height = 8 },
    unnamed = { _type = kinds.unnamed._type, height = 2, rows = { { 5 } }, held = { _type = "main.wall", height = 6 } },
    byID = { [-1] = "a", [10] = "b" }, set = { ["in"] = {} }, noMap = {},
    byPoint = { { key = { X = 1, Y = 0 }, value = false }, { key = { X = 2, Y = 0 }, value = true } },
  }, kinds)

  local many = {}
  for i = 1, 4999, 2 do many[i] = i * i end
  for path, value in pairs {
    ["main.many"] = many, ["len(main.many)"] = 2500, ["main.many[4999]"] = 4999 ^ 2, ["main.kinds.byID[-1]"] = "a", ["len(main.kinds.text)"] = 2,
    ['main.state.scores["bob"]'] = 2, ["main.state.entities[0].id"] = 7, ["main.state.entities[0].base.health"] = 1,
    ["main.state.entities[0]"] = enemy, ["main.state.entities[:].height"] = { 3 }, ["main.kinds.grid[:][1]"] = { 2, -4 },
    ["main.kinds.latest.height"] = 8, ['"os".Args[0]'] = "/treadlab/zoo",
  } do
    assert.same(value, zoo:peek(path), path)
  end
  assert.is_nil(zoo:peek("main.state.boss"))

  for path, text in pairs {
    ["main.state.tik"] = "main.state is a main.world, which has no field tik; did you mean tick?",
    ["main.stat"] = 'the package main has no variable "stat" that the program uses; did you mean state?',
    ["main.state.boss.id"] = "main.state.boss is nil",
    ["main.state.entities[4]"] = "has the length 4, so it has no item 4",
    ["main.state.entities[:].heihgt"] = "nothing in the program has a field heihgt",
    ["main.kinds.none[:].heihgt"] = "nothing in the program has a field heihgt",
    ['main.state.scores["cy"]'] = 'has no key "cy"',
    ["main.state.scores[1]"] = "cannot have the key",
    ["len(main.state)"] = "a main.world has no length",
    ["main.tangle"] = "more than the limit of 500000 values",
    ["game.world"] = "this program has no Ebitengine",
    ["main.state.Lock()"] = "is no path",
  } do
    local ok, why = pcall(zoo.peek, zoo, path)
    assert(not ok and why:find(text, 1, true), path .. " gave " .. tostring(why))
  end

  zoo:kill()
  assert.error_matches(function() zoo:peek("main.state") end, "zoo is down")
  zoo:restart()
  lab:wait("105ms")
  assert.near(10, zoo:peek("main.state.tick"), 1)
end)
