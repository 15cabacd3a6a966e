@tool
extends "res://textures/painted_texture.gd"
## One tapped hole of an optical table.

const STEEL := Color("252b36")
const CHAMFER := Color("3a4352")
const HOLE := Color("07080b")


func _init() -> void:
	paint(Vector2i(64, 64), _color_at)
	var picture := get_image()
	picture.generate_mipmaps()
	set_image(picture)


func _color_at(uv: Vector2) -> Color:
	var r := uv.distance_to(Vector2(0.5, 0.5))
	return STEEL.lerp(CHAMFER, smoothstep(0.12, 0.1, r)).lerp(HOLE, smoothstep(0.09, 0.07, r))
