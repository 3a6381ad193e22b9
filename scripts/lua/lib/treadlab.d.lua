---@meta
-- Types for editors that use the Lua language server. Generated; do not edit.

--- Groups tests. Their full names start with this name, and share its #tags.
---@param name string
---@param body fun()
function describe(name, body) end

--- Declares a test, which runs in a Lua state of its own. Without a body it is pending.
---@param name string
---@param body? fun()
function it(name, body) end

--- Declares a test that is skipped. Inside a test, skips the rest with this reason.
---@param name string
---@param body? fun()
function pending(name, body) end

--- Runs before each test of this block.
---@param body fun()
function before_each(body) end

--- Runs after each test of this block, even one that failed.
---@param body fun()
function after_each(body) end

--- The same as describe.
---@param name string
---@param body fun()
function context(name, body) end

--- Runs before the before_each hooks. Tests share nothing, so it runs for each test of this block.
---@param body fun()
function setup(body) end

--- Runs after the after_each hooks, for each test of this block, even one that failed.
---@param body fun()
function teardown(body) end

--- Inside a test, runs body when the test ends, even if it fails.
---@param body fun()
function finally(body) end

--- The arguments or the results of one call. Each list has its count in `n`.
---@class SpyRecord
---@field vals table # Copies, made at the time of the call.
---@field refs table # The values themselves.

--- Stands for a function, and records its calls.
---@class Spy
---@field calls SpyRecord[]
---@field returnvals SpyRecord[]
---@field clear fun(self: Spy): Spy # Forgets the calls so far.
---@field revert fun(self: Spy): function? # Puts the original back, and returns it.
---@overload fun(...: any): ...

---@class StubAnswer
---@field returns fun(...: any): Stub # The stub returns these values.
---@field invokes fun(fn: function): Stub # The stub calls this function.

--- A spy that does not call the original.
---@class Stub: Spy, StubAnswer
---@field by_default StubAnswer
---@field on_call_with fun(...: any): StubAnswer # Sets the answer to these arguments alone.
---@overload fun(...: any): ...

---@class SpyModule
---@field new fun(fn?: function): Spy # Makes a spy that calls fn.
---@field on fun(owner: table, key: any): Spy # Puts a spy in the place of owner[key].
---@field is_spy fun(value: any): boolean
---@overload fun(fn?: function): Spy
spy = {}

--- Puts a stub at owner[key]. It returns the further arguments, or calls them if they are one function.
---@class StubModule
---@field new fun(owner?: table, key?: any, ...: any): Stub
---@overload fun(owner?: table, key?: any, ...: any): Stub
stub = {}

--- Puts a spy, or with `stubs` a stub that calls fn, in the place of every function in a table.
---@class MockModule
---@field new fun(owner: table, stubs?: boolean, fn?: function): table
---@field clear fun(owner: table): table # Clears every spy in the table.
---@field revert fun(owner: table): table # Reverts every spy in the table.
---@overload fun(owner: table, stubs?: boolean, fn?: function): table
mock = {}

---Gives any value as text, with all that a table holds.
---@param value any
---@return string
function inspect(value) end

---JSON. `json.null` stands for a null in a list, and encodes as one anywhere.
json = { null = {} }

---Gives a value as JSON, with each object's keys in order. An empty table is `{}`, unless it was decoded from `[]`.
---@param value any
---@return string
function json.encode(value) end

---Reads JSON. A null is nil, except in a list. A whole number beyond 2^53 comes as a string of its digits.
---@param text string
---@return any
function json.decode(text) end

