extends "res://support/process_case.gd"
## What only a second Godot process can show.

const SampleScene = preload("res://processes/sample_scene.gd")


func test_another_process_gets_the_same_hash_and_picture():
	# Whatever this process has captured before must not matter.
	add_mesh(TorusMesh.new(), {material_override = material_of(Color.RED)}, add_world())
	SceneSnapshot.capture(get_child(0))
	var scene = add(SampleScene.new())
	var report = _report()
	check_equal(report.hash, scene.capture().get_hash(), "the hash")
	check(report.pixels == scene.film.render_now().get_data(), "the same bytes")


func test_the_baseline_vector_level_gives_an_agreeing_picture():
	var scene = add(SampleScene.new())
	var widest = scene.film.render_now()
	var report = _with_variable("GEODESIC_SIMD", "baseline", _report)

	check(not "avx" in report.simd.to_lower(), "a baseline level, not " + report.simd)
	check_equal(report.hash, scene.capture().get_hash(), "the hash")
	var size = widest.get_size()
	var baseline = Image.create_from_data(size.x, size.y, false, Image.FORMAT_RGBAF, report.pixels)
	var agreeing = []
	for pixel in Picture.pixels(widest):
		agreeing.append(
			Picture.same_ray_result(widest.get_pixelv(pixel), baseline.get_pixelv(pixel), 0.01)
		)
	check_share(agreeing, 0.995, "of pixels in agreement")


func test_fifty_starts_and_quits_in_mid_render_all_exit_cleanly():
	var interrupted = 0
	for run in 50:
		var output = run_godot("res://processes/quit_in_mid_render.gd", [str(run)])
		check("quitting" in output, "run %d to reach its end" % run)
		interrupted += int(not "frame finished" in output)
	check(interrupted >= 45, "frames to be under way, not only %d" % interrupted)


func test_the_trace_shows_each_stage_and_that_meshes_are_built_only_when_they_change():
	var run_script = run_godot.bind("res://processes/edit_between_frames.gd")
	var frames_traced = _with_variable("GEODESIC_TRACE", "1", run_script).split("next frame")
	var count = func(stage): return Array(frames_traced).map(func(text): return text.count(stage))
	for stage in ["capture took", "prepare took", "render took"]:
		check_equal(count.call(stage), [1, 1, 1], "the spans of " + stage)
	check_equal(count.call("read_mesh took"), [2, 0, 1], "the meshes read")
	check_equal(count.call("build_blas took"), [1, 0, 1], "the hierarchies built")


func _with_variable(variable, value, work):
	var previous = OS.get_environment(variable)
	OS.set_environment(variable, value)
	var result = work.call()
	if previous.is_empty():
		OS.unset_environment(variable)
	else:
		OS.set_environment(variable, previous)
	return result


func _report():
	var path = temp_path("report")
	run_godot("res://processes/report.gd", [path])
	return FileAccess.open(path, FileAccess.READ).get_var()
