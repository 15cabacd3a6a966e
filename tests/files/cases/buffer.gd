extends "base.gd"


func _ready():
	# A comment may mention set_instance_transform.
	add_multimesh(0.0)
	var texture = ImageTexture.new()
	texture.set_image(picture(Color.WHITE))
	add_box(texture).position.x = 9.0
