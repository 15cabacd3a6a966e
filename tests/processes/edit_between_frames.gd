extends SceneTree
## Renders three frames of two equal meshes: as they are, after one moves, and after one is edited.

const SceneCase = preload("res://support/scene_case.gd")


func _initialize():
	await process_frame
	var scene = SceneCase.new()
	root.add_child(scene)
	var balls = [scene.add_mesh(SphereMesh.new()), scene.add_mesh(SphereMesh.new())]
	var film = scene.add_film({position = Vector3(0, 0, 5)})
	film.render_now()
	print("next frame")
	balls[0].position.x = 1.0
	film.render_now()
	print("next frame")
	balls[1].mesh.radius = 2.0
	film.render_now()
	quit()
