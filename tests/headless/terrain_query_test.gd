extends "res://support/terrain_case.gd"
## Heights and normals in world space, against a surface worked out in script.

const BILINEAR = TerrainProvider3D.INTERPOLATION_BILINEAR


func test_the_first_sample_lies_at_minus_x_and_minus_z():
	var data = HeightmapData.from_samples(Vector2i(3, 2), [1, 2, 3, 4, 8, 6])
	var terrain = add(TerrainProvider3D.new(), {heightmap = data, cell_size = Vector2(2, 10)})
	var places = [Vector2(-2, -5), Vector2(2, -5), Vector2(-2, 5), Vector2(2, 5), Vector2(-1, 0)]
	check_equal(terrain.get_heights(places), PackedFloat32Array([1, 3, 4, 6, 3]), "the heights")
	terrain.interpolation = BILINEAR
	check_equal(terrain.get_height(-1, 0), 3.75, "the bilinear height in the middle of a cell")


func test_triangles_follow_any_translation_yaw_and_scale():
	for mirror in MIRRORS + [Vector3(1, -1, 1), Vector3(-1, -1, -1)]:
		var ground = hills().randomize_transform(random, mirror)
		var terrain = add_terrain(ground)
		check_heights(terrain, ground, "the heights with signs %s" % mirror)
		var spots = ground.random_spots(200, random)
		var normals = spots.map(func(spot): return _normal_at(terrain, ground.place(spot)))
		check_all_near(normals, spots.map(ground.normal), 0.001, "normals with signs %s" % mirror)
		var bounds = ground.bounds()
		check_near(terrain.get_aabb().position.y, bounds.position.y, MILLIMETRE, "the lowest point")
		check_near(terrain.get_aabb().position, bounds.position, MILLIMETRE, "the low corner")
		check_near(terrain.get_aabb().end, bounds.end, MILLIMETRE, "the high corner")


func test_bilinear_heights_and_normals_follow_them_too():
	for mirror in MIRRORS:
		var ground = hills().randomize_transform(random, mirror)
		var terrain = add_terrain(ground, {interpolation = BILINEAR})
		var spots = ground.random_spots(200, random)
		var places = spots.map(ground.place)
		var heights = places.map(func(place): return height_at(terrain, place))
		check_all_near(heights, spots.map(ground.bilinear_height), MILLIMETRE, "the heights")
		var normals = places.map(func(place): return _normal_at(terrain, place))
		check_all_near(normals, spots.map(_bilinear_normal.bind(ground)), 0.002, "the normals")


func test_heights_are_right_on_and_beside_every_tile_border():
	for size in [Vector2i(2, 2), Vector2i(65, 66), Vector2i(129, 64), Vector2i(3, 131)]:
		var ground = hills(size)
		var spots = []
		for column in [0, 0.5, 1, 63, 63.5, 64, 64.5, 65, 127.5, 128]:
			for row in [0, 0.25, 1, 63, 63.75, 64, 64.25, 65, 128, 129.5, 130]:
				spots.append(Vector2(column, row).min(size - Vector2i.ONE))
		check_heights(add_terrain(ground), ground, "the heights at size %s" % size, spots)


func test_queries_follow_a_moved_parent_and_new_scales_at_once():
	var ground = hills()
	var parent = add(Node3D.new())
	var terrain = add_terrain(ground, {}, parent)
	for _move in 3:
		ground.randomize_transform(random)
		configure(terrain, {cell_size = ground.cell_size, height_scale = ground.height_scale})
		parent.transform = ground.pose
		check_heights(terrain, ground, "the heights")


func test_a_tilt_is_ignored_with_a_warning():
	var ground = hills()
	ground.pose = Transform3D(Basis(Vector3.UP, 0.7), Vector3(3, 4, 5))
	var terrain = add_terrain(ground)
	check_equal(terrain.get_warnings(), PackedStringArray(), "the warnings when level")
	terrain.rotation.x = 0.3
	check_heights(terrain, ground, "the heights")
	check("tilt" in "".join(terrain.get_warnings()).to_lower(), "a warning about the tilt")


func test_off_the_terrain_the_edge_goes_on():
	var ground = hills().randomize_transform(random)
	var terrain = add_terrain(ground)
	for pair in [
		[Vector2(-30, 20.3), Vector2(0, 20.3)],
		[Vector2(170, 70.6), Vector2(149, 70.6)],
		[Vector2(100.4, -5), Vector2(100.4, 0)],
		[Vector2(8.7, 200), Vector2(8.7, 90)],
		[Vector2(-5000, 5000), Vector2(0, 90)],
	]:
		var place = ground.place(pair[0])
		check_near(height_at(terrain, place), ground.height(pair[1]), MILLIMETRE, "the height")
		if pair[0].length() < 1000:
			check_near(_normal_at(terrain, place), ground.normal(pair[1]), 0.001, "the normal")
	check(is_finite(terrain.get_height(1e30, -1e30)), "a height far away")


