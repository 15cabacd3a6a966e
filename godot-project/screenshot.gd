extends "res://still_script.gd"
## Saves a picture of a scene as Godot draws it, which needs a window.
##
##     godot --path godot-project --script res://screenshot.gd -- ABSOLUTE_PNG_PATH [SCENE]

## Enough for a terrain's chunks to be shown and the panels to be laid out.
const FRAMES := 10


## Returns what went wrong, or an empty string.
func _render(path: String) -> String:
	if DisplayServer.get_name() == "headless":
		return "nothing is drawn with --headless; with no display, use xvfb-run"
	if not ClassDB.class_exists(&"TerrainProvider3D"):
		return "the Geodesic addon is not loaded; `cargo xtask demo` builds and installs it"
	if change_scene_to_file(scene_path) != OK:
		return "the scene did not load; see the errors above"
	for _frame in FRAMES:
		await RenderingServer.frame_post_draw
	return _save(root.get_texture().get_image(), path)
