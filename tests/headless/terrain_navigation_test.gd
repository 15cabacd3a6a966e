extends "res://support/terrain_case.gd"
## The faces that a navigation bake is given, and the paths that come of them.


func test_the_faces_are_the_grounds_triangles_and_face_up():
	for mirror in MIRRORS + [Vector3(1, -1, 1)]:
		var ground = hills(Vector2i(70, 12)).randomize_transform(random, mirror)
		ground.cut_hole(Rect2i(64, 5, 1, 1))
		var faces = add_terrain(ground).get_faces()
		check_equal(faces.size(), 3 * (2 * 69 * 11 - 6), "the corners")
		var centres = _centres(faces)
		var expected = centres.map(func(centre): return ground.point(ground.spot_under(centre)))
		check_all_near(centres, expected, MILLIMETRE, "the centres")
		var upward = range(0, faces.size(), 3).map(
			func(at): return Plane(faces[at], faces[at + 1], faces[at + 2]).normal.y > 0.0
		)
		check_share(upward, 1.0, "of faces clockwise from above with signs %s" % mirror)


func test_faces_that_touch_a_blocked_cell_are_left_out():
	var ground = hills(Vector2i(9, 9))
	var terrain = add_terrain(ground)
	terrain.set_walkability(Vector2i(2, 2), [0, 1, 0, 0])
	var centres = _centres(terrain.get_faces())
	check_equal(centres.size(), 2 * 48, "the triangles of three quarters")
	check(not centres.any(func(centre): return centre.x > 0 and centre.z < 0), "none in the fourth")

	var fine = PackedByteArray()
	fine.resize(80 * 80)
	fine[41 * 80 + 21] = 1
	terrain.set_walkability(Vector2i(80, 80), fine)
	var spots = _centres(terrain.get_faces()).map(ground.spot_under)
	check(spots.size() in [126, 127], "nearly all the triangles, not %d" % spots.size())
	var touching = func(spot): return spot.distance_to(Vector2(2.333, 4.333)) < 0.01
	check(not spots.any(touching), "none on a small blocked cell")


func test_bounds_choose_the_faces():
	var ground = hills().randomize_transform(random)
	var terrain = add_terrain(ground)
	var bounds = AABB(ground.point(Vector2(64, 40)) - Vector3(5, 50, 5), Vector3(10, 100, 10))
	var inside = func(centre): return bounds.has_point(centre)
	var chosen = _centres(terrain.get_faces(bounds))
	var expected = _centres(terrain.get_faces()).filter(inside).size()
	check_equal(chosen.filter(inside).size(), expected, "the faces inside the bounds")
	check(chosen.size() < 4 * expected, "few others, not %d for %d" % [chosen.size(), expected])
	check_equal(terrain.get_faces(AABB(Vector3.ONE * 900, Vector3.ONE)).size(), 0, "those far away")
	check_equal(add(TerrainProvider3D.new()).get_faces().size(), 0, "those of flat ground")


func test_too_many_faces_are_refused():
	var samples = PackedFloat32Array()
	samples.resize(2900 * 2900)
	var terrain = add(TerrainProvider3D.new(), {name = "Vast"})
	terrain.heightmap = HeightmapData.from_samples(Vector2i(2900, 2900), samples)
	check_equal(terrain.get_faces().size(), 0, "the corners")
	check_logged_once(["Vast"])
	check(not terrain.get_faces(AABB(-Vector3.ONE, Vector3.ONE * 2)).is_empty(), "those in bounds")


func test_a_bake_of_colliders_takes_the_ground_only_if_it_is_solid_and_in_the_mask():
	var terrain = add_terrain(hills(Vector2i(9, 9)))
	var mesh = NavigationMesh.new()
	check_equal(_parsed_triangles(mesh), 128, "the triangles when everything is parsed")
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	check_equal(_parsed_triangles(mesh), 0, "those with no collider")
	configure(terrain, {collision_enabled = true, collision_layer = 2})
	await physics_frames(2)
	check_equal(_parsed_triangles(mesh), 128, "those with one")
	mesh.geometry_collision_mask = 1
	check_equal(_parsed_triangles(mesh), 0, "those outside the mask")


func test_a_bake_takes_no_chunks_and_keeps_to_its_baking_bounds():
	var terrain = add_terrain(hills(), {collision_enabled = true})
	add(Camera3D.new(), {current = true})
	terrain.update_chunks()
	await physics_frames(2)
	var mesh = NavigationMesh.new()
	check_equal(_parsed_triangles(mesh), 2 * 149 * 90, "the triangles")
	mesh.filter_baking_aabb = AABB(Vector3(0, -50, 0), Vector3(10, 100, 10))
	check_near(_parsed_triangles(mesh), 300, 100, "those within 10 m by 10 m")


func test_a_path_goes_round_blocked_cells():
	var ground = _meadow()
	var cells = PackedByteArray()
	cells.resize(100)
	for row in 7:
		cells[row * 10 + 5] = 1
	var region = _add_region()
	add_terrain(ground, {transform = region.transform.inverse() * ground.pose}, region)
	region.get_child(0).set_walkability(Vector2i(10, 10), cells)
	await _check_detour(region, ground)


func test_a_path_goes_round_holes():
	var ground = _meadow()
	ground.cut_hole(Rect2i(21, 0, 3, 28))
	var region = _add_region()
	add_terrain(ground, {transform = region.transform.inverse() * ground.pose}, region)
	await _check_detour(region, ground)


func _meadow():
	var ground = ReferenceTerrain.new(
		Vector2i(41, 41), func(column, row): return 0.1 * column + 0.05 * row
	)
	ground.pose = Transform3D(Basis(Vector3.UP, 0.6).scaled(Vector3(-1, 1, 1)), Vector3(30, 2, -8))
	return ground


func _add_region():
	var properties = {navigation_mesh = NavigationMesh.new(), position = Vector3(7, 1, -3)}
	return add(NavigationRegion3D.new(), properties.merged({rotation = Vector3(0, 1, 0)}))


## The barrier runs along columns 20 to 24, from the first row to row 28.
func _check_detour(region, ground):
	region.bake_navigation_mesh(false)
	var ends = [ground.point(Vector2(5, 5)), ground.point(Vector2(36, 5))]
	var map = get_world_3d().navigation_map
	var find_path = func():
		if NavigationServer3D.map_get_iteration_id(map) == 0:
			return []
		return NavigationServer3D.map_get_path(map, ends[0], ends[1], true)
	if not await until(func(): return not find_path.call().is_empty(), "a path"):
		return
	var path = find_path.call()
	check_near(path[0], ends[0], 0.7, "the start")
	check_near(path[-1], ends[1], 0.7, "the end")
	for index in path.size() - 1:
		for step in 50:
			var spot = ground.spot_under(path[index].lerp(path[index + 1], step / 50.0))
			check(not Rect2(20, 0, 4, 27.5).has_point(spot), "%s to be off the barrier" % spot)


func _parsed_triangles(mesh):
	var geometry = NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(mesh, geometry, self)
	return geometry.get_indices().size() / 3


func _centres(faces):
	return range(0, faces.size(), 3).map(
		func(at): return (faces[at] + faces[at + 1] + faces[at + 2]) / 3.0
	)
