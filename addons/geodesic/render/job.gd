extends RefCounted
## Plays a scene from its start, a step a frame, and writes the frames that are wanted.
##
## Everything that the game could notice is done in every step, rendered or not. So a frame is the
## same however the range of frames is split.

## `problem` is empty if all went well.
signal ended(problem: String)
## Godot must quit, and then starts again by itself.
signal restarting
signal deferred

# As a type, a game's autoload or class of the same name would take the place of one of these.
const GeodesicAnimatedTextures := preload("animated_textures.gd")
const GeodesicCameraTracker := preload("camera_tracker.gd")
const GeodesicClock := preload("clock.gd")
const GeodesicFrameChecker := preload("frame_checker.gd")
const GeodesicNoiseTextures := preload("noise_textures.gd")
const GeodesicNotifiers := preload("notifiers.gd")
const GeodesicOptions := preload("options.gd")
const GeodesicOutput := preload("output.gd")
const GeodesicProgress := preload("progress.gd")
const GeodesicTreeIndex := preload("tree_index.gd")
const GeodesicViewports := preload("viewports.gd")

## How long a chain of deferred calls, such as a tween's that dirties a CSG shape, is followed.
const DEFERRED_ROUNDS := 8

var _tree: SceneTree
var _options: GeodesicOptions
var _cameras: GeodesicCameraTracker
var _terrains: GeodesicTreeIndex
var _noise := GeodesicNoiseTextures.new()
var _animated := GeodesicAnimatedTextures.new()
var _output: GeodesicOutput
var _progress: GeodesicProgress
var _clock: GeodesicClock
var _viewports: GeodesicViewports
var _notifiers: GeodesicNotifiers
var _checker: GeodesicFrameChecker
## The frames still to write or to check, last first.
var _wanted := PackedInt32Array()
var _frame := 0
var _is_in_step := false
## The textures of the frame that is being written.
var _textures: Array[Texture2D] = []


func _init(tree: SceneTree, options: GeodesicOptions) -> void:
	_tree = tree
	_options = options
	_cameras = GeodesicCameraTracker.new(tree, options.camera)
	_terrains = GeodesicTreeIndex.new(tree, &"TerrainProvider3D")


## Before the autoloads are made. The process may start again in here.
func prepare() -> void:
	GeodesicRenderProcess.pause_live_films()
	var path := ProjectSettings.globalize_path(_options.output)
	var problem := _cameras.set_properties(_options.properties)
	if problem.is_empty() and path.is_relative_path():
		if GeodesicRenderProcess.restart_with_absolute_output(path, _options.fps):
			restarting.emit()
			return
		path = GeodesicRenderProcess.get_start_folder().path_join(path)
		if path.is_relative_path():
			problem = "--output must be an absolute path here: the working folder is not known"
	if problem.is_empty():
		problem = GeodesicRenderProcess.fix_time_step(_options.fps, path)
	if problem.is_empty():
		problem = _open_folder(path)
	if problem or _wanted.is_empty():
		_end(problem)
		return
	seed(_options.random_seed)
	_clock = GeodesicClock.new(_tree, _options.fps, _options.physics_fps)
	_viewports = GeodesicViewports.new(_tree)
	_notifiers = GeodesicNotifiers.new(_tree)
	_checker = GeodesicFrameChecker.new(_tree)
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
	_tree.root.ready.connect(_freeze_time, CONNECT_ONE_SHOT)


## At the start of each of the engine's frames, after its physics.
func step() -> void:
	if _is_in_step:
		_end("frame %d was broken off by the error above" % _frame)
		return
	_is_in_step = true
	if _frame == 0:
		_clock.unfreeze()
	await _end_of_frame()
	_finish_terrain()
	_cameras.follow()
	_viewports.draw(1.0 / _options.fps if _frame > 0 else 0.0)
	var problem := ""
	if _frame == _wanted[-1]:
		problem = await _write_frame()
		if problem.is_empty():
			_wanted.remove_at(_wanted.size() - 1)
	if problem or _wanted.is_empty():
		_end(problem)
		return
	_notifiers.follow(
		_cameras.current_camera if is_instance_valid(_cameras.current_camera) else null
	)
	_progress.played(_frame, _wanted[-1])
	_frame += 1
	_clock.align_ticks()
	_seed_step()
	_is_in_step = false


