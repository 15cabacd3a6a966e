@tool
extends "res://textures/painted_texture.gd"
## A panorama that runs from gold at the horizon to deep blue overhead, with sunlit clouds.

const GROUND := Color("6b5a58")
const LOW_CLOUD := Color("ffd9a0")
const HIGH_CLOUD := Color("f7a88f")
const CLOUD_CORE := Color("9c7394")

var _air := Gradient.new()
var _clouds := FastNoiseLite.new()


func _init() -> void:
	_air.offsets = [0.0, 0.12, 0.24, 0.4, 0.62, 1.0]
	_air.colors = [
		Color("ffd391"),
		Color("fbb07a"),
		Color("c4949c"),
		Color("5579ad"),
		Color("27498a"),
		Color("142659"),
	]
	_clouds.seed = 4
	_clouds.frequency = 0.7
	paint(Vector2i(1024, 512), _color_at)


func _color_at(uv: Vector2) -> Color:
	var height := cos(uv.y * PI)
	if height < 0.0:
		return GROUND
	# Clouds lie on a plane overhead, which crowds them towards the horizon and leaves no seam.
	var overhead := Vector2.from_angle(uv.x * TAU) * sin(uv.y * PI) / (height + 0.15)
	var density := _clouds.get_noise_2d(overhead.x * 1.5, overhead.y * 0.7)
	var cloud := LOW_CLOUD.lerp(HIGH_CLOUD, smoothstep(0.1, 0.55, height))
	cloud = cloud.lerp(CLOUD_CORE, smoothstep(0.22, 0.6, density))
	return _air.sample(height).lerp(cloud, 0.9 * smoothstep(0.04, 0.34, density))
