# The rules, in whole numbers, so that the same moves give the same world on both machines.
const WIDTH = 480
const SURFACE = 44
const FLOOR = 284
const SPEED = 5
const REACH = 20

static func new_world(match_id):
	var world = {"round": match_id, "tick": 0, "dice": 7, "pearls": [], "fish": [
		{"x": 120, "y": 160, "facing": 1, "score": 0},
		{"x": 360, "y": 160, "facing": -1, "score": 0},
	]}
	for i in 8:
		world.pearls.append({"x": roll_x(world), "y": SURFACE + 30 * i})
	return world

static func roll_x(world):
	world.dice = world.dice * 48271 % 2147483647
	return 20 + world.dice % (WIDTH - 40)

# A move is [x, y], each -1, 0 or 1. There is one for each fish.
static func step(world, moves):
	world.tick += 1
	for i in 2:
		var fish = world.fish[i]
		fish.x = int(clamp(fish.x + SPEED * moves[i][0], 20, WIDTH - 20))
		fish.y = int(clamp(fish.y + SPEED * moves[i][1], SURFACE, FLOOR))
		if moves[i][0] != 0:
			fish.facing = moves[i][0]
	for pearl in world.pearls:
		pearl.y += 1
		var gone = pearl.y > FLOOR
		for fish in world.fish:
			if abs(fish.x - pearl.x) < REACH and abs(fish.y - pearl.y) < REACH:
				fish.score += 1
				gone = true
		if gone:
			pearl.x = roll_x(world)
			pearl.y = SURFACE - REACH
