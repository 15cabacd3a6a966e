extends "res://film/film_benchmark.gd"
## The valley with its material and its sky as they are, and converted to shaders.

const OtherProjects := preload("res://other_projects.gd")


func _measure() -> void:
	print(
		(
			'The valley after "Convert to ShaderMaterial", at %d×%d'
			% [ValleyFilm.SIZE.x, ValleyFilm.SIZE.y]
		)
	)
	var conversion: Node = OtherProjects.script_at("tests/support/conversion.gd").new()
	root.add_child(conversion)
	root.disable_3d = true
	var films: Array[ValleyFilm] = []
	for _i in 2:
		var world := SubViewport.new()
		world.own_world_3d = true
		world.render_target_update_mode = SubViewport.UPDATE_DISABLED
		root.add_child(world)
		films.append(ValleyFilm.new(world, random.seed))
	var meshes := films[1].valley.find_children("*", "MeshInstance3D", true, false)
	var material: Material = await conversion.converted(meshes[0].material_override)
	for mesh: MeshInstance3D in meshes:
		mesh.material_override = material
	_compare("with the material converted", films)
	var sky := films[1].valley.get_world_3d().environment.sky
	sky.sky_material = await conversion.converted(sky.sky_material)
	_compare("with the sky converted too", films)


func _compare(title: String, films: Array[ValleyFilm]) -> void:
	var pictures: Array[Image] = []
	var frames: Array[Callable] = []
	for film in films:
		pictures.append(film.camera.develop(film.camera.render_now()))
		frames.append(func(shift: int) -> float: return film.frame_ms(shift, [film.valley.hole]))
	var image_diff := OtherProjects.script_at("tests/support/image_diff.gd")
	var times := best_of(frames)
	print_figure("Frame " + title, "%.1f ms, from %.1f" % [times[1], times[0]])
	print_at_most("  over the original's", times[1] / times[0], 1.5)
	print_at_most("  mean difference, of 255", image_diff.difference(pictures[0], pictures[1]), 1.0)
