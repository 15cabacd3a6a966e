@tool
extends "res://textures/painted_texture.gd"
## Rows of cut stone in greys, for a material's albedo colour to tint.

const BLOCKS := Vector2i(4, 8)
## As shares of a block's width and height.
const JOINT := Vector2(0.032, 0.064)
const MORTAR := 0.72

var _grain := FastNoiseLite.new()


func _init() -> void:
	_grain.frequency = 24.0
	paint(Vector2i(256, 256), _color_at)


func _color_at(uv: Vector2) -> Color:
	var p := uv * Vector2(BLOCKS)
	p.x = fposmod(p.x + 0.5 * floorf(p.y), BLOCKS.x)
	var within := p.posmod(1.0)
	var tone := 0.84 + 0.12 * (hash(Vector2i(p)) % 100) / 100.0
	if within.x < JOINT.x or within.y < JOINT.y:
		tone = MORTAR
	tone += 0.05 * _grain.get_noise_2dv(uv)
	return Color(tone, tone, tone)
