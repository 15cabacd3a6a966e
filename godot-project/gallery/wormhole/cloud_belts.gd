@tool
extends "res://textures/painted_texture.gd"
## The belts of a gas giant.

const ZONE := Color("f7e6c0")
const BELT := Color("b5703f")

var _weather := FastNoiseLite.new()


func _init() -> void:
	_weather.frequency = 1.0
	paint(Vector2i(128, 128), _color_at)


func _color_at(uv: Vector2) -> Color:
	var around := Vector2.from_angle(uv.x * TAU) * 0.3
	var depth := _weather.get_noise_3d(around.x, around.y, 9.0 * uv.y)
	return ZONE.lerp(BELT, smoothstep(-0.3, 0.35, depth))
