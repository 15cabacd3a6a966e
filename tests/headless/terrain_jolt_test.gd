extends "res://support/process_case.gd"
## The collider works under Jolt too. A process has one physics engine, so this starts another.

const EXTENSION = "addons/geodesic/geodesic.gdextension"
const TESTS = "processes/collider_under_jolt.gd"


func test_the_colliders_tests_pass_under_jolt():
	var scripts = ["runner.gd", "headless/terrain_collider_test.gd", TESTS]
	for file_name in DirAccess.get_files_at("res://support"):
		scripts.append("support/" + file_name)
	for path in scripts:
		write_file(path, _read(path))
	var here = ProjectSettings.globalize_path("res://")
	write_file(EXTENSION, _read(EXTENSION).replace("res://", here))
	write_file(".godot/extension_list.cfg", "res://" + EXTENSION)
	var physics = '\n[physics]\n3d/physics_engine="Jolt Physics"\n'
	write_file("project.godot", _read("project.godot") + physics)

	var options = godot_options("res://runner.gd", ["res://" + TESTS], temp_path(""), 10_000)
	var ending = execute_godot(options)
	var lines = Array(ending.output.split("\n"))
	var failed = lines.filter(func(line): return line.begins_with("FAIL"))
	if check_equal(failed, [], "the failures"):
		check("runner finished" in check_clean_exit(ending), "the runner to finish")


func _read(path):
	return FileAccess.get_file_as_string("res://" + path)
