-- Prints what the sandbox and Lua 5.1 must agree on. To make conform.txt again,
-- in this package's folder: lua5.1 testdata/conform.lua > testdata/conform.txt
local function fails(fn, ...) return not pcall(fn, ...) end
local function three() return 1, 2, 3 end

print("numbers", 0.1 + 0.2, 1e15, 1e14, 123456789012345, 2^53, 1/3, 1e100, 1e-5, 100000, -1.5, math.huge, -math.huge, 010, 0x1F, 0.5, 1e3)
print("modulo", 5 % 3, -5 % 3, 5 % -3, 5.5 % 2, math.fmod(-5, 3), math.modf(3.75))
print("concat", "x" .. 0.1 + 0.2, 1 .. 2, "a" .. three(), (function(...) return "v" .. ... end)(7, 8), ("a" .. "b") .. "c")
local glue = setmetatable({}, { __concat = function(a, b) return type(a) .. type(b) end })
print("__concat", 1 .. glue, glue .. "x", "a" .. "b" .. glue, fails(function() return "x" .. nil end))
for _, text in ipairs { "1e3", " 10 ", "0x1f", "-0x10", ".5", "5.", "1e", "", "1_000", "0b1", "010", "1 2", "+3", "1E-2" } do
  print("tonumber", text, tonumber(text))
end
print("bases", tonumber("ff", 16), tonumber("0xFF", 16), tonumber("102", 2), tonumber("z", 36), tonumber(nil), tonumber({}))

print(("%5d|%-5d|%05d|%+d|%i|%x|%X|%#x|%o|%c|%%"):format(42, 42, 42, 42, 3.9, 255, 255, 255, 8, 65))
print(("%f|%.2f|%8.3f|%e|%g|%g|%g|%.3g|%.0f|%5.1f%%"):format(1.5, 2.675, 3.14159, 1234.5, 1e6, 0.1, 1234567.8, 1234.5, 2.5, 99.95))
print(("%s|%10s|%-10s|%.2s|%5s|%q|%d|%s|%f"):format("a", "b", "c", "defg", "é", 'a"b\\\n\0', "12", 0.1 + 0.2, math.huge))
print("format", fails(string.format, "%d", nil), fails(string.format, "%d", "x"), fails(string.format, "%d"), fails(string.format, "%v", 1), fails(string.format, "%s"))
print("bytes", ("abc"):byte(), ("abc"):byte(-1), ("abc"):byte(10), ("abc"):byte(1, -1))
print("strings", ("éa"):upper(), ("ÉA"):lower(), ("abc"):reverse(), ("abc"):sub(-2), ("abc"):sub(0), ("abc"):sub(2, 100), ("abc"):sub(3, 2), ("ab"):rep(-1), ("ab"):rep("2"), fails(string.char, 256))

local texts = { "", "hello world", "THE (quick (brown)) fox", "a,b,,c", "key = 10.5", "aaa", "[x]-^$", "abab" }
local patterns = { "", "o", "%w+", "(%w+) (%w+)", "%b()", "%f[%a]%a+", "[^,]*", "^(%w+)%s*=%s*([%d.]+)$", "a-", "a-$", "a?a", "()a()",
  "[]x[]+", "[%^$]", "[a-c-]", "(ab)%1", "%u%U", "%p", "^a", "$", ".", "((a)(b))", "%x*", "$x" }
