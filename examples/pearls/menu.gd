# Asks whether to host, or whom to join.
extends VBoxContainer

signal chosen(host) # empty to host

var address = LineEdit.new()

func _ready():
	rect_position = Vector2(160, 100)
	rect_min_size = Vector2(160, 0)
	address.placeholder_text = "address"
	add_button("Host", "host")
	add_child(address)
	add_button("Join", "join")

func add_button(text, method):
	var button = Button.new()
	button.text = text
	button.connect("pressed", self, method)
	add_child(button)

func host():
	emit_signal("chosen", "")

func join():
	if address.text:
		emit_signal("chosen", address.text)
