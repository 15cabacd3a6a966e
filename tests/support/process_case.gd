extends "res://support/scene_case.gd"
## A test that has a folder of its own, and may start other Godot processes.

var _folder = DirAccess.create_temp("geodesic-test")


func temp_path(file_name):
	return _folder.get_current_dir().path_join(file_name)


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


func check_clean_exit(ending):
	check_equal(ending.status, 0, "the exit status")
	for symptom in ["ERROR", "WARNING", "panicked", "leaked"]:
		check(not symptom in ending.output, "no %s in: %s" % [symptom, ending.output])
	return ending.output
