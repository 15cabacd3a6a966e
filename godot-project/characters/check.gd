extends SceneTree
## Plays the characters sample with a keyboard and mouse, and again with a gamepad.
##
##     godot --headless --fixed-fps 60 --path godot-project --script res://characters/check.gd

const Devices := preload("res://characters/check/devices.gd")
const Playthrough := preload("res://characters/check/playthrough.gd")

const SCENE := "res://characters/characters.tscn"

var _failures := 0


func _initialize() -> void:
	BlobCache.directory = ""
	for device: String in ["keyboard", "gamepad"]:
		for method in (Playthrough as Script).get_script_method_list():
			if method.name.begins_with("check_"):
				await _check(device, method.name)
	print("runner finished")
	quit(0 if _failures == 0 else 1)


func _check(device: String, method: String) -> void:
	change_scene_to_file(SCENE)
	for _frame in 3:
		await process_frame
	var devices := Devices.new()
	devices.is_gamepad = device == "gamepad"
	var playthrough := Playthrough.new(current_scene, devices)
	var problem: String = await playthrough.call(method)
	var title := "%s: %s" % [device, method.trim_prefix("check_").replace("_", " ")]
	print("ok " + title if problem.is_empty() else "FAIL %s: %s" % [title, problem])
	_failures += int(not problem.is_empty())
