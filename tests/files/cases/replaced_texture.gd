extends "base.gd"

var _texture = ImageTexture.new()


func _ready():
	add_box(_texture)


func _process(_delta):
	_texture.set_image(picture(Color.WHITE if Engine.get_process_frames() else Color.RED))
