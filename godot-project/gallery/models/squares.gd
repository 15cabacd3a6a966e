@tool
extends "res://textures/painted_texture.gd"
## Four squares in greys, for a material's albedo colour to tint.


func _init() -> void:
	paint(Vector2i(2, 2), _color_at)


func _color_at(uv: Vector2) -> Color:
	return Color.WHITE if (uv.x < 0.5) == (uv.y < 0.5) else Color(0.62, 0.62, 0.68)
