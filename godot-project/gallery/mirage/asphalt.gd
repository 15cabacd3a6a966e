@tool
extends "res://textures/painted_texture.gd"
## The road from verge to verge, and one dash of its centre line long.

const TAR := Color("4a4749")
const WORN := Color("383639")
const GRAVEL := Color("b9946a")
const EDGE_LINE := Color("e4dfd2")
const CENTRE_LINE := Color("f0b429")

var _grain := FastNoiseLite.new()


func _init() -> void:
	_grain.frequency = 1.0
	paint(Vector2i(512, 128), _color_at)


func _color_at(uv: Vector2) -> Color:
	var across := absf(uv.x - 0.5) * 2.0
	# Round a circle, so that the grain has no seam along the road.
	var along := Vector2.from_angle(uv.y * TAU) * 2.0
	var grain := _grain.get_noise_3d(uv.x * 40.0, along.x, along.y)
	var color := TAR.lerp(WORN, 0.5 + 0.5 * cos((across - 0.2) * TAU / 0.34))
	if absf(across - 0.74) < 0.013:
		color = EDGE_LINE
	elif across < 0.015 and uv.y < 0.45:
		color = CENTRE_LINE
	color = color.lerp(GRAVEL, smoothstep(0.82, 0.88, across + 0.08 * grain))
	return color * (1.0 + 0.14 * grain)
