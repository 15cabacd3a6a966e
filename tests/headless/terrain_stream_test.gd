extends "res://support/terrain_case.gd"
## A streamer's regions: which are loaded, how they meet, and what stands on them.

const REGION = {resolution = 65, world_size = 128.0, seed = 3}


func test_regions_load_around_the_viewer_and_unload_behind_it():
	var streamer = _stream({view_distance = 100.0})
	var camera = add(Camera3D.new(), {current = true})
	var loaded = {}
	streamer.region_loaded.connect(func(region, provider): loaded[region] = provider)
	streamer.region_unloaded.connect(func(region): loaded.erase(region))
	for middle in [Vector2i.ZERO, Vector2i(-40, 7)]:
		camera.position = Vector3(middle.x, 0.3, middle.y) * 128.0
		await frames(2)
		var is_near = func(it): return (it - middle).length_squared() <= 2
		await until(
			func(): return loaded.size() == 9 and loaded.keys().all(is_near), "nine regions"
		)
		check(loaded == streamer.get_providers() and not streamer.is_loading(), "the same regions")
		await until(func(): return not loaded[middle].get_chunks().is_empty(), "chunks")
	check_equal(streamer.get_child_count(), 0, "the public children")


func test_the_ground_is_the_recipe_without_end_and_without_cracks():
	var streamer = _stream({position = Vector3(5, 2, -9), rotation = Vector3(0, 0.4, 0)})
	var whole = recipe(REGION.merged({resolution = 193, world_size = 384.0}, true))
	var terrain = add(TerrainProvider3D.new(), {descriptor = whole, transform = streamer.transform})
	var places = range(200).map(func(_index): return streamer.transform * random_vector(190.0))
	var heights = func(node): return places.map(func(it): return node.get_height(it.x, it.z))
	check_all_near(heights.call(streamer), heights.call(terrain), MILLIMETRE, "the heights")
	_check_edges(streamer)


func test_files_meet_with_no_crack_and_a_missing_one_is_no_ground():
	for region in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 1), Vector2i(-1, 0)]:
		var path = temp_path("part_%d_%d.exr" % [region.x, region.y])
		check_equal(hills(Vector2i(32, 32)).to_heightmap().save_file(path), OK, "writing")
	write_file("part_3_0.exr", "not a picture")
	var files = {file_pattern = temp_path("part_{x}_{z}.exr"), region_size = 128.0}
	var streamer = _stream(files.merged({height_scale = 2.0, view_distance = 200.0}))
	add(Camera3D.new(), {current = true})
	streamer.update_regions()
	check_equal(streamer.get_providers().size(), 5, "the regions")
	_check_edges(streamer)
	var first = HeightmapData.load_file(temp_path("part_-1_0.exr")).get_sample(0, 0)
	check_near(streamer.get_height(-191.999, -63.999), 2.0 * first, 0.01, "a corner")
	check(
		is_nan(streamer.get_height(0, -128)) and not streamer.is_walkable(0, 0, -128), "no ground"
	)
	check(is_nan(streamer.get_height(384, 0)), "no ground for a bad file")
	check_logged_once(["part_3_0.exr"])


func test_the_budget_keeps_the_nearest_regions_and_holds_under_queries():
	var streamer = _stream({view_distance = 1000.0, memory_budget_mb = 10})
	add(Camera3D.new(), {current = true})
	streamer.update_regions()
	var regions = streamer.get_providers().keys()
	check(regions.size() == 9 and regions.all(func(it): return it.length() < 1.5), "the nearest")
	check("memory_budget_mb" in streamer.get_warnings()[0], "a warning")
	for index in 50:
		check(is_finite(streamer.get_height(5000.0 + 128.0 * index, 0.0)), "a height far away")
	check(streamer.get_providers().size() <= 10, "one region beyond the budget at most")
	await until(func(): return streamer.get_memory_usage() <= 10 << 20, "the budget to hold")


func test_nothing_falls_through_however_it_arrives():
	var streamer = _stream({view_distance = 0.0})
	var places = range(4).map(func(index): return Vector3(3000.0 * index + 63.9, 33.0, -2000.0))
	var ball = add(RigidBody3D.new(), {lock_rotation = true, linear_damp = 1.0})
	add(CollisionShape3D.new(), {shape = SphereShape3D.new()}, ball)
	var walker = add(KinematicCharacterController3D.new(), {position = places[1]})
	var crowd = add(CharacterCrowd3D.new())
	crowd.set_positions([places[2]])
	await physics_frames(2)
	ball.position = places[0]
	for tick in 300:
		await get_tree().physics_frame
		if tick == 100:
			walker.position = places[3]
		walker.step(1.0 / 60.0)
		crowd.step(1.0 / 60.0)
	for point in [ball.position + Vector3.DOWN * 0.5, walker.position, crowd.get_positions()[0]]:
		check_near(point.y, streamer.get_height(point.x, point.z), 0.2, "the height of %s" % point)
	var shapes = streamer.get_providers().values().map(
		func(it): return it.get_collision_shape_count()
	)
	check(shapes.count(0) > 0 and shapes.max() == 1, "shapes only near bodies, not %s" % [shapes])


func test_a_walker_crosses_regions_as_it_does_one_terrain():
	var streamer = _stream({view_distance = 0.0, collision_enabled = false})
	var start = {
		position = Vector3(0, streamer.get_height(0, 9), 9), move_velocity = Vector3(9, 0, 4)
	}
	var walker = add(KinematicCharacterController3D.new(), start)
	var on_floor = []
	for _tick in 3000:
		walker.step(1.0 / 60.0)
		on_floor.append(walker.is_on_floor())
	check(walker.position.x > 400.0, "a walk over three edges, not to %s" % walker.position)
	check_share(on_floor, 0.999, "of ticks on the floor")


