extends Node
## Goes from each sample to the next through the menu, says whether each works, and quits. The menu
## starts it when the game, exported or not, is given `-- --tour`.

const Devices := preload("res://characters/check/devices.gd")
const SampleMenu := preload("res://menu/menu.gd")
const Crater := preload("res://terrain/make_crater.gd")

const FRAMES := 10
const TIMEOUT_MS := 30_000
const SERVER_TIMEOUT_MS := 1000


func _ready() -> void:
	BlobCache.directory = ""
	await get_tree().process_frame
	print(
		"server: %s, display: %s" % [OS.has_feature("dedicated_server"), DisplayServer.get_name()]
	)
	var failures := 0
	var count := SampleMenu.SAMPLES.size()
	# The first comes again at the end, to show that the last can be left.
	for turn in count + 1:
		var sample := SampleMenu.SAMPLES[turn % count]
		var problem := await _choose(sample[0], sample[1], turn % 2 == 1)
		var title := "%s opens%s" % [sample[0], " again" if turn == count else ""]
		print("ok " + title if problem.is_empty() else "FAIL %s: %s" % [title, problem])
		failures += int(not problem.is_empty())
	print("runner finished")
	get_tree().quit(0 if failures == 0 else 1)


## Returns what went wrong, or an empty string.
func _choose(title: String, scene: String, by_gamepad: bool) -> String:
	var list: Control = get_parent().get_node("%List")
	var devices := Devices.new()
	devices.is_gamepad = by_gamepad
	devices.hold("menu", true)
	devices.hold("menu", false)
	if not list.visible:
		return "the menu did not open"
	for button: Button in list.find_children("*", "Button", true, false):
		if button.text == title:
			button.pressed.emit()
	for _frame in FRAMES:
		await get_tree().process_frame
	var sample := get_tree().current_scene
	if sample == null or sample.scene_file_path != scene or list.visible:
		return "the menu did not give way to " + scene
	return await _check_sample(sample)


func _check_sample(sample: Node) -> String:
	var film := get_viewport().get_camera_3d() as FilmCamera3D
	if film != null and OS.has_feature("dedicated_server"):
		if await _until(func() -> bool: return film.get_texture() != null, SERVER_TIMEOUT_MS):
			return "its film is traced for nobody"
	elif film != null and not await _until(func() -> bool: return film.get_texture() != null):
		return "its film gave no picture"
	var player := sample.get_node_or_null("Player") as KinematicCharacterController3D
	if player != null and not await _until(player.is_on_floor):
		return "its player found no floor"
	var crater := sample.get_node_or_null("Crater") as TerrainProvider3D
	for place: Vector2 in (
		[Vector2.ZERO, Vector2(27, 0), Vector2(-30, 45)] if crater != null else []
	):
		var expected := Crater.level_at(place / crater.cell_size) * crater.height_scale
		if not absf(crater.get_height(place.x, place.y) - expected) < 0.01:
			return "its ground at %s is not that of the height file" % place
	return ""


func _until(condition: Callable, timeout_ms: int = TIMEOUT_MS) -> bool:
	var deadline := Time.get_ticks_msec() + timeout_ms
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	return condition.call()
