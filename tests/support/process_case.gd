extends "res://support/scene_case.gd"
## A test that may start other Godot processes.

const EXTENSION = "addons/geodesic/geodesic.gdextension"


## Writes text or bytes to a file in the test's folder, and returns its path.
func write_file(file_name, content):
	var path = temp_path(file_name)
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var bytes = content.to_utf8_buffer() if content is String else content
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
	return path


## Runs a script to its end, checks that it ended well, and returns what it printed.
func run_godot(script_path, arguments = []):
	return check_clean_exit(execute_godot(godot_options(script_path, arguments)))


## Runs test scripts in a copy of this project that has another physics engine, since a process has
## only one. `uses_engine` picks the characters' physics back end.
func run_tests_under(engine, scripts, uses_engine = false):
	for folder in ["", "support", "headless", "processes"]:
		for file_name in DirAccess.get_files_at("res://" + folder):
			write_file(folder.path_join(file_name), _read(folder.path_join(file_name)))
	var here = ProjectSettings.globalize_path("res://")
	write_file(EXTENSION, _read(EXTENSION).replace("res://", here))
	write_file(".godot/extension_list.cfg", "res://" + EXTENSION)
	var settings = ConfigFile.new()
	settings.set_value("physics", "3d/physics_engine", engine)
	settings.set_value("geodesic", "physics/enabled", uses_engine)
	write_file("override.cfg", settings.encode_to_text())

	var result = execute_godot(godot_options("res://runner.gd", scripts, temp_path(""), 1_000_000))
	var lines = Array(result.output.split("\n"))
	var faults = lines.filter(func(line): return line.begins_with("FAIL") or "leaked" in line)
	check_equal(faults, [], "the failures")
	check("runner finished" in result.output, "the runner to finish")
	check_equal(result.status, 0, "the exit status")
	return result


func godot_options(script_path, arguments, project = "res://", frame_limit = 100):
	# A script error would otherwise leave the process running for ever.
	var options = ["--headless", "--fixed-fps", "60", "--quit-after", str(frame_limit)]
	options += ["--path", ProjectSettings.globalize_path(project)]
	return options + ["--script", script_path, "--"] + arguments


## Gives the `status` and `output` of a process. Any thread may call it.
func execute_godot(options):
	var chunks = []
	var status = OS.execute(OS.get_executable_path(), options, chunks, true)
	return {status = status, output = "".join(chunks)}


func check_clean_exit(result):
	check_equal(result.status, 0, "the exit status")
	var output = result.output.replace("WARNING: " + messages.BUSY_JOLT, "")
	for symptom in ["ERROR", "WARNING", "panicked", "leaked"]:
		check(not symptom in output, "no %s in: %s" % [symptom, result.output])
	return result.output


func _read(path):
	return FileAccess.get_file_as_string("res://" + path)
