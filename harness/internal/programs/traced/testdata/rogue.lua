-- Each test must fail with the message that its name matches.
for way, message in pairs {
  fork = "more than the limit of 2000 processes and threads",
  zombies = "limit.*2000 processes",
  flood = "printed more than the limit",
  stop = "hang.*stopped by SIGSTOP.*in rogue",
  kill = "exited with code 137",
  crash = "crashed with SIGSEGV",
  ring = "tried to use io_uring, which cannot repeat.*lab:real_time",
  device = "/dev/dri/card0: No such file",
  spin = "hang.*not come to rest for 10s, in wait_for_flag of rogue| #slow",
  memory = "more memory than the limit of 4 GiB| #slow",
} do
  it(message, function()
    lab:peer("ann", { program = "rogue", args = { way } })
    lab:wait("10s")
  end)
end
