-- Ready-made sets of peers.
local party = {}

party.names = {
  "ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal",
  "ida", "jon", "kit", "lea", "max", "ned", "oli", "pam",
}

local function copy(options)
  local same = {}
  for key, value in pairs(options or {}) do same[key] = value end
  return same
end

--- One of its arguments, by the seed.
function party.any(...) return (select(math.random(select("#", ...)), ...)) end
local any = party.any

--- Adds n peers with the same options, and returns them in order of seat.
function party.of(n, options)
  local peers = {}
  for i = 1, n do peers[i] = lab:peer(party.names[i], options) end
  return peers
end

--- Starts a match of n peers. The first has a perfect link and hosts, the second
--- is its witness, and all but the first have the options.
function party.hosted(n, options)
  local peers = { lab:peer(party.names[1]) }
  for i = 2, n do
    local own = copy(options)
    own.link = own.link or { delay = "30ms" }
    own.witness = i == 2 or own.witness
    peers[i] = lab:peer(party.names[i], own)
  end
  lab:start()
  assert.is_true(peers[1]:is_host())
  return unpack(peers)
end

--- Adds n peers whose links, routers and pilots follow the seed.
function party.mixed(n)
  local peers = {}
  for i = 1, n do
    peers[i] = lab:peer(party.names[i], {
      link = any("fiber", "cable", "dsl", "broadband", "wifi", "4g"),
      -- The first can be reached by all, so there is always a host to elect.
      nat = i == 1 and "none" or any("none", "full-cone", "restricted", "port-restricted"),
      pilot = any("bot", "bot", "script"),
    })
  end
  return peers
end

return party
