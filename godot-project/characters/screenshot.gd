extends "res://still_script.gd"
## Saves a picture of the characters sample. Godot draws it, so it needs a window.
##
##     godot --path godot-project --script res://characters/screenshot.gd -- ABSOLUTE_PNG_PATH

## By then the lift is half way up, and the player is on the stairs.
const TICKS := 150
const WALKING_TICKS := 36
const START := Vector3(-5.0, 0.0, 1.2)
const VIEWPOINT := Vector3(-2.5, 7.8, 13.5)
const SUBJECT := Vector3(-1.6, 2.6, -3.0)


func _init() -> void:
	scene_path = "res://characters/characters.tscn"


## Returns what went wrong, or an empty string.
func _render(path: String) -> String:
	if DisplayServer.get_name() == "headless":
		return "nothing is drawn with --headless; with no display, use xvfb-run"
	if not ClassDB.class_exists(&"KinematicCharacterController3D"):
		return "the Geodesic addon is not loaded; `cargo xtask demo characters` builds it"
	if change_scene_to_file(scene_path) != OK:
		return "the scene did not load; see the errors above"
	# Without a GPU, drawing each of those ticks would take most of a minute.
	RenderingServer.render_loop_enabled = false
	await physics_frame
	await physics_frame
	current_scene.get_node("Player").position = START
	current_scene.get_node("Beacon").is_lit = true
	for tick in TICKS:
		if tick == TICKS - WALKING_TICKS:
			Input.action_press(&"move_forward")
		await physics_frame
	var camera := root.get_camera_3d()
	camera.set_process(false)
	camera.look_at_from_position(VIEWPOINT, SUBJECT)
	current_scene.get_node("Hills").update_chunks()
	RenderingServer.render_loop_enabled = true
	for _frame in 3:
		await RenderingServer.frame_post_draw
	return _save(root.get_texture().get_image(), path)
