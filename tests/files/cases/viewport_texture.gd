extends "base.gd"


func _ready():
	var viewport = SubViewport.new()
	var rect = ColorRect.new()
	rect.size = viewport.size
	viewport.add_child(rect)
	add_child(viewport)
	add_box(viewport.get_texture())
	rect.color = Color.RED
	create_tween().tween_property(rect, "color", Color.WHITE, 0.05)
