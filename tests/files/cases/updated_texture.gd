extends "base.gd"


func _ready():
	var texture = ImageTexture.create_from_image(picture(Color.RED))
	texture.update(picture(Color.WHITE))
	add_box(texture)
