# Draws a world. Everything that moves follows its tick.
extends Node2D

const FISH = [Color("ff9142"), Color("ff6fae")]
const SHALLOW = Color("2aa6c4")
const DEEP = Color("0a294d")

var world
var playing = false # not in the menu
var font

func _ready():
	var label = Label.new()
	font = label.get_font("font")
	label.free()

func present(newest):
	world = newest
	playing = true
	update()

func _draw():
	var time = world.tick / 30.0 if world else 0.0
	draw_sea(time)
	if not world:
		if playing:
			draw_string(font, Vector2(152, 150), "Waiting for the other player")
		return
	for pearl in world.pearls:
		var at = Vector2(pearl.x, pearl.y)
		draw_circle(at, 9, Color(1, 1, 1, 0.15))
		draw_circle(at, 5, Color("e9e2f5"))
		draw_circle(at - Vector2(1.5, 1.5), 2, Color.white)
	for i in 2:
		var fish = world.fish[i]
		draw_fish(Vector2(fish.x, fish.y), Vector2(fish.facing, 1), FISH[i], time + i)
		draw_fish(Vector2(28 + 390 * i, 18), Vector2(0.6, 0.6), FISH[i], 0)
		draw_string(font, Vector2(46 + 390 * i, 23), str(fish.score))

func draw_sea(time):
	draw_polygon([Vector2(0, 0), Vector2(480, 0), Vector2(480, 320), Vector2(0, 320)], [SHALLOW, SHALLOW, DEEP, DEEP])
	for i in 11:
		var weed = []
		for joint in 5 + i * 7 % 4:
			weed.append(Vector2(18 + 44 * i + sin(2 * time + i + 0.8 * joint) * 1.5 * joint, 310 - 12 * joint))
		draw_polyline(weed, Color("1f8a70") if i % 2 else Color("17695f"), 5)
	var sand = [Vector2(480, 320), Vector2(0, 320)]
	for x in range(0, 481, 20):
		sand.append(Vector2(x, 300 + 5 * sin(x / 45.0)))
	draw_colored_polygon(sand, Color("c9ad7a"))

func draw_fish(at, stretch, colour, time):
	var wag = 3 * sin(9 * time)
	draw_set_transform(at, 0, stretch)
	draw_colored_polygon([Vector2(-12, 0), Vector2(-28, wag - 10), Vector2(-28, wag + 10)], colour.darkened(0.2))
	draw_colored_polygon([Vector2(-8, -8), Vector2(-6, -18), Vector2(8, -9)], colour.darkened(0.2))
	draw_set_transform(at, 0, stretch * Vector2(1.5, 1))
	draw_circle(Vector2.ZERO, 12, colour)
	draw_set_transform(at, 0, stretch)
	draw_circle(Vector2(9, -3), 3.5, Color.white)
	draw_circle(Vector2(10, -3), 1.8, DEEP)
	draw_set_transform(Vector2.ZERO, 0, Vector2.ONE)
