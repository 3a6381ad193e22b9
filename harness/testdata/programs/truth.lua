-- Go tests hold these figures against those of a run with --real.
local function fetch(name, bytes, link)
  it(name, function()
    lab:peer("server", { program = "guest", args = { "serve", ":80" } })
    lab:wait("300ms")
    local ann = lab:peer("ann", { program = "guest", args = { "fetch", "http://server/" .. bytes }, link = link })
    lab:metric("time", tonumber(ann:wait_output("fetched %d+ in (%d+)", "2m")), { unit = "ms" })
  end)
end

fetch("1 MB with no loss", 1000000, { delay = "40ms" })
fetch("1 MB with 1% loss", 1000000, { delay = "40ms", loss = "1%" })
fetch("300 kB with 5% loss", 300000, { delay = "40ms", loss = "5%" })
fetch("500 kB through 1 Mbit", 500000, { delay = "40ms", rate = "1Mbit" })
