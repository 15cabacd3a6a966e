extends "base.gd"


func _ready():
	var viewport = SubViewport.new()
	var sheet = ColorRect.new()
	sheet.size = viewport.size
	viewport.add_child(sheet)
	add_child(viewport)
	add_box(viewport.get_texture())
	sheet.color = Color.RED
	create_tween().tween_property(sheet, "color", Color.WHITE, 0.05)
