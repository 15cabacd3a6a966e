extends SceneTree
## Presses the tour's keys: each level is traced whole, in part, and not at all.
##
##     godot --headless --fixed-fps 60 --path godot-project --script res://levels/check.gd

const Tour := preload("tour.gd")

const SIZE := Vector2i(320, 180)
const TIMEOUT_MS := 30_000

var _film: FilmCamera3D


func _initialize() -> void:
	BlobCache.directory = ""
	change_scene_to_file("res://levels/levels.tscn")
	await scene_changed
	root.size = SIZE
	_film = root.get_camera_3d()
	_film.frame_budget_ms = 0.0
	_film.progressive_samples = 0
	var failures := 0
	for level in Tour.LEVELS:
		var problem := await _try_modes(level)
		var title := level.resource_path.get_file().get_basename() + " is drawn in each mode"
		print("ok " + title if problem.is_empty() else "FAIL %s: %s" % [title, problem])
		failures += int(not problem.is_empty())
		_press(KEY_N)
	print("runner finished")
	quit(0 if failures == 0 else 1)


## Returns what went wrong, or an empty string.
func _try_modes(level: GDScript) -> String:
	if current_scene.get_child(-1).get_script() != level:
		return "it did not open"
	_press(KEY_2)
	var whole := await _next_rays()
	_press(KEY_3)
	var part := await _next_rays()
	if whole != SIZE.x * SIZE.y or part <= 0 or 2 * part > whole:
		return "the whole film took %d rays, and the hybrid %d" % [whole, part]
	_press(KEY_1)
	return "the film went on" if _film.live else ""


## The rays of a frame that begins after this call, or -1 if none comes.
func _next_rays() -> int:
	var now := Engine.get_process_frames()
	var ids: Array[int] = [now]
	var record := func(id: int) -> void: ids.append(id)
	_film.frame_rendered.connect(record)
	var deadline := Time.get_ticks_msec() + TIMEOUT_MS
	while ids.back() <= now and Time.get_ticks_msec() < deadline:
		OS.delay_msec(1)
		await process_frame
	_film.frame_rendered.disconnect(record)
	return _film.get_stats().rays if ids.back() > now else -1


func _press(key: Key) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = true
	root.push_input(event)
