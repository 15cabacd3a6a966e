@tool
extends "res://textures/painted_texture.gd"
## A panorama that deepens quickly above a pale horizon, to suit a long lens, with thin clouds.

const CLOUD := Color("fbf6ee")

var _air := Gradient.new()
var _clouds := FastNoiseLite.new()


func _init() -> void:
	_air.offsets = [0.0, 0.04, 0.11, 0.25, 1.0]
	_air.colors = [
		Color("c6e0f2"),
		Color("9ccaf0"),
		Color("74aee4"),
		Color("4385d0"),
		Color("24539f"),
	]
	_clouds.seed = 2
	_clouds.frequency = 0.5
	paint(Vector2i(768, 768), _color_at)


func _color_at(uv: Vector2) -> Color:
	var height := cos(uv.y * PI)
	if height < 0.0:
		return _air.get_color(0)
	# Clouds lie on a plane overhead, which crowds them towards the horizon and leaves no seam.
	var overhead := Vector2.from_angle(uv.x * TAU) * sin(uv.y * PI) / (height + 0.1)
	var cover := smoothstep(0.12, 0.6, _clouds.get_noise_2dv(overhead))
	return _air.sample(height).lerp(CLOUD, 0.8 * cover * smoothstep(0.02, 0.08, height))
