# Pearls: a Godot 3 game for two, on ENet. Steer your fish with the arrows, and catch the sinking pearls.
#
#   godot3 --path pearls                # hosts
#   godot3 --path pearls --join=HOST
#   godot3 --path pearls --menu         # asks which
#
# The host sends both players' moves for each tick, and the guest runs the same rules on them.
# A guest that has missed some asks for the whole world. With --bug it goes on without them.
extends Node

const Rules = preload("res://rules.gd")
const Menu = preload("res://menu.gd")
const PORT = 4100
const REPEATS = 3 # how many packets carry each tick's moves
const PATIENCE = 90 # ticks of silence that end a connection
const STILL = [0, 0]

var host = "" # empty on the host itself
var bug = false
var net
var other = 0 # ENet's id for the other player, or 0
var silence = 0
var world
var guest_behind = true
var guest_move = STILL
var recent = [] # the moves of the host's last ticks

func _ready():
	for arg in OS.get_cmdline_args():
		if arg.begins_with("--join="):
			host = arg.trim_prefix("--join=")
		bug = bug or arg == "--bug"
	if "--menu" in OS.get_cmdline_args():
		set_physics_process(false)
		var menu = Menu.new()
		add_child(menu)
		host = yield(menu, "chosen")
		menu.queue_free()
		set_physics_process(true)
	if not host:
		world = Rules.new_world(OS.get_system_time_msecs())
	open()

# Starts afresh, with no connection.
func open():
	if net and net.get_connection_status() != net.CONNECTION_DISCONNECTED:
		net.close_connection()
	other = 0
	silence = 0
	guest_behind = true
	guest_move = STILL
	net = NetworkedMultiplayerENet.new()
	net.server_relay = false
	net.transfer_mode = net.TRANSFER_MODE_UNRELIABLE_ORDERED
	net.connect("peer_connected", self, "meet")
	net.connect("peer_disconnected", self, "part")
	if host:
		world = null
	var error = net.create_client(host, PORT) if host else net.create_server(PORT)
	print("cannot open a socket: error %d" % error if error else "waiting")

func meet(id):
	other = id
	silence = 0
	print("connected")

func part(id):
	if id == other:
		other = 0

func _physics_process(_delta):
	var move = [axis("ui_left", "ui_right"), axis("ui_up", "ui_down")]
	silence += 1
	receive()
	if silence > PATIENCE and (host or other):
		open()
	if host:
		send({"move": move, "behind": guest_behind})
	elif other:
		recent.append([move, guest_move])
		if recent.size() > REPEATS:
			recent.pop_front()
		step(recent.back())
		send({"world": world} if guest_behind else {"tick": world.tick, "moves": recent})
	$View.present(world if other else null)

func axis(less, more):
	return int(Input.is_action_pressed(more)) - int(Input.is_action_pressed(less))

func step(moves):
	Rules.step(world, moves)
	print("treadlab-state ", to_json(world))

func hear_guest(message):
	guest_move = message.move
	guest_behind = message.behind

func hear_host(message):
	if message.has("world"):
		world = message.world
		guest_behind = false
	elif world:
		var before = message.tick - message.moves.size()
		if bug:
			world.tick = int(max(world.tick, before))
		guest_behind = world.tick < before
		while not guest_behind and world.tick < message.tick:
			step(message.moves[world.tick - before])

# Godot's ENet has no checksum, so each packet ends with a hash of the rest.
func send(message):
	if other and net.get_connection_status() == net.CONNECTION_CONNECTED:
		var body = var2bytes(message)
		net.set_target_peer(other)
		net.put_packet(body + checksum(body))

func receive():
	if net.get_connection_status() != net.CONNECTION_DISCONNECTED:
		net.poll()
	while net.get_available_packet_count() > 0:
		var sender = net.get_packet_peer()
		var packet = net.get_packet()
		if sender != other or packet.size() <= 16 or checksum(packet.subarray(0, -17)) != packet.subarray(-16, -1):
			print("dropped a stray or damaged packet")
			continue
		silence = 0
		var message = bytes2var(packet.subarray(0, -17))
		if host:
			hear_host(message)
		else:
			hear_guest(message)

func checksum(bytes):
	var context = HashingContext.new()
	context.start(HashingContext.HASH_MD5)
	context.update(bytes)
	return context.finish()