for _, text in ipairs(texts) do
  for _, pattern in ipairs(patterns) do
    local all = {}
    for first in text:gmatch(pattern) do all[#all + 1] = first end
    local replaced, count = text:gsub(pattern, "<%1|%0%%>")
    print(text, pattern, text:match(pattern, -3), replaced, count, table.concat(all, "/"), text:find(pattern))
  end
end
print("find", ("a.b"):find(".", 1, true), ("abc"):find("", 10), ("abc"):find("", 2), select("#", ("a"):match("b")), ("abc"):gmatch(".")())
print("gsub", ("abc"):gsub("%w", { a = 1, b = false }), ("abc"):gsub("%w", string.upper, 2), ("abc"):gsub("b", 5))
for _, bad in ipairs { "%", "[a", "(a", "a)", "%f", "%b", "%2" } do print("bad pattern", bad, fails(string.match, "a", bad)) end

local list = { 5, 3, 1, 4 }
list[#list] = nil
table.sort(list)
print("sort", table.concat(list, ","), table.remove(list), table.remove(list, 1), select("#", table.remove({})), #list)
list = { 1, 2, 3 }
list[3] = nil
print("tables", table.remove(list), table.maxn { [1.5] = 1, [9e9] = 1 }, table.concat({ 1 / 3, "a" }, 0), fails(table.concat, { 1 }, "", 1, 2), unpack({ [0] = "z", "a" }, 0, 2))
print("length", #"abc", #(function() return "ab", "c" end)(), #setmetatable({ 1 }, { __len = three }), -#list + 1, #list > 0 and #list)
local sparse = {}
sparse[6e7] = 1
print("sparse", sparse[6e7], next(sparse))
local long = {}
for i = 1, 7000 do long[i] = i end
print("long", select("#", unpack(long)), #table.concat(long))

do
  local a, b = 1, 2
  a, b = b, a
  local t, i = { 10, 20 }, 1
  t[i], i, t[i + 1] = "x", i + 1, "y"
  print("swap", a, b, t[1], t[2], t[3], i)
  t.x, t.y, a = three()
  a, b = b, a + b
  print("spread", t.x, t.y, a, b)
  t[1], t[2] = t[2], t[1]
  a, b = 9
  print("fill", t[1], t[2], a, b)
end

do
  local count = 0
  local function bump() count = count + 1 end
  pcall(error, "x")
  bump()
  local keep
  xpcall(function() local inner = "kept"; keep = function() return inner end; error("x") end, tostring)
  print("upvalues", count, three(), keep())
  local made = {}
  for i = 1, 3 do local j = i * 2; made[i] = function() return i + j end; if i == 2 then break end end
  print("closures", made[1](), made[2]())
end

local function blame(level) error("level " .. level, level) end
for level = 0, 2 do
  print(pcall(function()
    blame(level)
  end))
end
print("error", select(2, pcall(error, { code = 1 })).code, pcall(error))
print("error", pcall(error, "100%d"))
print("xpcall", xpcall(function() error("a", 0) end, function(e) return e .. "b" end))
print("xpcall", xpcall(three, print))
local function depth(n) if n == 0 then return 0 end return 1 + depth(n - 1) end
local function spin(n) if n == 0 then return "done" end return spin(n - 1) end
print("depth", depth(5000), spin(100000), fails(depth, -1))

local co = coroutine.create(function(a, b)
  local c = coroutine.yield(a + b)
  print("inside", coroutine.status(coroutine.running()), c, coroutine.yield())
  return "end", nil
end)
print(coroutine.resume(co, 1, 2))
print(coroutine.resume(co, 3))
print(coroutine.status(co), coroutine.resume(co, 4, 5))
print(coroutine.status(co), type(co), coroutine.running(), coroutine.resume(co))
local inner
coroutine.wrap(function() inner = coroutine.wrap(function() coroutine.yield(1); coroutine.yield(2) end); inner() end)()
print("outlives its maker", inner(), fails(coroutine.yield), coroutine.resume(coroutine.create(function() error("in co") end)))

print("load", loadstring("return 1 + ...")(2), (loadstring("x =")), setfenv(loadstring("return x .. 1"), { x = "env" })())
print("meta", tostring(setmetatable({}, { __tostring = function() return "mine" end })), fails(setmetatable, 1, {}), getmetatable("").__index == string, string.__index)
print("random", fails(math.random, 0), fails(math.random, 2, 1), math.random(3, 3), select(-1, three()), pairs({}) ~= nil)

-- Each place that takes a number, with each spelling of one and of none.
local takers = {
  function(n) return n + 0, 1 - n, n * "2", n / 4, n % 7, 30 % n, n ^ 2, -n end,
  function(n) return tonumber(n), tonumber(n, "10") end,
  function(n) return math.floor(n), math.abs(n), math.max(1, "02", n), math.fmod(n, "07"), math.modf(n) end,
  function(n) return ("%d %5.1f %x"):format(n, n, math.abs(n)), math.ldexp(1, n), math.random(n, n) end,
  function(n) return #("x"):rep(n), ("abcdefghijklmnopq"):sub(n, n), ("abcdefghijklmnopq"):byte(n), ("aaaaaaaaaaaaaaaaa"):find("a", n) end,
  function(n) return string.char(n):byte(), select(2, ("a"):rep(20):gsub("a", "b", n)) end,
  function(n) return (select(n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)) end,
  function(n)
    local t = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 }
    return table.concat(t, "", n, n), unpack(t, n, n), table.remove(t, n), table.insert(t, n, "new"), t[10]
  end,
  function(n)
    local seen = {}
    for i = n, "020", "04" do seen[#seen + 1] = type(i) .. i end
    for i = 9, n do seen[#seen + 1] = i end
    for i = 1, 12, n do seen[#seen + 1] = i end
    return table.concat(seen, " ")
  end,
}
for _, text in ipairs { "010", "09", " 0x10 ", "0XA", "\v\f1e1\r\n", "+.5e1", "3.", "0x1p3", "0x1.8", "-010",
  "0b11", "0o7", "1_0", "0x_1", "0x", "1e", "1 0", "- 1", "+-1", "", " ", "1f", "1p1", "0x1p", "." } do
  for i, take in ipairs(takers) do
    if fails(take, text) then print("numeral", ("%q"):format(text), i, "refused") else print("numeral", ("%q"):format(text), i, take(text)) end
  end
end
print("huge", "1e999" + 0, "-inf" + 0, tonumber("Infinity"), tonumber("nan") ~= tonumber("nan"), tonumber("info"), "0xffffffffffffffffff" + 0, 1 / -"0")
print("in source", 010, 0010, 09, 00.5, 0e1, 010e1, 0XA, 0xffffffffffffffffff, 1e999, 5., .5e1)
print("signed bases", tonumber("+11", 2), tonumber("-ff", 16), tonumber(" 010 ", "8"), tonumber(("f"):rep(20), 16), tonumber(("f"):rep(20) .. "g", 16), tonumber("1_0", 2), tonumber("0b1", 2), tonumber("", 2))
print("levels", getfenv("0") == _G, fails(getfenv, "0b1"), select(2, pcall(error, "plain", "00")), select("#x", 1, 2))
local sum = setmetatable({}, { __add = function(a, b) return type(a) .. type(b) end, __mod = function(a, b) return type(a) .. type(b) end })
print("__add", "010" + sum, sum + "010", "x" + sum, "010" % sum, sum % 1, fails(function() return "1" + {} end), fails(function() return nil % 1 end))
print("remainders", 1 % 0.1, 2^60 % 1000003, 5 % math.huge ~= 5 % math.huge, 5 % 0 ~= 5 % 0, 7 % three(), -6 % 3)
getmetatable("").__mod = string.format
print("__mod", "%d!" % 5, "010" % 7)
