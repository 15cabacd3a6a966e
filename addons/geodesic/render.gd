extends SceneTree
## Renders a scene's frames to PNG or EXR files, at a fixed time step.
##
##     godot --headless --path GAME --script res://addons/geodesic/render.gd -- --help

const GeodesicOptions := preload("render/options.gd")

const FAILED := 1
const USAGE_ERROR := 2

## It names the addon's classes, so it can be loaded only after them.
var _job: RefCounted
var _status := FAILED


# This comes before the autoloads are made, and so before any of the game's code.
func _init() -> void:
	var options := GeodesicOptions.new()
	var problem := options.parse(OS.get_cmdline_user_args())
	if options.wants_help:
		print(GeodesicOptions.USAGE)
		_end("", OK)
	elif not problem.is_empty():
		_end(problem + ". See --help", USAGE_ERROR)
	elif not ClassDB.class_exists(&"GeodesicRenderProcess"):
		var advice := "its library belongs in %s, and a fresh checkout needs `godot --import` once"
		_end("the addon is not loaded: " + advice % _addon_path("bin"), FAILED)
	else:
		_job = (load(_addon_path("render/job.gd")) as GDScript).new(self, options)
		_job.connect(&"ended", func(why: String) -> void: _end(why, FAILED if why else OK))
		_job.connect(&"restarting", _quit_to_restart)
		_job.call(&"prepare")


func _initialize() -> void:
	if _job != null:
		_job.call(&"open_scene")


func _process(_delta: float) -> bool:
	if _job != null:
		_job.call(&"step")
	return _job == null


func _finalize() -> void:
	if _job != null:
		_job.call(&"abandon")
	# The game may have set a status of its own since.
	quit(_status)


func _end(problem: String, status: int) -> void:
	if not problem.is_empty():
		printerr("render.gd: ", problem, ".")
	_status = status
	_job = null


## None of the game's code may run in this process.
func _quit_to_restart() -> void:
	for setting in ProjectSettings.get_property_list():
		if (setting.name as String).begins_with("autoload/"):
			ProjectSettings.set_setting(setting.name, null)
	_end("", FAILED)


func _addon_path(path: String) -> String:
	return (get_script() as Script).resource_path.get_base_dir().path_join(path)
