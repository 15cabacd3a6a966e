extends SceneTree
## Quits while a large live frame is being rendered and the bus still holds its snapshot.

const SampleScene = preload("res://processes/sample_scene.gd")


func _initialize():
	await process_frame
	var scene = SampleScene.new()
	root.add_child(scene)
	scene.configure(scene.film, {film_size = Vector2i(1024, 768), samples = 4, live = true})
	scene.film.frame_rendered.connect(func(_id): print("frame finished"))
	for _frame in 3:
		OS.delay_msec(5)
		await process_frame
	print("quitting")
	quit()
