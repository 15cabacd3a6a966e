extends SceneTree
## Saves the manual's picture of each field model: the children of `Models` in models.tscn.
##
##     godot --headless --path godot-project --script res://gallery/models/pictures.gd -- FOLDER

const SCENE := "res://gallery/models/models.tscn"
const QUALITY := 0.88


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	var problem := "expected one argument after `--`: the absolute path of a folder"
	if args.size() == 1 and args[0].is_absolute_path():
		problem = await _save_all(args[0])
	if not problem.is_empty():
		printerr("pictures.gd: ", problem)
	quit(0 if problem.is_empty() else 1)


## Returns what went wrong, or an empty string.
func _save_all(folder: String) -> String:
	change_scene_to_file(SCENE)
	await process_frame
	await process_frame
	DirAccess.make_dir_recursive_absolute(folder)
	var camera: FilmCamera3D = current_scene.get_node("Camera")
	for model: Node3D in current_scene.get_node("Models").get_children():
		model.show()
		var picture: Image = FilmCamera3D.to_srgb(camera.render_now())
		model.hide()
		var path := folder.path_join(model.name.to_snake_case().replace("_", "-") + ".jpg")
		var error := picture.save_jpg(path, QUALITY)
		if error != OK:
			return "cannot write %s: %s" % [path, error_string(error)]
		print(path)
	return ""
