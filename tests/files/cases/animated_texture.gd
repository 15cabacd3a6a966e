extends "base.gd"


func _ready():
	var texture = AnimatedTexture.new()
	texture.frames = 3
	for frame in 3:
		var color = Color.WHITE if frame == 1 else Color.RED
		texture.set_frame_texture(frame, ImageTexture.create_from_image(picture(color)))
		texture.set_frame_duration(frame, 0.06)
	add_box(texture)
