extends "res://support/terrain_case.gd"
## Large terrains are built in the background, once, and no result depends on when they finish.

## The least resolution that is built off the main thread.
const LARGE = 514


func test_a_small_recipe_is_built_at_once():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe({resolution = LARGE - 1})})
	await frames(2)
	check(not terrain.is_building(), "no build in the background")
	check_growth({builds = 1}, "for a small recipe")


func test_a_large_recipe_reports_its_progress_and_ends_with_one():
	var terrain = add(TerrainProvider3D.new())
	await frames(2)
	var events = []
	terrain.build_progress.connect(func(fraction): events.append(fraction))
	var changes = []
	terrain.terrain_changed.connect(func(): changes.append(terrain.is_building()))
	terrain.descriptor = recipe({resolution = 1025})
	check(terrain.is_building(), "a build")
	await until(func(): return not terrain.is_building(), "the build to end")
	await frames(3)
	var sorted = events.duplicate()
	sorted.sort()
	check(events == sorted and events[0] >= 0.0, "fractions that rise, not %s" % [events])
	check_equal([events[-1], events.count(1.0)], [1.0, 1], "the last fraction and its count")
	check_equal(changes, [false], "is_building() at each terrain_changed")
	check_equal(terrain.get_heightmap_data().get_size(), Vector2i(1025, 1025), "the size")


func test_a_large_file_is_read_in_the_background():
	var samples = PackedFloat32Array()
	samples.resize(1025 * 1025)
	samples.fill(6.5)
	var data = configure(HeightmapData.new(), {file = write_file("a.r32", samples.to_byte_array())})
	var terrain = add(TerrainProvider3D.new(), {heightmap = data})
	check(terrain.is_building(), "a build")
	await until(func(): return not terrain.is_building(), "the build to end")
	check_equal(terrain.get_height(3, 4), 6.5, "the height")


func test_queries_edits_and_captures_wait_for_the_build():
	var film = add_film({position = Vector3(0, 50, 0), rotation = Vector3(-PI / 2.0, 0, 0)})
	configure(film, {film_size = Vector2i.ONE, view = FilmCamera3D.VIEW_POSITION})
	var terrain = add(TerrainProvider3D.new())
	var edit = func():
		terrain.set_heights(Rect2i(0, 0, 1, 1), [0])
		return terrain.heightmap.get_sample(257, 257)
	var readers = [
		func(): return terrain.get_height(0, 0),
		func(): return terrain.get_heights([Vector2.ZERO])[0],
		func(): return capture().trace_ray(film.position, Vector3.DOWN).position.y,
		func(): return film.render_now().get_pixel(0, 0).g,
		edit,
	]
	for index in readers.size():
		var properties = {seed = index, offset = Vector2(31, 17), octaves = 1}
		# Every resolution that is odd has a sample at the centre.
		var expected = HeightmapData.from_descriptor(recipe(properties)).get_sample(32, 32)
		terrain.descriptor = recipe(properties.merged({resolution = LARGE + 1}))
		check(terrain.is_building(), "a build")
		check_near(readers[index].call(), expected, MILLIMETRE, "the height by reader %d" % index)


func test_the_old_ground_is_drawn_until_the_new_one_is_built():
	add(Camera3D.new(), {current = true})
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe()})
	terrain.update_chunks()
	terrain.descriptor.resolution = 1025
	var areas = {}
	var is_replaced = func():
		var chunks = terrain.get_chunks()
		areas[chunks.reduce(func(area, chunk): return area + chunk.region.get_area(), 0)] = true
		return 1024 * 1024 in areas
	await until(is_replaced, "the new chunks")
	check_equal(areas.keys(), [64 * 64, 1024 * 1024], "the cells drawn, frame by frame")


func test_the_last_of_several_changes_in_mid_build_wins():
	var descriptor = recipe({resolution = 1025})
	var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor})
	for next_seed in 4:
		descriptor.seed = next_seed
		await frames(1)
	descriptor.resolution = 65
	check_heights(terrain, ground_of(recipe({seed = 3})), "the heights")
	await until(func(): return growth("live_blobs") == 2, "the abandoned builds to be freed")
	await frames(2)
	check_heights(terrain, ground_of(recipe({seed = 3})), "the heights afterwards")


func test_a_provider_may_be_freed_in_mid_build_while_another_waits_for_it():
	var descriptor = recipe({resolution = 1025})
	var terrains = [0, 1].map(
		func(_index): return add(TerrainProvider3D.new(), {descriptor = descriptor})
	)
	await frames(1)
	terrains[0].free()
	check_equal(terrains[1].get_heightmap_data().get_size().x, 1025, "the survivor's size")
	descriptor.seed = 1
	await frames(1)
	terrains[1].free()
	await until(func(): return growth("live_blobs") == 0, "every blob to be freed")


func test_a_listener_may_query_and_free_the_provider():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe({resolution = LARGE})})
	var heights = []
	var listener = func(_fraction):
		heights.append(terrain.get_height(1, 2))
		terrain.queue_free()
	terrain.build_progress.connect(listener, CONNECT_ONE_SHOT)
	await until(func(): return not heights.is_empty(), "progress")
	check(heights[0] > 0.0, "the new ground's height")


func test_quitting_in_mid_build_exits_cleanly():
	var output = run_godot("res://processes/quit_in_mid_build.gd", [BlobCache.directory])
	check("quitting in mid-build" in output, "the process to quit while building")
	check_equal(files_on_disk(), [], "the files left")


func test_a_thousand_providers_with_one_recipe_make_one_build_and_hold_one_copy():
	for resolution in [257, LARGE]:
		mark_stats()
		var group = add(Node3D.new())
		for index in 1000:
			var descriptor = recipe({resolution = resolution})
			add(
				TerrainProvider3D.new(),
				{descriptor = descriptor, position = Vector3.UP * index},
				group
			)
		var heights = group.get_children().map(func(terrain): return terrain.get_height(1, 2))
		check_near(heights[999] - heights[0], 999.0, MILLIMETRE, "the rise from first to last")
		check_growth({builds = 1, disk_hits = 0}, "at a resolution of %d" % resolution)
		check_near(growth("live_bytes") / (4.0 * resolution * resolution), 1.25, 0.25, "the copies")
		group.free()
		await until(func(): return growth("live_blobs") == 0, "the copy to be freed")
