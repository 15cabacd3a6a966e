extends Node
## An autoload that keeps the time, and in frame 5 does what $SCENARIO names.

var time = 0.0
var random_offset = randf()


func _process(delta):
	time += delta
	if Engine.get_process_frames() != 5:
		return
	match OS.get_environment("SCENARIO"):
		"quit":
			get_tree().quit()
		"free":
			for camera in get_tree().current_scene.find_children("*", "Camera3D", true, false):
				camera.queue_free()
		"change":
			get_tree().create_timer(0.0).timeout.connect(get_tree().reload_current_scene)
		"ticks":
			Engine.physics_ticks_per_second = 50
		"transparent":
			get_viewport().transparent_bg = true
		"kill":
			OS.kill(OS.get_process_id())
