extends "res://support/process_case.gd"
## The characters' tests under other physics engines. A process has one, so these start others.

const EXTENSION = "addons/geodesic/geodesic.gdextension"
const MOVEMENT = ["walking", "climbing", "settings", "signal", "cast", "terrain", "blocked_ground"]


func test_the_physics_back_end_passes_under_jolt():
	var subjects = MOVEMENT + ["platform", "layer", "provider", "property"]
	_check_passes(subjects, "Jolt Physics", true)


func test_the_built_in_back_end_needs_no_physics_engine():
	_check_passes(MOVEMENT + ["shape", "world", "rollback"], "Dummy")


func _check_passes(subjects, engine, uses_engine = false):
	for folder in ["", "support", "headless", "processes"]:
		for file_name in DirAccess.get_files_at("res://" + folder):
			write_file(folder.path_join(file_name), _read(folder.path_join(file_name)))
	write_file(
		EXTENSION, _read(EXTENSION).replace("res://", ProjectSettings.globalize_path("res://"))
	)
	write_file(".godot/extension_list.cfg", "res://" + EXTENSION)
	var settings = ConfigFile.new()
	settings.set_value("physics", "3d/physics_engine", engine)
	settings.set_value("geodesic", "physics/enabled", uses_engine)
	write_file("override.cfg", settings.encode_to_text())

	var scripts = subjects.map(
		func(subject): return "res://headless/character_%s_test.gd" % subject
	)
	scripts.append("res://processes/chosen_engine.gd")
	var ending = execute_godot(godot_options("res://runner.gd", scripts, temp_path(""), 1_000_000))
	# The runner fails a test for any message that it did not expect, so errors in the log may stay.
	for line in ending.output.split("\n"):
		if line.begins_with("FAIL") or "leaked" in line:
			check(false, "no such line as: " + line)
	check("runner finished" in ending.output, "the runner to finish")
	check_equal(ending.status, 0, "the exit status")


func _read(path):
	return FileAccess.get_file_as_string("res://" + path)
