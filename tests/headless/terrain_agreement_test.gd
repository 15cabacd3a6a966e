extends "res://support/terrain_case.gd"
## The queries, the finest mesh, the film and Godot Physics meet one surface, large or small.


func test_they_agree_on_a_recipe():
	var descriptor = recipe({resolution = 200, world_size = 300.0, max_height = 80.0, octaves = 7})
	var pose = Transform3D(Basis(Vector3.UP, 2.2), Vector3(700, -30, 450))
	await _check_agreement(
		add(TerrainProvider3D.new(), {descriptor = descriptor, transform = pose})
	)


func test_they_agree_on_real_mountains():
	var alps = func(column, row): return 3000.0 + 30.0 * ReferenceTerrain.smooth_hills(column, row)
	var ground = configure(
		ReferenceTerrain.new(Vector2i(100, 80), alps), {cell_size = Vector2(21.7, 30.9)}
	)
	await _check_agreement(add_terrain(ground, {rotation = Vector3(0, 0.5, 0)}))


func test_they_agree_on_a_sandbox():
	var ground = configure(hills(), {cell_size = Vector2(0.05, 0.05), height_scale = 0.05})
	await _check_agreement(add_terrain(ground, {scale = Vector3(-1, 1, 1)}))


func test_they_agree_after_an_edit_made_while_queries_were_bilinear():
	var terrain = add_terrain(
		hills().randomize_transform(random), {collision_enabled = true, interpolation = 1}
	)
	await physics_frames(2)
	terrain.set_heights(Rect2i(30, 20, 90, 60), hills(Vector2i(90, 60)).samples)
	await _check_agreement(terrain)


func _check_agreement(terrain):
	configure(terrain, {collision_enabled = true, lod_distance = 16.0})
	var bounds = terrain.get_aabb()
	var film = add_film({projection = Camera3D.PROJECTION_ORTHOGONAL, current = true})
	configure(film, {size = 0.25 * bounds.size.z, rotation = Vector3(-PI / 2.0, 0, 0.3)})
	film.position = bounds.get_center() + Vector3.UP * bounds.size.y
	terrain.update_chunks()
	await physics_frames(2)
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var seen = Picture.pixels(image).map(func(pixel): return Picture.xyz(image.get_pixelv(pixel)))
	var drawn = _points_on_chunks(terrain)
	var felt = drawn.map(
		func(point):
			return physics_ray(point + Vector3.UP, Vector3.DOWN).get("position", Vector3.ZERO)
	)
	terrain.interpolation = TerrainProvider3D.INTERPOLATION_TRIANGLES
	for case in [["seen", seen], ["drawn", drawn], ["felt", felt]]:
		var heights = case[1].map(func(point): return point.y)
		var queried = case[1].map(func(point): return terrain.get_height(point.x, point.z))
		check_all_near(heights, queried, MILLIMETRE, "the heights " + case[0])


func _points_on_chunks(terrain):
	var points = []
	for chunk in terrain.get_chunks():
		var arrays = chunk.mesh.surface_get_arrays(0)
		var indices = arrays[Mesh.ARRAY_INDEX]
		for _point in 50:
			var first = 3 * (random.randi() % (indices.size() / 3))
			var corners = [0, 1, 2].map(
				func(at): return arrays[Mesh.ARRAY_VERTEX][indices[first + at]]
			)
			points.append(chunk.transform * corners[0].lerp(corners[1], 0.3).lerp(corners[2], 0.4))
	return points