func test_a_hole_takes_the_six_triangles_round_it():
	for hole in [Vector2i(20, 30), Vector2i(64, 64), Vector2i(128, 63)]:
		var ground = hills().randomize_transform(random)
		ground.cut_hole(Rect2i(hole, Vector2i.ONE))
		var terrain = add_terrain(ground)
		var spots = spots_over(Rect2i(hole - Vector2i(2, 2), Vector2i(4, 4)))
		check_heights(terrain, ground, "the heights round %s" % hole, spots)
		var missing = spots.map(ground.place).filter(
			func(at): return is_nan(height_at(terrain, at))
		)
		check_equal(missing.size(), 6, "the triangles missing")
		for place in missing:
			check_equal(_normal_at(terrain, place), Vector3.UP, "the normal over a hole")


func test_bilinear_ground_has_the_same_holes():
	var ground = hills()
	ground.cut_hole(Rect2i(64, 30, 1, 1))
	var terrain = add_terrain(ground, {interpolation = BILINEAR})
	for spot in spots_over(Rect2i(62, 28, 4, 4)):
		var place = ground.place(spot)
		var is_hole = is_nan(ground.height(spot))
		check_equal(is_nan(height_at(terrain, place)), is_hole, "a hole at %s" % spot)
		check(_normal_at(terrain, place).is_normalized(), "a normal at %s" % spot)


func test_ground_that_is_all_holes_has_no_height_and_finite_bounds():
	var terrain = add_terrain(
		ReferenceTerrain.new(Vector2i(70, 3), func(_column, _row): return NAN)
	)
	terrain.collision_enabled = true
	add(Camera3D.new(), {current = true})
	terrain.update_chunks()
	await frames(2)
	check(is_nan(terrain.get_height(0.2, 0.3)), "no height")
	check(terrain.get_aabb().is_finite(), "finite bounds")
	var ray = capture().trace_ray(Vector3.UP, Vector3.DOWN)
	check_equal(ray.status, SceneSnapshot.STATUS_ESCAPED, "the status of a ray")


func test_batches_of_any_length_give_what_single_queries_give():
	var ground = hills().randomize_transform(random, MIRRORS[1])
	ground.cut_hole(Rect2i(40, 40, 30, 20))
	var terrain = add_terrain(ground)
	for interpolation in 2:
		terrain.interpolation = interpolation
		for count in [1, 7, 33, 20_011]:
			var places = range(count).map(
				func(_index): return ground.place(Vector2(random.randf(), random.randf()) * 170.0)
			)
			var heights = places.map(func(place): return height_at(terrain, place))
			check_all_near(terrain.get_heights(places), heights, 0.0001, "%d heights" % count)
			var normals = places.map(func(place): return _normal_at(terrain, place))
			check_all_near(terrain.get_normals(places), normals, 0.0001, "%d normals" % count)
	check_equal(terrain.get_heights([]), PackedFloat32Array(), "no heights")
	check_equal(terrain.get_normals([]), PackedVector3Array(), "no normals")


func test_a_coordinate_that_is_not_finite_is_an_error():
	for terrain in [add_terrain(hills()), add(TerrainProvider3D.new())]:
		for bad in [NAN, INF, -INF]:
			check(is_nan(terrain.get_height(bad, 0)), "no height")
			check_logged_once([terrain.name, "finite"])
			check_equal(terrain.get_normal(0, bad), Vector3.UP, "the normal")
			check_logged_once([terrain.name, "finite"])
			check(not terrain.is_walkable(0, bad, 0), "no footing")
			check_logged_once([terrain.name, "finite"])


func test_a_batch_with_bad_points_answers_the_rest_with_one_error():
	var terrain = add_terrain(hills())
	var places = [Vector2(NAN, 0), Vector2(1.2, 2.3), Vector2(0, INF)]
	var heights = [NAN, terrain.get_height(1.2, 2.3), NAN]
	check_all_near(terrain.get_heights(places), heights, 0.0001, "the heights")
	check_logged_once(["finite"])
	var normals = [Vector3.UP, terrain.get_normal(1.2, 2.3), Vector3.UP]
	check_all_near(terrain.get_normals(places), normals, 0.0001, "the normals")
	check_logged_once(["finite"])


