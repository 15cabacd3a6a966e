extends SceneTree
## Writes the sample scene's hash, picture and vector level to the file named after `--`.

const SampleScene = preload("res://processes/sample_scene.gd")


func _initialize():
	await process_frame
	var scene = SampleScene.new()
	root.add_child(scene)
	var report = {hash = scene.capture().get_hash(), pixels = scene.film.render_now().get_data()}
	report.simd = scene.film.get_stats().simd
	FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.WRITE).store_var(report)
	quit()