## The engine is stopping with frames still to do.
func abandon() -> void:
	_end("the game quit before frame %d" % _wanted[-1])


func _end(problem: String) -> void:
	if _output != null:
		_output.remove_temporary_files()
	if _progress != null:
		_progress.close(problem.is_empty())
	ended.emit(problem)


func _open_folder(path: String) -> String:
	_output = GeodesicOutput.new(_options, _options.describe() + _cameras.describe())
	var problem := _output.open(path)
	if problem:
		return problem
	var missing := 0
	for frame in _options.frames:
		missing += int(not _output.has(_options.file_name(frame)))
	_wanted = _options.frames.duplicate()
	_wanted.reverse()
	_progress = GeodesicProgress.new(_wanted.size(), missing, path)
	return ""


func _freeze_time() -> void:
	_finish_terrain()
	_seed_step()
	_clock.freeze()


## Each step has its own seed, so a script's `randomize()` affects only the step that calls it.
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
	# Discard what earlier captures by probes and beams left out: it does not concern this frame.
	GeodesicRenderProcess.take_missing_content()
	var problem := _cameras.with_film(_find_textures)
	if problem.is_empty():
		problem = await _noise.wait_for(_textures)
	if problem.is_empty():
		_animated.seek(_textures, float(_frame) / _options.fps)
		problem = _cameras.with_film(_write_unless_up_to_date)
		_animated.restore()
	_textures.clear()
	return "frame %d: %s" % [_frame, problem] if problem else ""


func _find_textures(film: FilmCamera3D) -> String:
	var tables := _grading_textures(film)
	GeodesicRenderProcess.hash_frame_inputs(film)
	_textures = GeodesicRenderProcess.get_textures()
	_textures.append_array(tables.filter(func(table: Texture) -> bool: return table is Texture2D))
	return ""


func _write_unless_up_to_date(film: FilmCamera3D) -> String:
	if "view" not in _options.properties:
		film.view = FilmCamera3D.VIEW_BEAUTY
	var name := _options.file_name(_frame)
	var tables := _grading_textures(film).map(_describe_texture)
	var content := (GeodesicRenderProcess.hash_frame_inputs(film) + str(tables)).sha256_text()
	var problem := (
		_incomplete_problem(film) if is_instance_valid(film) else GeodesicCameraTracker.NO_PICTURE
	)
	if problem:
		return problem
	if _output.shows(name, content):
		_progress.skipped(name)
		return ""
	var is_outdated := _output.has(name)
	problem = _output.overwrite_problem(name)
	if problem.is_empty():
		problem = _output.write(film, name, content)
	if problem.is_empty():
		_progress.wrote(name, is_outdated)
	return problem


func _incomplete_problem(film: FilmCamera3D) -> String:
	if _options.allows_incomplete:
		return ""
	var missing := GeodesicRenderProcess.take_missing_content().trim_suffix(".")
	if "headless" in missing:
		missing += "; " + GeodesicFrameChecker.DISPLAY_ADVICE
	var problem := _checker.check(film, _textures)
	if problem.is_empty():
		problem = missing
	return problem + ". To write it as it is, pass --allow-incomplete" if problem else ""


## The glow map and the colour correction, where they are in use.
static func _grading_textures(film: FilmCamera3D) -> Array[Texture]:
	var world := film.get_world_3d()
	var textures: Array[Texture] = []
	for found: Environment in [film.environment, world.environment, world.fallback_environment]:
		if found == null:
			continue
		if found.glow_enabled and found.glow_map:
			textures.append(found.glow_map)
		if found.adjustment_enabled and found.adjustment_color_correction:
			textures.append(found.adjustment_color_correction)
		break
	return textures


## Text that changes whenever its texels do.
static func _describe_texture(texture: Texture) -> String:
	var file := texture.resource_path
	var settings := var_to_bytes(GeodesicNoiseTextures.settings(texture)).hex_encode().sha256_text()
	return settings + (FileAccess.get_md5(file) if FileAccess.file_exists(file) else "")
