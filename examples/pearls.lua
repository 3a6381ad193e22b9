-- A Godot game. It needs `apt install godot3 tesseract-ocr`.
local function start(link, bug)
  local ann = lab:peer("ann", { program = "pearls" })
  ann:wait_output("^waiting", "60s")
  local bob = lab:peer("bob", { program = "pearls", args = { "--join=ann", bug }, link = link, nat = "port-restricted" })
  bob:wait_output("^treadlab%-state", "60s")
  return ann, bob
end

-- Gives a function that says whether the game has moved on, with bob close behind ann.
local function playing(ann, bob)
  local first
  return function()
    local host, guest = ann:state(), bob:state()
    if guest.round ~= host.round then return false end
    first = first or guest.tick
    return guest.tick > first + 30 and guest.tick > host.tick - 15
  end
end

it("shows bob both fish in mid-swim #native", function()
  local ann, bob = start { delay = "40ms", loss = "2%" }
  ann:press("arrowdown")
  bob:press("arrowleft")
  lab:wait_until(function() return bob:state().fish[2].x < 280 end, "10s", "bob's fish to swim")
  bob:expect_frame("swimming")
end)

it("lets bob join ann through the menu #native", function()
  local ann = lab:peer("ann", { program = "pearls", args = { "--menu" } })
  local bob = lab:peer("bob", { program = "pearls", args = { "--menu" }, link = { delay = "40ms", loss = "2%" } })
  ann:click(ann:wait_text("Host", "10s"))
  ann:wait_text("Waiting for the other player", "2s")
  bob:click(bob:wait_text("address", "10s"))
  bob:type("ann")
  bob:click(bob:find_text("Join"))
  bob:wait_output("^treadlab%-state", "10s")
end)

-- To see this fail, and shrink: run with --param bug=true --shrink.
it("keeps both players in step through chaos #native #chaos", function()
  local ann, bob = start({ delay = "40ms" }, lab:param("bug", false) and "--bug" or nil)
  lab:chaos { duration = "20s", recovered = playing(ann, bob) }
end)

it("has a planted desync that shows only once packets are lost #native", function()
  local ann, bob = start({ delay = "40ms" }, "--bug")
  lab:allow("desync")
  lab:wait("3s")
  assert.same({}, lab:findings())
  lab:cut(ann, bob)
  lab:wait("500ms")
  lab:heal()
  local found = lab:wait_until(function() return lab:findings("desync")[1] end, "10s")
  assert.matches("pearls", table.concat(found.sections, " "))
end)