func test_edits_cross_edges_outlast_unloading_and_can_be_undone_and_saved():
	var layers = layers_of([Color.RED, Color.GREEN])
	var streamer = _stream({view_distance = 0.0, texture_layers = layers})
	var corner = Vector3(64, 0, 64)
	var unedited = streamer.get_height(64, 64)
	streamer.sculpt(TerrainProvider3D.SCULPT_RAISE, corner, 20.0, 5.0)
	check_near(streamer.get_height(64, 64), unedited + 5.0, MILLIMETRE, "the raised corner")
	streamer.sculpt(TerrainProvider3D.SCULPT_NOISE, corner, 30.0, 2.0)
	streamer.sculpt(TerrainProvider3D.SCULPT_SMOOTH, corner + Vector3(3, 0, -2), 40.0, 1.0)
	streamer.paint(1, corner, 20.0, 1.0)
	streamer.paint_walkability(false, corner, 5.0)
	_check_edges(streamer)
	var read = func(node):
		return [
			node.get_height(66, 61), node.get_layer_weight(1, 60, 66), node.is_walkable(63, 0, 63)
		]
	var edited = read.call(streamer)
	var edits = streamer.edits
	check_equal([edits.size(), edited[2]], [4, false], "the edited regions, and the blocked cell")
	await until(func(): return streamer.get_providers().is_empty(), "every region to be unloaded")
	var scene = save_scene(streamer, "world.tscn")
	check_equal(read.call(streamer), edited, "the edits after loading again")
	streamer.edits = {}
	check_equal(streamer.get_height(64, 64), unedited, "the height with no edits")
	streamer.edits = edits
	check_equal(read.call(streamer), edited, "the edits when they are assigned again")
	check_equal(read.call(add(load(scene).instantiate())), edited, "the saved edits")
	check(FileAccess.get_file_as_bytes(scene).size() < 10_000, "no samples in the scene")


func test_plants_and_stills_wait_for_their_regions():
	var streamer = _stream({view_distance = 50.0})
	var scatter = add(TerrainScatter3D.new(), {mesh = BoxMesh.new(), density = 4.0}, streamer)
	configure(scatter, {view_distance = 20.0, material_override = unshaded(Color.RED)})
	var view = {position = Vector3(5056, 60, 0), rotation = Vector3(-PI / 2, 0, 0), fov = 5.0}
	var film = add_film(view.merged({film_size = Vector2i(8, 8)}))
	check_near(Picture.center(film.render_now()), Color.RED, 0.01, "plants on an edge, in a still")


func test_a_new_recipe_replaces_the_ground_and_bad_input_is_refused():
	var streamer = _stream({name = "World"})
	var height = streamer.get_height(10, 10)
	streamer.descriptor.max_height *= 2.0
	check_near(streamer.get_height(10, 10), 2.0 * height, MILLIMETRE, "the height")
	check(is_nan(streamer.get_height(NAN, 0)) and is_nan(streamer.get_height(1e30, 0)), "no height")
	check_logged_once(["World", "finite"])
	streamer.sculpt(0, Vector3.ZERO, 1e6, 1.0)
	check_logged_once(["World", "too large"])
	check_refused(streamer, "view_distance", [-1.0, NAN])
	check_refused(streamer, "memory_budget_mb", [0])
	streamer.file_pattern = "res://no_placeholders.exr"
	check("{x}" in streamer.get_warnings()[0], "a warning about the pattern")


func test_a_provider_can_have_shapes_near_bodies_only():
	var large = {descriptor = recipe({resolution = 513, world_size = 512.0})}
	var terrain = add(TerrainProvider3D.new(), large.merged({collision_distance = 8.0}))
	terrain.collision_enabled = true
	check_equal(terrain.get_collision_shape_count(), 0, "the shapes with no body")
	var ball = add(RigidBody3D.new(), {lock_rotation = true})
	add(CollisionShape3D.new(), {shape = SphereShape3D.new()}, ball)
	for place in [Vector3(30, 0, 30), Vector3(-220, 0, 160)]:
		terrain.sculpt(TerrainProvider3D.SCULPT_FLATTEN, place, 30.0, 1.0)
		ball.position = place + Vector3.UP
		await physics_frames(40)
		check_near(ball.position, place + Vector3.UP * 0.5, 0.1, "where the ball rests")
		check_equal(terrain.get_collision_shape_count(), 1, "the shapes")
	terrain.collision_distance = 0.0
	check_equal(terrain.get_collision_shape_count(), 64, "the shapes of the whole")


func _stream(properties):
	return add(TerrainStreamer3D.new(), properties.merged({descriptor = recipe(REGION)}))


## Every two regions side by side must have the same samples on their edge, to the bit.
func _check_edges(streamer):
	var providers = streamer.get_providers()
	var pairs = 0
	for region in providers:
		for step in [Vector2i.RIGHT, Vector2i.DOWN].filter(
			func(it): return region + it in providers
		):
			var near = providers[region].get_heightmap_data()
			var far = providers[region + step].get_heightmap_data()
			var last = near.get_size().x - 1
			var agrees = func(along):
				var at = Vector2i(step.y, step.x) * along
				var own = near.get_sample(at.x + step.x * last, at.y + step.y * last)
				return own == far.get_sample(at.x, at.y)
			check(range(last + 1).all(agrees), "one edge from %s to %s" % [region, region + step])
			pairs += 1
	check(pairs >= 4, "regions side by side")
