extends RefCounted
## Plays a scene from its start, a step a frame, and writes the frames that are wanted.
##
## Whatever the game could notice is done in every step, rendered or not. That is what makes a
## frame the same however the range is split.

## With what went wrong, or nothing.
signal ended(problem: String)
signal deferred

const Options := preload("options.gd")
const Progress := preload("progress.gd")
const Rig := preload("rig.gd")
const Roll := preload("roll.gd")
const NoiseWatch := preload("noise_watch.gd")

## Frame 0 is the time 0, but scripts must have had a `_process`. A delta of 0 would divide badly.
const FIRST_TIME_SCALE := 1e-6
## How long a chain of deferred calls, such as a tween's that dirties a CSG shape, is followed.
const DEFERRED_ROUNDS := 8

var _tree: SceneTree
var _options: Options
var _folder := GeodesicFrameFolder.new()
var _rig: Rig
var _terrains: Roll
var _noise := NoiseWatch.new()
var _progress: Progress
## The frames still to write, last first.
var _wanted := PackedInt32Array()
var _frame := 0
var _is_in_step := false
var _game_time_scale := 1.0


func _init(tree: SceneTree, options: Options) -> void:
	_tree = tree
	_options = options
	_rig = Rig.new(tree, options.camera)
	_terrains = Roll.new(tree, &"TerrainProvider3D")


## Before the autoloads are made. The process may start again in here.
func prepare() -> void:
	GeodesicRenderProcess.rest_live_films()
	var problem := _rig.set_properties(_options.properties)
	if problem.is_empty():
		problem = GeodesicRenderProcess.fix_time_step(_options.fps)
	if problem.is_empty():
		problem = _open_folder()
	if problem or _wanted.is_empty():
		_end(problem)
		return
	seed(_options.random_seed)
	# With a display, Godot would draw every step for nobody.
	RenderingServer.render_loop_enabled = false
	Engine.physics_ticks_per_second = _options.physics_fps
	# Even at a fixed rate, Godot would otherwise bend each delta toward the physics ticks.
	Engine.physics_jitter_fix = 0.0
	# The film sees nodes where the last tick left them, and a camera that follows one must agree.
	_tree.physics_interpolation = false
	for kind: String in ["map", "region"]:
		ProjectSettings.set_setting("navigation/world/%s_use_async_iterations" % kind, false)


## Before the root enters the tree, so that autoloads find the scene as they do in the game.
func open_scene() -> void:
	var path := _options.scene
	var packed := load(path) as PackedScene if ResourceLoader.exists(path) else null
	var scene := packed.instantiate() if packed else null
	if scene == null:
		var hint := "; a project that the editor has never opened needs `godot --import` first"
		var exists := ResourceLoader.exists(path)
		_end("%s %s" % [path, "cannot be loaded as a scene" + hint if exists else "does not exist"])
		return
	_tree.root.add_child(scene)
	_tree.current_scene = scene
	_tree.root.ready.connect(_hold_time, CONNECT_ONE_SHOT)


## At the start of each of the engine's frames, after its physics.
func step() -> void:
	if _is_in_step:
		_end("frame %d was broken off by the error above" % _frame)
		return
	_is_in_step = true
	if _frame == 0:
		_release_time()
	await _end_of_frame()
	_finish_terrain()
	_rig.follow()
	var problem := ""
	if _frame == _wanted[-1]:
		problem = await _write_frame()
		if problem.is_empty():
			_wanted.remove_at(_wanted.size() - 1)
	if problem or _wanted.is_empty():
		_end(problem)
		return
	_progress.played(_frame, _wanted[-1])
	_frame += 1
	_seed_step()
	_is_in_step = false


## The engine is stopping with frames still to do.
func abandon() -> void:
	_end("the game quit before frame %d" % _wanted[-1])


func _end(problem: String) -> void:
	_folder.sweep()
	if _progress != null:
		_progress.close(problem.is_empty())
	ended.emit(problem)


