extends "base.gd"


## The box comes into view only if Godot seems to draw, and to see the enabler.
func _ready():
	var box = add_box()
	box.position.x = 9.0
	var mover = Node3D.new()
	mover.add_child(VisibleOnScreenEnabler3D.new())
	add_child(mover)
	var unseen = VisibleOnScreenNotifier3D.new()
	unseen.position.z = 9.0
	unseen.screen_entered.connect(box.hide)
	add_child(unseen)
	await RenderingServer.frame_post_draw
	mover.create_tween().tween_property(box, "position:x", 0.0, 0.01)