---@class Assertions
---@field is Assertions
---@field are Assertions
---@field has Assertions
---@field does Assertions
---@field is_not Assertions
---@field are_not Assertions
---@field has_no Assertions
---@field does_not Assertions
---@field equal fun(expected: any, actual: any, message?: string) # The two are equal by `==`.
---@field is_equal fun(expected: any, actual: any, message?: string) # The two are equal by `==`.
---@field is_not_equal fun(expected: any, actual: any, message?: string) # The opposite of: The two are equal by `==`.
---@field are_equal fun(expected: any, actual: any, message?: string) # The two are equal by `==`.
---@field are_not_equal fun(expected: any, actual: any, message?: string) # The opposite of: The two are equal by `==`.
---@field not_equal fun(expected: any, actual: any, message?: string) # The opposite of: The two are equal by `==`.
---@field equals fun(expected: any, actual: any, message?: string) # The two are equal by `==`.
---@field is_equals fun(expected: any, actual: any, message?: string) # The two are equal by `==`.
---@field is_not_equals fun(expected: any, actual: any, message?: string) # The opposite of: The two are equal by `==`.
---@field are_equals fun(expected: any, actual: any, message?: string) # The two are equal by `==`.
---@field are_not_equals fun(expected: any, actual: any, message?: string) # The opposite of: The two are equal by `==`.
---@field not_equals fun(expected: any, actual: any, message?: string) # The opposite of: The two are equal by `==`.
---@field same fun(expected: any, actual: any, message?: string) # The two have equal contents, at any depth.
---@field is_same fun(expected: any, actual: any, message?: string) # The two have equal contents, at any depth.
---@field is_not_same fun(expected: any, actual: any, message?: string) # The opposite of: The two have equal contents, at any depth.
---@field are_same fun(expected: any, actual: any, message?: string) # The two have equal contents, at any depth.
---@field are_not_same fun(expected: any, actual: any, message?: string) # The opposite of: The two have equal contents, at any depth.
---@field not_same fun(expected: any, actual: any, message?: string) # The opposite of: The two have equal contents, at any depth.
---@field near fun(expected: number, actual: number, tolerance: number, message?: string) # The two are no more than `tolerance` apart.
---@field is_near fun(expected: number, actual: number, tolerance: number, message?: string) # The two are no more than `tolerance` apart.
---@field is_not_near fun(expected: number, actual: number, tolerance: number, message?: string) # The opposite of: The two are no more than `tolerance` apart.
---@field are_near fun(expected: number, actual: number, tolerance: number, message?: string) # The two are no more than `tolerance` apart.
---@field are_not_near fun(expected: number, actual: number, tolerance: number, message?: string) # The opposite of: The two are no more than `tolerance` apart.
---@field not_near fun(expected: number, actual: number, tolerance: number, message?: string) # The opposite of: The two are no more than `tolerance` apart.
---@field matches fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field is_matches fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field is_not_matches fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field are_matches fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field are_not_matches fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field not_matches fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field match fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field is_match fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field is_not_match fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field are_match fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field are_not_match fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field not_match fun(pattern: string, actual: string|number|table, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.
---@field error fun(fn: function, expected?: any, message?: string): any, ... # The function raises an error, which is the same as `expected` if that is given: the whole message, not a part. Returns the error. Both leave out its `file:line:`.
---@field has_error fun(fn: function, expected?: any, message?: string): any, ... # The function raises an error, which is the same as `expected` if that is given: the whole message, not a part. Returns the error. Both leave out its `file:line:`.
---@field has_no_error fun(fn: function, expected?: any, message?: string): any, ... # The opposite of: The function raises an error, which is the same as `expected` if that is given: the whole message, not a part. Returns the error. Both leave out its `file:line:`.
---@field errors fun(fn: function, expected?: any, message?: string): any, ... # The function raises an error, which is the same as `expected` if that is given: the whole message, not a part. Returns the error. Both leave out its `file:line:`.
---@field has_errors fun(fn: function, expected?: any, message?: string): any, ... # The function raises an error, which is the same as `expected` if that is given: the whole message, not a part. Returns the error. Both leave out its `file:line:`.
---@field has_no_errors fun(fn: function, expected?: any, message?: string): any, ... # The opposite of: The function raises an error, which is the same as `expected` if that is given: the whole message, not a part. Returns the error. Both leave out its `file:line:`.
---@field error_matches fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_error_matches fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_no_error_matches fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field error_match fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_error_match fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_no_error_match fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field matches_error fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_matches_error fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_no_matches_error fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field match_error fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_match_error fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field has_no_match_error fun(fn: function, pattern: string, init?: integer, plain?: boolean, message?: string): any, ... # The opposite of: The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.
---@field truthy fun(actual: any, message?: string) # The value is a value other than nil or false.
---@field is_truthy fun(actual: any, message?: string) # The value is a value other than nil or false.
---@field is_not_truthy fun(actual: any, message?: string) # The opposite of: The value is a value other than nil or false.
---@field falsy fun(actual: any, message?: string) # The value is nil or false.
---@field is_falsy fun(actual: any, message?: string) # The value is nil or false.
---@field is_not_falsy fun(actual: any, message?: string) # The opposite of: The value is nil or false.
---@field True fun(actual: any, message?: string) # The value is true.
---@field is_true fun(actual: any, message?: string) # The value is true.
---@field is_not_true fun(actual: any, message?: string) # The opposite of: The value is true.
---@field False fun(actual: any, message?: string) # The value is false.
---@field is_false fun(actual: any, message?: string) # The value is false.
---@field is_not_false fun(actual: any, message?: string) # The opposite of: The value is false.
---@field Nil fun(actual: any, message?: string) # The value is nil.
---@field is_nil fun(actual: any, message?: string) # The value is nil.
---@field is_not_nil fun(actual: any, message?: string) # The opposite of: The value is nil.
---@field boolean fun(actual: any, message?: string) # The value is a boolean.
---@field is_boolean fun(actual: any, message?: string) # The value is a boolean.
---@field is_not_boolean fun(actual: any, message?: string) # The opposite of: The value is a boolean.
---@field number fun(actual: any, message?: string) # The value is a number.
---@field is_number fun(actual: any, message?: string) # The value is a number.
---@field is_not_number fun(actual: any, message?: string) # The opposite of: The value is a number.
---@field string fun(actual: any, message?: string) # The value is a string.
---@field is_string fun(actual: any, message?: string) # The value is a string.
---@field is_not_string fun(actual: any, message?: string) # The opposite of: The value is a string.
---@field table fun(actual: any, message?: string) # The value is a table.
---@field is_table fun(actual: any, message?: string) # The value is a table.
---@field is_not_table fun(actual: any, message?: string) # The opposite of: The value is a table.
---@field Function fun(actual: any, message?: string) # The value is a function.
---@field is_function fun(actual: any, message?: string) # The value is a function.
---@field is_not_function fun(actual: any, message?: string) # The opposite of: The value is a function.

---@class SpyAssertions
---@field was SpyAssertions
---@field was_not SpyAssertions
---@field called fun(times?: integer) # It was called, exactly `times` times if that is given.
---@field was_called fun(times?: integer) # It was called, exactly `times` times if that is given.
---@field was_not_called fun(times?: integer) # The opposite of: It was called, exactly `times` times if that is given.
---@field not_called fun(times?: integer) # The opposite of: It was called, exactly `times` times if that is given.
---@field called_at_least fun(times: integer) # It was called at least `times` times.
---@field was_called_at_least fun(times: integer) # It was called at least `times` times.
---@field was_not_called_at_least fun(times: integer) # The opposite of: It was called at least `times` times.
---@field not_called_at_least fun(times: integer) # The opposite of: It was called at least `times` times.
---@field called_at_most fun(times: integer) # It was called at most `times` times.
---@field was_called_at_most fun(times: integer) # It was called at most `times` times.
---@field was_not_called_at_most fun(times: integer) # The opposite of: It was called at most `times` times.
---@field not_called_at_most fun(times: integer) # The opposite of: It was called at most `times` times.
---@field called_more_than fun(times: integer) # It was called more than `times` times.
---@field was_called_more_than fun(times: integer) # It was called more than `times` times.
---@field was_not_called_more_than fun(times: integer) # The opposite of: It was called more than `times` times.
---@field not_called_more_than fun(times: integer) # The opposite of: It was called more than `times` times.
---@field called_less_than fun(times: integer) # It was called less than `times` times.
---@field was_called_less_than fun(times: integer) # It was called less than `times` times.
---@field was_not_called_less_than fun(times: integer) # The opposite of: It was called less than `times` times.
---@field not_called_less_than fun(times: integer) # The opposite of: It was called less than `times` times.
---@field called_with fun(...: any) # The arguments of some call were the same as these.
---@field was_called_with fun(...: any) # The arguments of some call were the same as these.
---@field was_not_called_with fun(...: any) # The opposite of: The arguments of some call were the same as these.
---@field not_called_with fun(...: any) # The opposite of: The arguments of some call were the same as these.
---@field returned_with fun(...: any) # The results of some call were the same as these.
---@field was_returned_with fun(...: any) # The results of some call were the same as these.
---@field was_not_returned_with fun(...: any) # The opposite of: The results of some call were the same as these.
---@field not_returned_with fun(...: any) # The opposite of: The results of some call were the same as these.

---@class Assert: Assertions
---@field spy fun(spy: Spy|function, message?: string): SpyAssertions # Begins an assertion about the calls of a spy.
---@field stub fun(spy: Spy|function, message?: string): SpyAssertions # Begins an assertion about the calls of a stub.
---@overload fun(value: any, message?: any, ...: any): any, ...
assert = {}

--- The options of `lab:peer`.
---@class PeerOptions
---@field link? Preset|Link # Its way to the internet. Default: a perfect one.
---@field nat? "none"|"full-cone"|"restricted"|"port-restricted"|"symmetric" # Its router. Default: that of its LAN, or none.
---@field nat_timeout? Duration # How long its router keeps an idle mapping. Default: 30s.
---@field nat_refresh? "both"|"outbound" # Which traffic keeps a mapping open. Default: both directions.
---@field lan? string # Peers with the same name here share a router, and hear each other's broadcasts.
---@field size? Size # Default: 1200 x 740 for tanks, and for a program its own window's.
---@field scale? number # Device pixels to a pixel. Default: 1.
---@field log_level? "debug"|"info"|"warn"|"error" # Default: info.
---@field witness? boolean|"late" # With true every host picks it as a backup, and with false none does. With `late` it only asks, as `--record` does. Default: a backup if it is the election's runner-up.
---@field id? integer # Seats go to peers in order of id, and the lowest wins a tied election. Default: 101, 102, and so on.
---@field pilot? "script"|"bot" # Who gives the seat's orders. Default: the script.
---@field seat? integer|false # A seat, or false for none. Default: any.
---@field team? "blue"|"orange"|"pink"|"yellow"|"green"|"red"|"indigo"|"white"|"striped blue"|"striped orange"|"striped pink"|"striped yellow"|"striped green"|"striped red"|"striped indigo"|"striped white" # Asks for a seat in that team. Team 0 is blue, and team 1 orange. In a solo game, one that the match lacks is an error.
---@field program? string # The name of a program in `treadlab.toml`, to run in place of a tank. See [Programs](programs.md).
---@field args? (string|number)[] # A program's arguments.
---@field url? string # The page that a [browser](browser.md) opens, such as `"http://server:8080/"`.
---@field env? table<string, string|number> # Variables to add to a program's environment.
---@field files? string[] # More files and folders to copy into a program's folder, as paths from `treadlab.toml`.
---@field clock? Clock
---@field fps? integer # How often a program's display refreshes in a second. It needs virtual time. Default: 60.
---@field draw_every_tick? boolean # Has an Ebitengine game in virtual time run its Draw once after each Update, and not once for each refresh.

--- A typical link of some kind.
---@alias Preset "lan"|"wifi"|"fiber"|"cable"|"dsl"|"broadband"|"congested"|"5g"|"4g"|"3g"|"2g"|"satellite"

--- A peer's way to the internet. A setting holds in each direction. The path of a trace is from the script.
---@class Link
---@field preset? Preset # What the other settings change.
---@field up? LinkWay # For what the peer sends.
---@field down? LinkWay # For what it receives.
---@field delay? Duration # The time that each datagram takes, such as 30ms.
---@field jitter? Duration # The time by which the delay varies; that never reorders by itself.
---@field distribution? "uniform"|"normal"|"pareto" # The jitter's shape: uniform (the default), normal or pareto.
---@field loss? Share # The share of datagrams that is lost, such as 2%.
---@field burst? integer # The mean number of losses in a run, at the same overall share.
---@field duplicate? Share # The share that is delivered twice.
---@field reorder? Share # The share that is delivered after a later datagram.
---@field corrupt? Share # The share in which one bit is flipped.
---@field rate? Rate # The rate of payload that the bottleneck carries, such as 1Mbit.
---@field queue? integer|string # The size of the bottleneck's queue, as 25000 or 32KiB (default: 64KiB).
---@field mtu? integer # The number of bytes in the largest payload that passes.
---@field trace? string # A Mahimahi capacity trace file, in place of a rate.
---@field overhead? integer # The bytes of headers that each datagram adds at the bottleneck (default: 32 under a trace, else 0).

--- One direction of a link.
---@class LinkWay
---@field delay? Duration # The time that each datagram takes, such as 30ms.
---@field jitter? Duration # The time by which the delay varies; that never reorders by itself.
---@field distribution? "uniform"|"normal"|"pareto" # The jitter's shape: uniform (the default), normal or pareto.
---@field loss? Share # The share of datagrams that is lost, such as 2%.
---@field burst? integer # The mean number of losses in a run, at the same overall share.
---@field duplicate? Share # The share that is delivered twice.
---@field reorder? Share # The share that is delivered after a later datagram.
---@field corrupt? Share # The share in which one bit is flipped.
---@field rate? Rate # The rate of payload that the bottleneck carries, such as 1Mbit.
---@field queue? integer|string # The size of the bottleneck's queue, as 25000 or 32KiB (default: 64KiB).
---@field mtu? integer # The number of bytes in the largest payload that passes.
---@field trace? string # A Mahimahi capacity trace file, in place of a rate.
---@field overhead? integer # The bytes of headers that each datagram adds at the bottleneck (default: 32 under a trace, else 0).

--- A string with a unit: a duration such as "30ms", "5s" or "1m30s".
---@alias Duration string

--- A string with a unit: a share such as "2%" or "0.5%".
---@alias Share string

--- A string with a unit: a rate such as "256kbit" or "1Mbit".
---@alias Rate string

--- A window's size in pixels. Tanks need 640 x 480 at least.
---@alias Size [integer, integer]|{ w: integer, h: integer }

--- How a program's clock is wrong. It needs virtual time.
---@class Clock
---@field offset? string # Such as `"2h"` or `"-90s"`.
---@field drift? string # Such as `"100ppm"` or `"-1%"`.

--- How `record` begins, and where it saves.
---@class RecordOptions
---@field peer? Peer # The one to play first. Default: the first that has a screen.
---@field save? string # Saves the Lua as a module too: `lib/NAME.lua` beside the script, which must not exist yet.

--- What the lab checks every test for.
---@alias FindingKind "desync"|"panic"|"invariant"|"stale_view"|"mispredict"|"ghost"|"order"|"fog_leak"|"split_brain"|"hud"|"rule"|"screen"|"motion"|"timing"|"stuck"|"leak"|"hang"|"limit"|"stuck"|"bad_state"|"race"|"leak"

--- Something wrong that the lab saw without being asked.
---@class Finding
---@field kind FindingKind
---@field peer string # Its name.
---@field tick integer # For a desync, the first that differs.
---@field message string
---@field at number # When it was found, as `lab:now` has it.
---@field sections string[] # Of a desync or a stale view.
---@field fields FieldChange[] # Of a desync.

--- A field on which a witness and its host differ.
---@class FieldChange
---@field path string # Such as `tanks[0].armor`, which counts from 0.
---@field host any
---@field peer any

--- A figure's unit and bounds.
---@class MetricOptions
---@field unit? string
---@field noisy? boolean # Says that it differs between two runs of one seed, as CPU time does, so that `--baseline` takes only a large change for one.
---@field min? number
---@field max? number
---@field mean? Range # Bounds on its mean over all seeds. They apply only under `--seeds`, and fail the run.
---@field p95? Range # Likewise for its 95th percentile.

--- The least and the most that pass. Give one or both.
---@class Range
---@field min? number
---@field max? number

--- A tally's labels and bounds. The bounds apply only under `--seeds`, and fail the run.
---@class TallyOptions
---@field labels? (string|integer|boolean)[] # All that can occur, in the report's order. One that never occurs then counts as 0%, and any other is an error.
---@field shares? table<string, ShareRange> # Bounds on the shares of these labels. Write a number as a string: `["3"]`.
---@field share? ShareRange # Bounds on the share of each label that `shares` does not name. It needs `labels`.
---@field even? boolean|Share # Fails if the shares differ beyond chance. It needs `labels`. A share is how often a fair game may fail; true is `"5%"`.

--- The least and the most that pass. Give one or both.
---@class ShareRange
---@field min? Share
---@field max? Share

--- How a heatmap is drawn.
---@class HeatmapOptions
---@field map? boolean # With false the tank map is left out, for points that are not places.

--- The options of `lab:chaos`.
---@class ChaosOptions
---@field duration? Duration # Default: 1m. A hunt picks its own.
---@field faults? ("links"|"cuts"|"rebinds"|"kills"|"freezes"|"input"|"power"|"saves"|"clocks"|"stutters"|"streams"|"frames")[] # Only these. Default: all that apply, which for tanks adds stalls, deaths and clock drift.
---@field keys? string[] # What `"input"` may press. Default: the tank game's keys; for a program, the arrows, WASD and space.
---@field recovered? function # Must return true after the mending. Until then it may raise errors. Without it, programs must come back to the life that they had, or there is a finding `stuck`.
---@field rejoin? function # Is given a program's peer that has been started again in the recovery, to take it through its menu.
---@field spare? Peer[] # Peers to leave alone, such as a database.
---@field within? Duration # The time that the game has to recover. Default: 90s.

--- The settings of a match.
---@class Match
---@field mode? "standard"|"recruit"|"skirmish" # `recruit` has gentler bots, and `skirmish` a hill to fight for. Default: `standard`.
---@field seed? integer # Fixes the map and the match's own draws. The run's seed still drives the links and chaos. Default: the run's.
---@field seats? integer # Bots fill what peers leave. Default: 8.
---@field defenders? integer # How many of the bots, counted from the last seat, are Defenders.
---@field teams? integer # Seat n is in team n mod this. Default: 0, each for themselves.
---@field grace? Duration # How long bots, pillboxes and swarms leave a peer's tank alone. Default: 60s.
---@field respawn? boolean # With false, a death is final.
---@field limit? Duration # The match's length. Default: 15m.
---@field swarm? boolean # With false there are no swarms.
---@field pillboxes? boolean # With false there are no neutral pillboxes.
---@field map? "ring"|"flat" # `flat` is all grass.
---@field rules? table<string, number|string> # Changes to the rules table, by name. `--rule` holds over them.
---@field checkpoint? Duration # The time between checkpoints. Default: 1s.
---@field keep? Duration # How long a host keeps hashes for late reports. Default: 10s.

--- The options of `lab:solo`.
---@class SoloOptions
---@field id? integer # Seats go to peers in order of id, and the lowest wins a tied election. Default: 101, 102, and so on.
---@field pilot? "script"|"bot" # Who gives the seat's orders. Default: the script.
---@field seat? integer|false # A seat, or false for none. Default: any.
---@field team? "blue"|"orange"|"pink"|"yellow"|"green"|"red"|"indigo"|"white"|"striped blue"|"striped orange"|"striped pink"|"striped yellow"|"striped green"|"striped red"|"striped indigo"|"striped white" # Asks for a seat in that team. Team 0 is blue, and team 1 orange. In a solo game, one that the match lacks is an error.
---@field size? Size # Default: 1200 x 740 for tanks, and for a program its own window's.
---@field scale? number # Device pixels to a pixel. Default: 1.
---@field log_level? "debug"|"info"|"warn"|"error" # Default: info.
---@field tutorial? boolean # Starts with the tutorial, which has its own settings.

--- What to change of a tank.
---@class Staging
---@field x? number # An exact place: the middle of tile 40 is 40.5.
---@field y? number
---@field heading? number # In radians, from the east toward the south.
---@field armor? integer
---@field shells? integer
---@field fuel? integer
---@field material? integer

--- A kind of ground.
---@alias Terrain "grass"|"forest"|"road"|"water"|"bridge"|"rubble"|"depot"|"wall"

--- A thing to make.
---@class Spawn
---@field kind "recon"|"interceptor"|"strike"|"mine"|"pillbox"
---@field x number
---@field y number
---@field owner? Peer|integer # Default: nobody, so it is hostile to all.

--- Which datagrams to drop. For a relayed one, the peers are those of one hop.
---@class Drop
---@field from? Peer # Default: anyone.
---@field to? Peer # Default: anyone.
---@field message Message
---@field count? integer # Default: 1.

--- A message of the protocol.
---@alias Message "greet"|"answer"|"beacon"|"register"|"peers"|"hello"|"row"|"relay"|"join"|"refuse"|"accept"|"seal"|"ack"|"heartbeat"|"snapshot"|"report"|"pad_request"|"pad_grant"|"pad_wait"|"pad_take"|"leave"|"welcome"|"order"|"receipt"|"event"|"checkpoint"|"desync"|"world"|"members"|"step"|"dismiss"|"diverged"

--- A section of the world.
---@alias Section "settings"|"match"|"rng"|"terrain"|"tanks"|"wrecks"|"drones"|"shells"|"squads"|"pillboxes"|"mines"|"depots"|"pads"|"scores"|"knowledge"|"sightings"

--- The standings.
---@class Result
---@field over boolean
---@field winner? integer # Nil until the match is over, and for a draw. With teams, it is the best seat of the team that won.
---@field seats Standing[] # Seat 0 is the first.
---@field teams Team[] # The highest score is first. It is empty with no teams.

--- A seat's line in the roster.
---@class Standing
---@field seat integer
---@field name string
---@field pilot "person"|"bot"|"away"
---@field team integer # The lowest seat of its team.
---@field alive boolean
---@field score integer
---@field kills integer
---@field deaths integer

--- A team, and the totals of its seats.
---@class Team
---@field team integer # Its lowest seat.
---@field name string # Its colour, as the screen names it.
---@field score integer
---@field kills integer
---@field deaths integer

--- An event as it truly was. Places are in tiles.
---@class MatchEvent
---@field tick integer
---@field time number # The tick, in seconds.
---@field kind string # As in an `Event`. A death is `destroyed`, and a drop is `respawned`.
---@field by? integer # Who did it. Nil for a neutral pillbox, a swarm or staging.
---@field target? integer # To whom: the seat that was hit, died or dropped.
---@field x? number # Where it happened; for a shot, its aim.
---@field y? number
---@field by_x? number # Where the tank of `by` was then.
---@field by_y? number
---@field weapon? string # As in an `Event`.
---@field what? string # The thing, job or order, such as recon, depot or wall.
---@field amount? integer # The armor of a hit, a shell's flight in ticks, the number of a death, or how many were lost.
---@field spotted? boolean # Of a shot.
---@field text? string # What was said, why an order was refused, or a seat's name.

--- What `lab:capture` shows.
---@class Shot
---@field x? number # The tile in the middle. Default: the map's own middle.
---@field y? number
---@field zoom? number # At 1, the default, the picture's shorter side spans the map; at 8 it spans 16 tiles. A tile is a whole number of pixels.
---@field size? PictureSize # Default: 1024 x 1024.

--- A picture's size in pixels.
---@alias PictureSize [integer, integer]|{ w: integer, h: integer }

--- The options of `lab:client`.
---@class ClientOptions
---@field link? Preset|Link # Its way to the internet. Default: a perfect one.
---@field nat? "none"|"full-cone"|"restricted"|"port-restricted"|"symmetric" # Its router. Default: that of its LAN, or none.
---@field nat_timeout? Duration # How long its router keeps an idle mapping. Default: 30s.
---@field nat_refresh? "both"|"outbound" # Which traffic keeps a mapping open. Default: both directions.
---@field lan? string # Peers with the same name here share a router, and hear each other's broadcasts.

--- What a link has done.
---@class LinkStats
---@field up Carried # With what the peer sent.
---@field down Carried

--- What one direction of a link has done.
---@class Carried
---@field packets integer
---@field bytes integer
---@field duplicated integer
---@field reordered integer
---@field corrupted integer
---@field dropped Drops

--- Datagrams that never arrived, by cause. `filter` is `lab:drop`.
---@class Drops
---@field loss integer
---@field queue integer
---@field mtu integer
---@field nat integer
---@field partition integer
---@field filter integer
---@field no_listener integer
---@field socket integer

--- What `capture` shows.
---@class CaptureOptions
---@field hud? "full"|"clean"|"none" # For tanks: `clean` has no debug figures, and `none` is the world alone. Default: as the player has it.

--- What `expect_frame` compares, and how closely.
---@class FrameOptions
---@field hud? "full"|"clean"|"none" # For tanks: `clean` has no debug figures, and `none` is the world alone. Default: as the player has it.
---@field panel? string # Only this panel.
---@field region? Box # Only this part.
---@field mask? (string|Box)[] # Panels and boxes to leave out, of the text too.
---@field threshold? number # How far a colour may be off. Default: 0, exact.
---@field max_pixels? integer # How many pixels may differ. Default: 0.
---@field within? Duration # Lets this much time pass at most, until the frame matches. If it never does, the last frame counts. Default: no time passes.

--- A rectangle, in the frame's pixels.
---@alias Box [integer, integer, integer, integer]|{ x: integer, y: integer, w: integer, h: integer }

--- Where to look for a text, and how.
---@class TextOptions
---@field after? string # Another text, to take the first that comes after it.
---@field region? Box # Only this part of the frame.
---@field ocr? boolean # True has Tesseract read the pixels, even where the lab knows the text: for words in a picture, or in a font of the game's own.

--- What to read, and how.
---@class ReadingOptions
---@field region? Box # Only this part of the frame.
---@field ocr? boolean # True has Tesseract read the pixels, even where the lab knows the text: for words in a picture, or in a font of the game's own.

--- Where to look for a picture, and how closely.
---@class ImageOptions
---@field region? Box # Only this part of the frame.
---@field threshold? number # How far a colour may be off. Default: 0.1.
---@field max_pixels? integer # How many pixels may be further off. Default: 0.

--- A tank's cue, or what one audio player of a program has played without a pause.
---@class Sound
---@field start number # In seconds of the test.
---@field length number # In seconds, so far.
---@field volume number # At its start.
---@field hash? string # A program's: of its samples so far, before the volume.
---@field name? string # A tank's, as are the rest: the cue, such as gun, hit, warning or engine.
---@field tick? integer # That of the event or view that caused it.
---@field pan? number # At its start, from -1, the left, to 1.
---@field loop? boolean # Whether it plays until it is stopped.
---@field playing? boolean # Whether it has yet to end.

--- A change to a witness's world, or to any client's count of its deaths.
---@class Tamper
---@field section? Section
---@field id? integer # Which item of a list: by its `id` if it has one, and else by its place from 0, which for tanks is the seat. Default: the first.
---@field field? string # Its path within the item, as `lab:world` has it. Not needed if the item has only one.
---@field add? number # In the field's own unit; a flag or a kind goes round. Default: 1.
---@field death_count? integer # Given alone.

--- A peer's own tank.
---@class Tank
---@field x number # In tiles.
---@field y number
---@field tile_x integer
---@field tile_y integer
---@field heading number # In radians, from the east toward the south.
---@field speed number # In tiles a second.
---@field armor integer
---@field shells integer
---@field fuel integer
---@field material integer
---@field alive boolean
---@field deaths integer
---@field kills integer
---@field score integer

--- What a seat sees. Places are in tiles, times in ticks, and -1 is no seat.
---@class View
---@field tick integer
---@field seat integer
---@field tanks table<string, any>[] # Its own too, each with `seat`, `x`, `y`, `heading`, `turret`, `speed`, `armor`, `wreck` and `died_at`.
---@field wrecks table<string, any>[] # Those whose pilots are back in new tanks.
---@field drones table<string, any>[] # Each with `id`, `owner`, `kind`, `x`, `y` and `heading`; its own with `task`, `link` and `empty_at` too.
---@field shells table<string, any>[] # Each with `id`, `weapon`, `x`, `y`, `heading` and `ours`; its side's with `from`, `aim`, `spotted` and `lands_at` too.
---@field squads table<string, any>[] # Each with `owner`, `x`, `y`, `men` and `working`.
---@field pillboxes table<string, any>[] # As last seen, each with `id`, `x`, `y`, `owner` and `health`.
---@field depots table<string, any>[] # As last seen, each with `x`, `y`, `owner`, `taker` and `taken_at`.
---@field mines table<string, any>[] # Each with `x`, `y` and `owner`.
---@field pads table<string, any>[] # Each with `x` and `y`.
---@field roster table<string, any>[] # By seat, each with `name`, `pilot`, `alive`, `score`, `kills` and `deaths`.
---@field own table<string, any> # All of its own tank, such as `recons`, `interceptors`, `strikes`, `bubble`, `men`, `job` and `warning`.
---@field eyes table<string, any>[] # What its side sees with, each with `x`, `y`, `range` and `drone`.
---@field forest_sight number
---@field outcome table<string, any> # `over` and `winner`.
---@field skirmish? table<string, any> # In that mode only: the hill's `holder`, `contested`, `shields` (each with `seat` and `ends_at`) and `stocks` (each with `depot`, counted from 0, and `left`).

--- A square of the map.
---@class Tile
---@field terrain Terrain # As last seen.
---@field visible boolean

--- A line of the newswire.
---@class Event
---@field tick integer # At which it happened.
---@field kind string # One of fired, hit, destroyed, respawned, intercept, captured, refused, chat, lost, built, warning, swarm, seat and over.
---@field text string # As the panel has it.
---@field by? integer
---@field target? integer
---@field weapon? string # One of direct, indirect, strike, swarm, pillbox, mine, interceptor, battery and staged.
---@field what? string # The thing or job, such as recon, depot or wall.
---@field amount? integer # The armor of a hit, a shell's flight in ticks, the number of a death, or how many were lost.
---@field spotted? boolean # Of a shot.
---@field x? number
---@field y? number

--- An order, and what became of it.
---@class Order
---@field kind string # Such as move, fire, recon or wall.
---@field sent_tick integer # That of its newest snapshot then.
---@field applied_tick? integer # Nil until the host has answered.
---@field refused? string # Why, if it was.

--- A process's figures, as its HUD has them.
---@class Net
---@field rtt_ms integer # The round trip to the host; 0 on the host.
---@field sent integer # Datagrams.
---@field received integer
---@field dropped integer # Datagrams that it refused.
---@field dropped_by_cause table<string, integer>
---@field bytes_in integer # Of UDP payload.
---@field bytes_out integer
---@field by_message table<string, Flow> # By its name in the protocol.
---@field superseded integer # Snapshots that came late, or never whole.
---@field unsent integer # Datagrams that had no link to leave by.
---@field lead integer # How many ticks its tank is drawn ahead of the newest snapshot.
---@field in_flight integer # Orders that the host has yet to answer.
---@field checked integer # Prediction checks.
---@field mismatches integer # Those that failed.
---@field hashes_compared integer # Checkpoints held against the host's.
---@field relayed boolean # Whether it plays through another peer.

--- The counts of one message.
---@class Flow
---@field sent integer
---@field received integer
---@field bytes_in integer
---@field bytes_out integer

--- A part of the screen, in the frame's pixels.
---@class Panel
---@field x integer
---@field y integer
---@field w integer
---@field h integer
---@field text string # What is drawn there, a line at a time.

--- What a program has used. A figure that does not apply is nil.
---@class Usage
---@field fps? number # Frames for each second that it was up.
---@field cpu? number # Milliseconds of CPU time for each second that it was up. It is noisy.
---@field memory? number # The most megabytes that it had resident. It is noisy.
---@field goroutines? integer # The most that it had, with Go's patched runtime.
---@field threads? integer # The most that any other program had.

--- The whole state of a standard gamepad. Down and right are positive.
---@class Gamepad
---@field left_x? number # Default: 0.
---@field left_y? number # Default: 0.
---@field right_x? number # Default: 0.
---@field right_y? number # Default: 0.
---@field buttons? ("a"|"b"|"x"|"y"|"lb"|"rb"|"lt"|"rt"|"back"|"start"|"left_stick"|"right_stick"|"up"|"down"|"left"|"right"|"home")[] # Those that are down.
---@field id? integer # Which gamepad. Default: 0.
---@field connected? boolean # False unplugs it.

--- The options of `kill_at_write`.
---@class KillAtWriteOptions
---@field nth? integer # Which operation. Default: 1.
---@field in_save? boolean # Begins to count when it makes, empties, renames or removes a file.
---@field power? boolean # Cuts the power, in place of the kill.
---@field within? Duration # Calls it off after this time.

--- What `client:http` sends.
---@class Request
---@field url string # Such as `"http://server:8080/scores"`.
---@field method? string # Default: GET, or POST if there is a body.
---@field headers? table<string, string|number>
---@field body? string
---@field timeout? Duration # Default: 30s.

--- What `client:http` gives.
---@class Response
---@field status integer
---@field headers table<string, string> # By their names in lower case. One that comes twice has a line for each value.
---@field body string

--- The options of `client:connect`. Only a websocket has headers.
---@class ConnectOptions
---@field headers? table<string, string|number>
---@field timeout? Duration # Default: 30s.

--- The options of `connection:send`.
---@class SendOptions
---@field binary? boolean # Makes a websocket's message binary, and not text.

--- The global `lab`: one test's peers, network and clock.
---@class Lab
lab = {}

--- Adds a peer, and starts its process at once. A test may have 256 programs, or 32 tank peers.
---@param name string
---@param options? PeerOptions
---@return Peer result
function lab:peer(name, options) end

--- Runs this test under the given seed, in place of the run's. Call it first. A hunt runs such a test once, as it is written. Scripts from `--shrink` begin with it.
---@param seed integer|string # Give a very large seed as a string of digits.
function lab:fix_seed(seed) end

--- Lets time pass.
---@param duration Duration
function lab:wait(duration) end

--- Asks a function every 50 ms until it returns something true, and fails when the time has passed or a peer has crashed.
---@param fn function
---@param duration Duration
---@param what? string # What is waited for, for the failure's message.
---@return any result # What the function returned.
function lab:wait_until(fn, duration, what) end

--- The virtual time.
---@return number result # In seconds.
function lab:now() end

--- The run's seed.
---@return number result
function lab:seed() end

--- How far the game has got. With tanks it is the host's tick; while nobody hosts, the last that a host had; and before the match, 0.
---@return integer result
function lab:tick() end

--- Asks a function every 50 ms from now on, as time passes. If it returns false or raises an error, that is an `invariant` finding, and it is not asked again. It must not wait or give input.
---@param name string # What must hold, for the finding's message.
---@param fn function # Returning nil passes, so assertions alone are enough.
function lab:always(name, fn) end

--- Under `--debug`, stops at a Lua prompt that has the test's locals. Otherwise it does nothing.
function lab:pause() end

--- Under `--show`, lets you play the peers until you press F10, and prints the Lua that repeats it. See [Recording](debugging.md#recording).
---@param options? RecordOptions
function lab:record(options) end

--- Cuts the groups off from each other. Cuts add up. Tanks still reach their introducer.
---@param ... Peer[]|Peer # Two or more.
function lab:partition(...) end

--- Drops what some peers send to others, in that direction only.
---@param from Peer[]|Peer
---@param to Peer[]|Peer
function lab:cut(from, to) end

--- Mends every cut.
function lab:heal() end

--- Lets a kind of finding pass in this test. Any other fails the test at its end.
---@param kind FindingKind
---@param peer? Peer # Only those about this peer.
function lab:allow(kind, peer) end

--- The findings so far, allowed or not.
---@param kind? FindingKind # Default: any.
---@return Finding[] result
function lab:findings(kind) end

--- Adds a paragraph to the report.
---@param text string
function lab:note(text) end

--- Adds a figure to the report, and fails if it is out of its bounds. If `pcall` or a coroutine catches that, the test fails at its end. A later metric replaces one of the same name.
---@param name string
---@param value? number # It may be nil only with `mean` or `p95`, for a seed that has no such figure.
---@param options? MetricOptions
function lab:metric(name, value, options) end

--- Compares every checkpoint so far with a golden trace. If they differ the test goes on, and fails at its end.
---@param name string
function lab:expect_hashes(name) end

--- Counts an outcome. The report gives each label's share over all seeds, with its interval, and says whether the shares differ beyond chance.
---@param name string
---@param label? string|integer|boolean # Nil counts nothing, and only sets the options.
---@param options? TallyOptions # They need be given only once in a test.
function lab:tally(name, label, options) end

--- Adds a row to a table. The rows of all seeds go to `NAME.csv` in the report folder, after the test, the seed and the parameters.
---@param name string
---@param values table<string, string|number|boolean> # By column. One that a row lacks is empty.
function lab:row(name, values) end

--- Adds a point to a heatmap. The report draws the points of all seeds, beside the baseline's. For tanks they are in tiles, and drawn over the map.
---@param name string
---@param x number
---@param y number # It runs down the picture.
---@param options? HeatmapOptions
function lab:heatmap(name, x, y, options) end

--- The value that `--param` gives a name in this run, or else the default. Once a test has read other than a default, its goldens are skipped.
---@param name string
---@param default string|number|boolean # The value is read as this one's type.
---@return any result # A string, number or boolean, as the default is.
function lab:param(name, default) end

--- Sets a parameter for this test, in place of the run's value. Scripts from `--shrink` begin with it.
---@param name string
---@param value string # As `--param` takes it.
function lab:fix_param(name, value) end

--- Gives every peer seeded faults for a time. Then it mends them, restarts the dead, and requires that the game recovers; for tanks that is `lab:converge`. A `stale_view` on a tank that it has stalled is allowed. Any other finding ends it at once.
---@param options? ChaosOptions
function lab:chaos(options) end

--- Makes this test a run of a hunt, as `--hunt-run` does. Call it before the first peer. Shrunk scripts use it.
---@param run string # Such as `"wild:20s"`.
function lab:fix_hunt(run) end

--- Has a later `lab:chaos` run a function in place of its own faults and their mending. Scripts from `--shrink` use it.
---@param nth integer # Which of the test's calls.
---@param fn function # It is given the peers, by name.
function lab:fix_chaos(nth, fn) end

--- Changes the match's settings. Optional; it comes before any time passes.
---@param settings? Match
function lab:match(settings) end

--- Adds the one player of a game with no network. It is playing already, at tick 1.
---@param name string
---@param options? SoloOptions
---@return Peer result
function lab:solo(name, options) end

--- Runs the introducer, lobby and election until every peer so far is playing and the witnesses have the world. It fails after 30 s, saying where each is stuck. Until the first call, the lobby holds the match back.
function lab:start() end

--- Requires, within 90 s, that all running peers are under one host, have been alive again, have their orders answered and agree with the host's hashes. It mends nothing itself. `lab:chaos` ends with this.
function lab:converge() end

--- Changes a tank at the host's next tick. Staging travels as orders, so witnesses and replays agree; `lab:settle` waits for it. Staging that the world refuses, as on a dead tank, fails the test at its end.
---@param who Peer|integer
---@param tank Staging
function lab:stage(who, tank) end

--- Destroys a tank at the next tick, unless it is dead already.
---@param who Peer|integer
function lab:destroy(who) end

--- Changes a tile at the next tick. A seat learns of it when it sees the tile.
---@param x number
---@param y number
---@param terrain Terrain
function lab:set_tile(x, y, terrain) end

--- Makes a drone, mine or pillbox at the next tick.
---@param what Spawn
function lab:spawn(what) end

--- Drops the next datagrams that hold a message, with all else that is in them. If it meets none, the report has a note.
---@param what Drop
function lab:drop(what) end

--- Lets the time of that many ticks pass. There are 20 to a second.
---@param n integer
function lab:wait_ticks(n) end

--- Waits until the host has made that tick. An order that the host's own player gives then applies at the next.
---@param tick integer
function lab:at_tick(tick) end

--- Waits until all orders and staging so far are applied, and every peer in touch has seen the result. It does not wait for a peer that is frozen, or between hosts. It fails after 30 s.
function lab:settle() end

--- The peer that hosts. If two do, it is the one that more peers follow.
---@return Peer? result # Nil while nobody does.
function lab:host() end

--- The host's world as plain tables, by section. Lists count from 1, so `tanks[1]` is seat 0. Places are in tiles, angles in radians, times in ticks, and -1 is no seat. `terrain` lists the tiles row by row.
---@param ... Section # Only these, which is quicker. Default: all.
---@return table<string, any> result
function lab:world(...) end

--- The host's hashes now, each as 16 hex digits.
---@return string world
---@return table<string, string> sections # By name.
function lab:hash() end

--- The rules in force, by name. A duration is a string such as `"4s"`, ready for `lab:wait`.
---@return table<string, number|string> result
function lab:rules() end

--- The standings, as the host has them.
---@return Result result
function lab:result() end

--- Every event of the match so far, oldest first, with no fog. After a change of host it has those of the world that goes on. It fails once a match has had over 500,000.
---@param kind? "fired"|"hit"|"destroyed"|"respawned"|"intercept"|"captured"|"refused"|"chat"|"lost"|"built"|"warning"|"swarm"|"seat"|"over" # Only these.
---@return MatchEvent[] result
function lab:events(kind) end

--- Saves the whole battle, as the host has it, into the report as `NAME.png`. It has no fog and no HUD.
---@param name string
---@param options? Shot
function lab:capture(name, options) end

--- Adds a machine from which the script itself talks to programs. It is no peer, so chaos leaves it alone.
---@param name string
---@param options? ClientOptions
---@return Client result
function lab:client(name, options) end

--- Runs this test's programs on the wall clock, as ordinary builds. Call it before the first peer.
function lab:real_time() end

--- Has players come and go, and files a finding `leak` for a program that keeps more each time. It takes two minutes of virtual time, or hours if something grows, and then starts them again. A hunt does this by itself.
---@param players? Peer[] # Default: the clients that are up.
function lab:check_leaks(players) end

--- A player and its machine, from `lab:peer`.
---@class Peer
local peer = {}

--- The name that it was added with.
---@return string result
function peer:name() end

--- What its link has carried each way, and dropped by cause, in the whole test.
---@return LinkStats result
function peer:link_stats() end

--- The log of all its processes. Each line starts with the virtual time and the level.
---@return string result
function peer:log() end

--- Presses a key and lets it go. Like all input it takes the window's own path, and no time.
---@param key string # Such as `"1"`, `"w"`, `"["`, `"tab"`, `"enter"`, `"arrowright"` or `"f12"`. The buttons are `"left"` and `"right"`. A program has [every key](screens.md#input).
function peer:key(key) end

--- Holds a key or button down.
---@param key string # Such as `"1"`, `"w"`, `"["`, `"tab"`, `"enter"`, `"arrowright"` or `"f12"`. The buttons are `"left"` and `"right"`. A program has [every key](screens.md#input).
function peer:press(key) end

--- Lets a key or button go.
---@param key string # Such as `"1"`, `"w"`, `"["`, `"tab"`, `"enter"`, `"arrowright"` or `"f12"`. The buttons are `"left"` and `"right"`. A program has [every key](screens.md#input).
function peer:release(key) end

--- Holds a key or button down while time passes, and lets it go.
---@param key string # Such as `"1"`, `"w"`, `"["`, `"tab"`, `"enter"`, `"arrowright"` or `"f12"`. The buttons are `"left"` and `"right"`. A program has [every key](screens.md#input).
---@param duration Duration
function peer:hold(key, duration) end

--- Types text. A letter that has a key presses it. To chat in the tank game, give `:key("enter")` before and after.
---@param text string
function peer:type(text) end

--- Moves the cursor.
---@param x number # In the window's pixels, before its scale.
---@param y number
function peer:mouse(x, y) end

--- Moves the mouse by a distance. A game that has captured the pointer sees just that much motion.
---@param dx integer # In the window's pixels. Right and down are positive.
---@param dy integer
function peer:mouse_by(dx, dy) end

--- Presses its window's close button. The game may quit, ask first, or go on.
function peer:close_window() end

--- Moves the cursor and clicks.
---@param x number # In the window's pixels, before its scale.
---@param y number
---@param button? "left"|"right"|"middle" # Default: left. Tanks have no middle one.
function peer:click(x, y, button) end

--- Turns the wheel.
---@param steps integer # Positive is away from the player, which zooms in.
function peer:wheel(steps) end

--- Changes the window's size, for this process and those after it.
---@param w integer
---@param h integer
---@param scale? number # Default: as it is.
function peer:resize(w, h, scale) end

--- Saves a frame into the report as `NAME.png`.
---@param name string
---@param options? CaptureOptions
function peer:capture(name, options) end

--- Compares its frame of this moment with a golden. If they differ the test goes on, and fails at its end.
---@param name string
---@param options? FrameOptions
function peer:expect_frame(name, options) end

--- The colour at one point of its frame.
---@param x integer # In the frame's pixels.
---@param y integer
---@return integer r # From 0 to 255.
---@return integer g
---@return integer b
function peer:pixel(x, y) end

--- Where a [text](finding.md#text) is on its screen, ready for `click`: `me:click(me:find_text("quit"))`. It is an error if there is none.
---@param text string # A label, or whole words of a line. For tanks it is the whole label.
---@param options? string|TextOptions # A string is short for `after`.
---@return number x # Its middle, in the window's pixels.
---@return number y
function peer:find_text(text, options) end

--- Lets time pass until `find_text` would find a text.
---@param text string # A label, or whole words of a line. For tanks it is the whole label.
---@param duration Duration
---@param options? string|TextOptions # A string is short for `after`.
---@return number x # Its middle, in the window's pixels.
---@return number y
function peer:wait_text(text, duration, options) end

--- All the [text](finding.md#text) on its screen.
---@param options? ReadingOptions
---@return string result # A line for each label or row, from the top down.
function peer:screen_text(options) end

--- Where a small [picture](finding.md#pictures) is on its screen, ready for `click`. It is an error if there is none.
---@param file string # A PNG, as a path from the script. Its transparent pixels are left out.
---@param options? ImageOptions
---@return number x # Its middle, in the window's pixels.
---@return number y
function peer:find_image(file, options) end

--- Lets time pass until `find_image` would find a picture.
---@param file string # A PNG, as a path from the script. Its transparent pixels are left out.
---@param duration Duration
---@param options? ImageOptions
---@return number x # Its middle, in the window's pixels.
---@return number y
function peer:wait_image(file, duration, options) end

--- Lets time pass, and saves its screen meanwhile into the report as `NAME.gif`: ten frames a second, and 800 pixels wide or high at most.
---@param name string
---@param duration Duration # 30s at most.
function peer:film(name, duration) end

--- What it has played, in the order of the starts. A tank lists the cues of this process, the latest 5,000 at least. An Ebitengine game lists those of all its processes.
---@return Sound[] result
function peer:sounds() end

--- Replaces its link. `{}` is a perfect link.
---@param link Preset|Link
function peer:set_link(link) end

--- Gives it a new public address.
function peer:rebind() end

--- Ends its process as SIGKILL does.
function peer:kill() end

--- Starts a new process with the same identity, after killing any that runs.
function peer:restart() end

--- Ends its process politely. A tank gives its seat to a bot, and a program gets SIGTERM.
function peer:leave() end

--- Stops its process as SIGSTOP does, and returns at once. Input and up to 256 datagrams wait for it.
---@param duration Duration
function peer:freeze(duration) end

--- Moves the cursor to a place on the map. If need be it scrolls there, and back after the next order.
---@param x number # A whole number is the middle of that tile, and a fraction an exact point.
---@param y number
function peer:point_tile(x, y) end

--- Points as `point_tile` does, and clicks.
---@param x number # A whole number is the middle of that tile, and a fraction an exact point.
---@param y number
---@param button? "left"|"right" # Default: left.
function peer:click_tile(x, y, button) end

--- Makes it go on acknowledging events and stop applying them.
---@param stream "events"
function peer:stall(stream) end

--- Ends a stall, as a restart does too.
function peer:unstall() end

--- Makes a tank peer's clock run fast or slow from now on, through restarts too.
---@param ppm integer # In parts per million.
function peer:drift(ppm) end

--- Changes one field of a witness's world, at the tick that the host is at now.
---@param change Tamper
---@return integer? tick # That tick; nil for a death count.
function peer:tamper(change) end

--- Where it is. One that has lost its host is playing until it joins another.
---@return "lobby"|"joining"|"playing"|"over"|"down" result
function peer:phase() end

--- Its seat, from 0.
---@return integer? result # Nil while it has none.
function peer:seat() end

--- Whether it hosts a match.
---@return boolean result
function peer:is_host() end

--- Whether it runs the world beside the host.
---@return boolean result
function peer:is_witness() end

--- Whether it hosts, or has heard its host within 2.5 s. A frozen peer is not.
---@return boolean result
function peer:in_touch() end

--- Its tank as its screen shows it, prediction included.
---@return Tank result
function peer:tank() end

--- What its seat sees by its newest snapshot, a host's or witness's too.
---@return View result
function peer:view() end

--- As `view`, with everything where its screen draws it now.
---@return View result
function peer:drawn() end

--- What its seat knows of a tile.
---@param x number
---@param y number
---@return Tile result
function peer:tile(x, y) end

--- Its newswire, oldest first: the latest 5,000 lines at least.
---@param kind? "fired"|"hit"|"destroyed"|"respawned"|"intercept"|"captured"|"refused"|"chat"|"lost"|"built"|"warning"|"swarm"|"seat"|"over" # Only these.
---@return Event[] result
function peer:events(kind) end

--- The orders that this process has given, oldest first: the latest 5,000 at least.
---@return Order[] result
function peer:orders() end

--- Its figures since this process began.
---@return Net result
function peer:net() end

--- Each panel on its screen, by name.
---@return table<string, Panel> result
function peer:hud() end

--- All that a program has printed, on both streams and in all its processes, without terminal escapes. It fails past 64 MiB.
---@return string result
function peer:output() end

--- Lets time pass until a program prints a line that matches, and fails if the time passes, it exits, or a peer crashes first. Each call goes on after the last match.
---@param pattern string # A Lua pattern.
---@param duration Duration
---@return string? captures # The pattern's captures or, if it has none, the line.
function peer:wait_output(pattern, duration) end

--- The newest state line of a program's latest process. A whole number beyond 2^53, which Lua would round, comes as a string of its digits.
---@return table<string, any>? result # Nil until it prints one.
function peer:state() end

--- A program's public address, which its name resolves to.
---@return string result
function peer:ip() end

--- How a program's latest process ended. A signal gives 128 and its number.
---@return integer? result # Nil while it runs.
function peer:exit_code() end

--- Reads a value of a Go program in virtual time, and changes nothing. See [State with no edit](peek.md).
---@param path string # Such as `"game.world.enemies[0].health"` or `"len(main.players)"`.
---@return any result # A copy of the value.
function peer:peek(path) end

--- Under `--debug`, lets [Delve attach](peek.md#delve) to a Go program, which stands still until the script next lets time pass.
---@return string result # The command to run in another terminal.
function peer:delve() end

--- What a program has used so far, over all its processes. The report has the same figures for the whole test. See [Findings](findings.md#what-a-program-used).
---@return Usage result
function peer:usage() end

--- Counts the frames that a program has shown, through all its restarts.
---@return integer result
function peer:frames() end

--- Writes to a program's standard input. A line needs its `\n`.
---@param text string
function peer:write(text) end

--- Runs JavaScript in a [browser](browser.md)'s page, once that has loaded. Time passes until it has answered.
---@param js string # An expression, or statements of which the last gives the value. A promise is waited for.
---@param duration? Duration # How long that may take. Default: 1m.
---@return any? result # The value, as JSON would have it.
function peer:eval(js, duration) end

--- Touches the screen of an Ebitengine game.
---@param x number
---@param y number
---@param action? "tap"|"down"|"move"|"up" # Default: tap.
---@param finger? integer # Default: 0.
function peer:touch(x, y, action, finger) end

--- Plugs a gamepad into an Ebitengine game, and keeps it in this state until the next call. `{}` lets go of everything.
---@param state Gamepad
function peer:gamepad(state) end

--- Switches a program's machine off until `restart`. No connection is closed, and files may lose what was not synced. It needs virtual time.
function peer:power_cut() end

--- Kills a program just before one of its next file operations, and returns at once. It needs virtual time.
---@param options? KillAtWriteOptions
function peer:kill_at_write(options) end

--- Moves a program's wall clock, though not to before the test's date. Its monotonic clock goes on as it was. It needs virtual time.
---@param by string # Such as `"2h"` or `"-5s"`.
function peer:step_clock(by) end

--- Changes how fast a program's clocks run. It needs virtual time.
---@param drift string # Such as `"100ppm"` or `"-1%"`.
function peer:set_drift(drift) end

--- Restarts a program on a machine that has been up for that long, which is what its monotonic clock shows. It needs virtual time.
---@param uptime string # 32 bits of milliseconds wrap at `"1193h2m47.296s"`.
function peer:set_uptime(uptime) end

--- Changes how often a program's display refreshes in a second. It needs virtual time.
---@param fps integer
function peer:set_fps(fps) end

--- For a time, holds up a program's goroutines or threads now and then, at a lock, a channel or a system call. It needs virtual time.
---@param duration Duration
function peer:stutter(duration) end

--- For a time, has a program's reads get TCP data that is split and joined at any byte. It needs virtual time.
---@param duration Duration
function peer:split_tcp(duration) end

--- For a time, has a program's reads get no TCP data, so that its buffers fill. It goes on running and sending. It needs virtual time.
---@param duration Duration
function peer:stop_reading(duration) end

--- A machine of the script's own, from `lab:client`. See [The script as a client](client.md).
---@class Client
local client = {}

--- Makes a request, and lets time pass until the whole response has come. Any status is a result, and no redirect is followed.
---@param request Request
---@return Response result
function client:http(request) end

--- Opens a connection, and lets time pass until it is open.
---@param url string # Such as `"ws://server:8080/play"`, `"tcp://server:7000"` or `"udp://server:7000"`.
---@param options? ConnectOptions
---@return Connection result
function client:connect(url, options) end

--- Replaces its link. `{}` is a perfect link.
---@param link Preset|Link
function client:set_link(link) end

--- A websocket, a TCP connection or a UDP socket, from `client:connect`.
---@class Connection
local connection = {}

--- Sends a message, a datagram or more of a stream, and returns at once.
---@param data string
---@param options? SendOptions
function connection:send(data, options) end

--- Lets time pass until something has come. It fails if the time passes, the connection ends, or a peer crashes first.
---@param duration Duration
---@return string result # The next message or datagram. Over TCP, all the bytes that have come.
function connection:receive(duration) end

--- Closes it politely, and returns at once. What has been sent still goes.
function connection:close() end
