extends SceneTree
## Saves a picture of the terrain sample. Godot draws it, so it needs a window.
##
##     godot --path godot-project --script res://terrain/screenshot.gd -- ABSOLUTE_PNG_PATH

const SCENE := "res://terrain/terrain.tscn"
## Enough for the chunks to be shown and the panel to be laid out.
const FRAMES := 10


func _initialize() -> void:
	var problem := await _save(OS.get_cmdline_user_args())
	if not problem.is_empty():
		printerr("screenshot.gd: ", problem)
	quit(0 if problem.is_empty() else 1)


## Returns what went wrong, or an empty string.
func _save(args: PackedStringArray) -> String:
	if args.size() != 1 or not args[0].is_absolute_path() or args[0].get_extension() != "png":
		return "expected one argument after `--`: an absolute path that ends in .png"
	if DisplayServer.get_name() == "headless":
		return "nothing is drawn with --headless; with no display, use xvfb-run"
	if not ClassDB.class_exists(&"TerrainProvider3D"):
		return "the Geodesic addon is not loaded; `cargo xtask demo terrain` builds and installs it"
	if change_scene_to_file(SCENE) != OK:
		return "the scene did not load; see the errors above"
	for _frame in FRAMES:
		await RenderingServer.frame_post_draw
	var error := root.get_texture().get_image().save_png(args[0])
	return "" if error == OK else "cannot write %s: %s" % [args[0], error_string(error)]
