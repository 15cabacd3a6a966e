extends SceneTree
## Goes from each sample to the next through the menu, and waits for a picture from any film.
##
##     godot --headless --fixed-fps 60 --path godot-project --script res://menu/check.gd

const Devices := preload("res://characters/check/devices.gd")
const SampleMenu := preload("res://menu/menu.gd")

const FRAMES := 10
const PATIENCE_MS := 30_000


func _initialize() -> void:
	BlobCache.directory = ""
	await process_frame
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
	quit(0 if failures == 0 else 1)


## Returns what went wrong, or an empty string.
func _choose(title: String, scene: String, by_gamepad: bool) -> String:
	var list: Control = root.get_node("Menu").get_node("%List")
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
		await process_frame
	if current_scene == null or current_scene.scene_file_path != scene or list.visible:
		return "the menu did not give way to " + scene
	var film := root.get_camera_3d() as FilmCamera3D
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while film != null and not film.get_stats().has("render_ms"):
		if Time.get_ticks_msec() > deadline:
			return "its film gave no picture"
		await process_frame
	return ""
