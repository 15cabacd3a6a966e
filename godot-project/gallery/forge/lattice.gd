@tool
extends "res://textures/painted_texture.gd"
## A round window with coloured panes, for a light's projector.

const TEXELS := 128
const PANES := 4.0
const COLORS: Array[Color] = [Color("ffffff"), Color("9fc4ff"), Color("d8e8ff"), Color("7fa0ff")]


func _init() -> void:
	paint(Vector2i(TEXELS, TEXELS), _color_at)


func _color_at(uv: Vector2) -> Color:
	var place := (uv - Vector2(0.5, 0.5)).rotated(PI / 4.0) * PANES
	var from_middle := (place.posmod(1.0) - Vector2(0.5, 0.5)).abs()
	var openness := smoothstep(0.36, 0.3, maxf(from_middle.x, from_middle.y))
	return COLORS[hash(Vector2i(place.floor())) % COLORS.size()] * openness
