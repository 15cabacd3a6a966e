extends SceneTree
## Runs a group of benchmarks, or only the one named PART, and counts the targets that they meet.
##
## Each runs in its own process, so that it starts with an empty cache and an unused heap. The run
## fails if a benchmark cannot measure what it claims to. A missed target is only reported.

const Benchmark := preload("res://harness/benchmark.gd")

var _met := 0
var _missed := 0


func _initialize() -> void:
	var file := (get_script() as Script).resource_path.get_file()
	var benchmarks := _benchmarks()
	var args := OS.get_cmdline_user_args()
	var seed_text := "0" if args.is_empty() else args[0]
	var names: Array = benchmarks.keys() if args.size() < 2 else [args[1]]
	if args.size() > 2 or not seed_text.is_valid_int() or not benchmarks.has_all(names):
		var choices := ", ".join(benchmarks.keys())
		printerr(file, ": expected an integer seed, then one of %s; got %s" % [choices, args])
		quit(2)
		return
	var machine := [OS.get_processor_name(), OS.get_processor_count()]
	print("%s, %d threads, " % machine, "Godot %s, " % _version(), "seed %s" % seed_text)
	var failed := names.filter(func(title: String) -> bool: return not _run(title, seed_text))
	print("\n%d targets met, %d missed" % [_met, _missed])
	if not failed.is_empty():
		printerr(file, ": these parts failed: ", ", ".join(failed))
	quit(0 if failed.is_empty() else 1)


## By name, each script, in the folder named like this file, and the feature tag, if any,
## that project.godot acts on.
func _benchmarks() -> Dictionary:
	return {}


func _version() -> String:
	return "{major}.{minor}.{patch}".format(Engine.get_version_info())


func _run(title: String, seed_text: String) -> bool:
	# Beside the real cache, since the temporary folder is often held in memory.
	var scratch := OS.get_user_data_dir().path_join("scratch-%d" % OS.get_process_id())
	DirAccess.make_dir_recursive_absolute(scratch)
	OS.set_environment("GODOT_EDITOR_CUSTOM_FEATURES", _benchmarks()[title][1])
	var arguments := _display_arguments() + ["--no-header", "--fixed-fps", "60"]
	arguments.append_array(["--path", ProjectSettings.globalize_path("res://")])
	var folder := (get_script() as Script).resource_path.get_basename()
	arguments.append_array(["--script", folder.path_join(_benchmarks()[title][0])])
	arguments.append_array(["--", seed_text, scratch])
	var output: Array[String] = []
	var status := OS.execute(OS.get_executable_path(), arguments, output, true)
	_remove(scratch)

	var report := "".join(output)
	print("\n", report.strip_edges())
	if status != 0 or "ERROR:" in report:
		print("  This part failed, so its targets are not counted")
		return false
	_met += report.count(Benchmark.MET)
	_missed += report.count(Benchmark.MISSED)
	return true


## The benchmarks have a window if the runner has one.
func _display_arguments() -> Array:
	if DisplayServer.get_name() == "headless":
		return ["--headless"]
	var renderer := RenderingServer.get_current_rendering_method()
	return ["--audio-driver", "Dummy", "--disable-vsync", "--rendering-method", renderer]


func _remove(folder: String) -> void:
	var listing := DirAccess.open(folder)
	listing.include_hidden = true
	for inner in listing.get_directories():
		_remove(folder.path_join(inner))
	for file in listing.get_files():
		listing.remove(file)
	DirAccess.remove_absolute(folder)
