extends SceneTree
## Quits while a large live frame is being rendered and the bus still holds its snapshot. The
## argument is the number of the run, which picks the moment and the kind of film.

const SampleScene = preload("res://processes/sample_scene.gd")


func _initialize():
	await process_frame
	var scene = SampleScene.new()
	root.add_child(scene)
	var run = int(OS.get_cmdline_user_args()[0])
	scene.configure(scene.film, {film_size = Vector2i(2048, 1536), samples = 64, live = true})
	scene.configure(scene.film, {view = FilmCamera3D.VIEW_BEAUTY, hybrid = run % 2 == 1})
	scene.film.thread_count = run % 5
	scene.film.frame_rendered.connect(func(_id): print("frame finished"))
	for _frame in 2:
		OS.delay_msec(run)
		await process_frame
	print("quitting")
	quit()
