extends SceneTree
## A script that saves one picture to the path given after `--`, and quits.

## What to open. A second argument replaces it.
var scene_path: String = ProjectSettings.get_setting("application/run/main_scene")


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	var problem := "expected an absolute path that ends in .png after `--`, then perhaps a scene"
	if args.size() == 2:
		scene_path = args[1]
	if args.size() in [1, 2] and args[0].is_absolute_path() and args[0].get_extension() == "png":
		problem = await call(&"_render", args[0])
	if not problem.is_empty():
		printerr((get_script() as Script).resource_path.get_file(), ": ", problem)
	quit(0 if problem.is_empty() else 1)


## Returns what went wrong, or an empty string, as each script's own `_render(path)` must.
func _save(image: Image, path: String) -> String:
	var error := image.save_png(path)
	return "" if error == OK else "cannot write %s: %s" % [path, error_string(error)]