func test_with_no_source_the_ground_is_flat_and_endless():
	var terrain = add(TerrainProvider3D.new(), {position = Vector3(5, -2.5, 1)})
	for source in [null, hills().to_heightmap()]:
		terrain.heightmap = source
		terrain.get_height(0, 0)
		terrain.heightmap = null
		check_equal(terrain.get_height(9000, -9000), -2.5, "the height")
		check_equal(terrain.get_heights([Vector2.ONE]), PackedFloat32Array([-2.5]), "the batch")
		check_equal(terrain.get_normal(3, 4), Vector3.UP, "the normal")
		check(terrain.is_walkable(9000, 0, -9000), "footing")
		check(terrain.get_heightmap_data() == null, "no heightmap")


func test_a_heightmap_is_used_before_a_descriptor_which_brings_its_own_scales():
	var ground = hills().randomize_transform(random)
	var terrain = add_terrain(ground, {descriptor = recipe()})
	check_heights(terrain, ground, "the heightmap's heights")
	check_growth({builds = 0}, "with an unused descriptor")
	terrain.heightmap = null
	var expected = configure(ground_of(recipe()), {pose = ground.pose})
	check_heights(terrain, expected, "the descriptor's heights")
	check_equal(terrain.get_heightmap_data().get_blob_id(), recipe().get_blob_id(), "the id in use")


func test_a_provider_outside_the_tree_answers_by_its_own_transform():
	var ground = hills().randomize_transform(random)
	var terrain = ground.to_provider()
	check_heights(terrain, ground, "the heights before it enters")
	add_child(terrain)
	await frames(1)
	remove_child(terrain)
	terrain.update_chunks()
	check_heights(terrain, ground, "the heights after it leaves")
	terrain.free()
	check_growth({live_blobs = 0}, "after freeing")


func test_a_provider_with_no_width_gives_no_infinities_and_recovers():
	messages.tolerate_engine()
	var ground = hills()
	var terrain = add_terrain(ground, {name = "Thin", collision_enabled = true})
	add(Camera3D.new(), {current = true})
	terrain.basis = Basis.from_scale(Vector3(0, 1, 1))
	await frames(3)
	check(not is_inf(terrain.get_height(1, 1)), "no infinite height")
	check(terrain.get_normal(1, 1).is_finite(), "a finite normal")
	check(messages.claim(["Thin"]) <= 3, "no stream of errors")
	terrain.basis = Basis.IDENTITY
	check_heights(terrain, ground, "the heights when mended")


func test_ground_that_reaches_too_far_is_refused_by_queries_and_snapshots():
	var terrain = add_terrain(hills(), {cell_size = Vector2(1, 1e9), collision_enabled = true})
	check(is_nan(terrain.get_height(0, 0)), "no height")
	check_logged_once(["get_height", "beyond"])
	check(capture().get_instance_paths().is_empty(), "no instance")
	check_logged_once(["left out", "beyond"])
	check("beyond" in "".join(terrain.get_warnings()), "a warning")


func test_another_thread_gets_the_same_answers():
	var ground = hills().randomize_transform(random)
	var terrain = add_terrain(ground)
	var thread = Thread.new()
	thread.start(check_heights.bind(terrain, ground, "the heights on a thread"))
	thread.wait_to_finish()


func test_neighbouring_recipes_meet_at_the_same_heights():
	var terrains = [Vector3(100, 0, 30), Vector3(356, 0, 30)].map(
		func(place):
			var descriptor = recipe({offset = Vector2(place.x, place.z)})
			return add(TerrainProvider3D.new(), {descriptor = descriptor, position = place})
	)
	var edge = range(100).map(func(_index): return Vector2(228, random.randf_range(-98, 158)))
	var heights = terrains.map(func(terrain): return terrain.get_heights(edge))
	check_all_near(heights[1], heights[0], 0.00001, "the heights on the shared edge")


func _normal_at(terrain, place):
	return terrain.get_normal(place.x, place.y)


## Central differences are exact here: the surface is straight along each axis of a cell.
func _bilinear_normal(spot, ground):
	var tangents = [Vector2(0.04, 0), Vector2(0, 0.04)].map(
		func(step):
			var run = ground.pose.basis * Vector3(step.x, 0, step.y) * 2.0
			run *= ground.cell_size.dot(step.normalized())
			var rise = ground.bilinear_height(spot + step) - ground.bilinear_height(spot - step)
			return run + Vector3.UP * rise
	)
	var cross = tangents[0].cross(tangents[1]).normalized()
	return cross * signf(cross.y)