func _open_folder() -> String:
	var path := ProjectSettings.globalize_path(_options.output)
	if path.is_relative_path():
		# Godot has left the folder that it was started in, and only the shell remembers which.
		if not OS.get_environment("PWD").is_absolute_path():
			return "--output must be an absolute path here, since $PWD is not set"
		path = OS.get_environment("PWD").path_join(path)
	var problem := _folder.open(path, _options.makes_folder)
	if problem:
		return problem + ("; make it, or pass --mkdir" if problem.ends_with("not exist") else "")
	for frame in _options.frames:
		if not _is_finished(frame):
			_wanted.append(frame)
	_wanted.reverse()
	_progress = Progress.new(_options.frames.size(), _wanted.size(), path)
	return ""


func _is_finished(frame: int) -> bool:
	return not _options.overwrites and _folder.has(_options.file_name(frame))


func _hold_time() -> void:
	_finish_terrain()
	_seed_step()
	_game_time_scale = Engine.time_scale
	Engine.time_scale *= FIRST_TIME_SCALE
	PhysicsServer3D.set_active(false)
	PhysicsServer2D.set_active(false)


func _release_time() -> void:
	if Engine.time_scale == _game_time_scale * FIRST_TIME_SCALE:
		Engine.time_scale = _game_time_scale
	PhysicsServer3D.set_active(true)
	PhysicsServer2D.set_active(true)


## Each step has its own seed, so a script's `randomize()` spoils only the step that it is in.
func _seed_step() -> void:
	seed(rand_from_seed(_options.random_seed)[0] << 24 ^ _frame)


## Timers come after every `_process`, and a call deferred from there comes after the tweens, which
## is when Godot would draw.
func _end_of_frame() -> void:
	await _tree.create_timer(0.0, true, false, true).timeout
	for _round in DEFERRED_ROUNDS:
		deferred.emit.call_deferred()
		await deferred


## Otherwise the step in which a terrain arrives would depend on the machine's speed.
func _finish_terrain() -> void:
	for terrain: Variant in _terrains.nodes():
		if is_instance_valid(terrain):
			(terrain as TerrainProvider3D).update_chunks()


func _write_frame() -> String:
	var name := _options.file_name(_frame)
	# Another worker may have been given the same frame.
	if _is_finished(_frame):
		_progress.skipped()
		return ""
	var problem: String = await _noise.settle(_tree.root)
	if problem.is_empty():
		problem = _rig.shoot((_write_exr if _options.format == "exr" else _write_png).bind(name))
	if problem:
		return "frame %d: %s" % [_frame, problem]
	_progress.wrote(name)
	return ""


func _write_png(film: FilmCamera3D, name: String) -> String:
	if "view" not in _options.properties:
		film.view = FilmCamera3D.VIEW_BEAUTY
	var is_beauty := film.view == FilmCamera3D.VIEW_BEAUTY
	var light := film.render_now()
	if light == null or not is_instance_valid(film):
		return Rig.NO_PICTURE
	return _folder.write_png(
		name, film.develop(light) if is_beauty else FilmCamera3D.to_srgb(light)
	)


func _write_exr(film: FilmCamera3D, name: String) -> String:
	var layers := {}
	for layer in Options.LAYERS:
		if layer in _options.layers:
			film.view = ClassDB.class_get_integer_constant(
				&"FilmCamera3D", "VIEW_" + layer.to_upper()
			)
			var image := film.render_now()
			if image == null or not is_instance_valid(film):
				return Rig.NO_PICTURE
			layers[image] = Options.LAYERS[layer].split(" ")
	var paths := PackedStringArray()
	if "instance" in _options.layers:
		paths = FrameSnapshotBus.get_world_snapshot(film.get_world_3d()).get_instance_paths()
	return _folder.write_exr(name, layers, paths, film.thread_count)
