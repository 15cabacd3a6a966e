extends "res://support/terrain_case.gd"
## Edits at run time: what they change, what they share, and who hears of them.

const TILE_BYTES = 65 * 65 * 4


func test_random_edits_give_the_samples_of_a_plain_array():
	var ground = hills().randomize_transform(random)
	var terrain = add_terrain(ground)
	var regions = [Rect2i(0, 0, 1, 1), Rect2i(149, 90, 1, 1), Rect2i(64, 0, 1, 91)]
	for _edit in 12:
		var corner = Vector2i(random.randi() % 150, random.randi() % 91)
		var region = Rect2i(corner, Vector2i(random.randi_range(1, 70), random.randi_range(1, 70)))
		regions.append(region.intersection(Rect2i(Vector2i.ZERO, ground.size)))
	for region in regions:
		terrain.set_heights(region, ground.edit(region, ReferenceTerrain.rough_hills(random)))
		check(terrain.heightmap.get_samples() == ground.samples, "the samples after %s" % region)
	check_heights(terrain, ground, "the heights")
	check_heights(terrain, ground, "those on a border", spots_over(Rect2i(63, 0, 2, 90)))


func test_edits_open_and_fill_holes_and_move_the_bounds():
	var ground = hills()
	var terrain = add_terrain(ground)
	var region = Rect2i(63, 63, 2, 2)
	for level in [NAN, 50.0, 0.0]:
		terrain.set_heights(region, ground.edit(region, func(_column, _row): return level))
		check_heights(terrain, ground, "the heights at %s" % level, spots_over(region.grow(2)))
		check_near(terrain.get_aabb().end.y, ground.bounds().end.y, MILLIMETRE, "the top")


func test_an_edit_copies_only_the_tiles_that_it_touches():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe({resolution = 513})})
	var held = []
	for case in [
		[Rect2i(70, 70, 50, 50), 1], [Rect2i(128, 9, 1, 1), 2], [Rect2i(250, 250, 9, 9), 4]
	]:
		held.append(terrain.get_heightmap_data())
		mark_stats()
		terrain.set_heights(case[0], hills(case[0].size).samples)
		check_growth({live_blobs = case[1] + 1}, "after an edit of %s" % case[0])
		check_near(growth("live_bytes") / float(TILE_BYTES), case[1], 0.9, "the tiles' worth added")


func test_edits_that_nobody_holds_are_freed():
	var terrain = add_terrain(hills())
	terrain.set_heights(Rect2i(5, 5, 1, 1), [-1])
	mark_stats()
	for level in 50:
		terrain.set_heights(Rect2i(5, 5, 1, 1), [level])
	check_growth({live_blobs = 0, live_bytes = 0}, "after 50 edits")


func test_other_holders_keep_the_old_heights():
	var ground = hills()
	var terrain = add_terrain(ground)
	var data = terrain.heightmap
	var other = add(TerrainProvider3D.new(), {heightmap = data})
	var snapshot = SceneSnapshot.capture(terrain)
	var region = Rect2i(10, 10, 5, 5)
	terrain.set_heights(region, hills(region.size).samples)
	check(terrain.heightmap != data, "another heightmap")
	check(data.get_samples() == ground.samples, "the old samples")
	check_heights(other, ground, "the other provider's heights", spots_over(region))
	var point = ground.point(Vector2(12.2, 12.3))
	var ray = snapshot.trace_ray(point + Vector3.UP * 20.0, Vector3.DOWN)
	check_near(ray.position, point, MILLIMETRE, "the old snapshot's hit")


func test_the_same_samples_have_the_same_id_however_they_were_reached():
	var ground = hills()
	var terrain = add_terrain(ground)
	var region = Rect2i(60, 60, 9, 9)
	terrain.set_heights(region, ground.edit(region, ReferenceTerrain.smooth_hills))
	check_equal(terrain.heightmap.get_blob_id(), ground.to_heightmap().get_blob_id(), "the id")


func test_an_edit_to_a_recipe_resets_the_scales_and_lasts_until_the_recipe_changes():
	for storage in 4:
		var descriptor = recipe({storage = storage})
		var ground = ground_of(descriptor)
		var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor})
		configure(terrain, {cell_size = Vector2(9, 9), height_scale = 5.0})
		var region = Rect2i(10, 10, 40, 40)
		terrain.set_heights(region, ground.edit(region, ReferenceTerrain.smooth_hills))
		check_equal([terrain.cell_size, terrain.height_scale], [Vector2.ZERO, 1.0], "the scales")
		await frames(1)
		check_heights(terrain, ground, "the edited heights")
		descriptor.seed = 1
		check_heights(terrain, ground_of(descriptor), "the new recipe's heights")
		check(terrain.heightmap == null, "no heightmap")


func test_an_edit_to_a_recipe_survives_whatever_leaves_its_heights_alone():
	var noisy = {noise = FastNoiseLite.new()}
	for case in [
		[{}, func(it): it.descriptor = it.descriptor],
		[{}, func(it): it.descriptor = it.descriptor.duplicate()],
		[{}, func(it): it.heightmap = it.heightmap],
		[{}, func(it): it.descriptor.storage = HeightmapDescriptor.STORAGE_PACKED],
		[{}, func(it): it.descriptor.offset = it.descriptor.offset],
		[{}, func(it): configure(configure(it.descriptor, {seed = 9}), {seed = 0})],
		[{octaves = 1}, func(it): configure(it.descriptor, {gain = 0.9, lacunarity = 3.0})],
		[noisy, func(it): it.descriptor.seed = 9],
		[noisy, func(it): it.descriptor.noise.emit_changed()],
		[noisy, func(it): it.descriptor.noise = it.descriptor.noise.duplicate()],
	]:
		var terrain = add(TerrainProvider3D.new(), {descriptor = recipe(case[0])})
		terrain.set_heights(Rect2i(32, 32, 1, 1), [-9.0])
		case[1].call(terrain)
		await frames(1)
		check_equal(
			terrain.get_height(0, 0), -9.0, "the height after change %d" % get_child_count()
		)
		check_equal(terrain.get_warnings(), PackedStringArray(), "the warnings")
		terrain.descriptor.max_height = 5.0
		check(terrain.get_height(0, 0) >= 0.0, "new heights to end the edit")


func test_a_bad_edit_is_refused_whole():
	var ground = hills(Vector2i(9, 7))
	var terrain = add_terrain(ground, {name = "Hills"})
	for edit in [
		[Rect2i(8, 0, 2, 1), [1, 2]],
		[Rect2i(0, -1, 1, 2), [1, 2]],
		[Rect2i(3, 3, -1, -2), [1, 2]],
		[Rect2i(2147483647, 0, 2, 1), [1, 2]],
		[Rect2i(0, 0, 2, 2), [1, 2, 3]],
		[Rect2i(0, 0, 2, 1), [1, INF]],
	]:
		terrain.set_heights(edit[0], edit[1])
		check_logged_once(["Hills"])
	check(terrain.heightmap.get_samples() == ground.samples, "the old samples")
	add(TerrainProvider3D.new(), {name = "Flat"}).set_heights(Rect2i(0, 0, 1, 1), [1])
	check_logged_once(["Flat"])


func test_terrain_changed_comes_once_in_the_frame_after_a_change():
	var terrain = add_terrain(hills(Vector2i(9, 9)))
	await frames(2)
	var heard = []
	terrain.terrain_changed.connect(func(): heard.append(terrain.get_height(0, 0)))
	var changes = {
		edit = func(): terrain.set_heights(Rect2i(4, 4, 1, 1), [random.randf()]),
		scale = func(): terrain.height_scale += 1.0,
		cells = func(): terrain.cell_size += Vector2.ONE,
		grid = func(): terrain.set_walkability(Vector2i(8, 8), random_bytes(64)),
		heightmap = func(): terrain.heightmap = hills(Vector2i(5, 5)).to_heightmap(),
	}
	for label in changes:
		heard.clear()
		changes[label].call()
		changes[label].call()
		check_equal(heard, [], "the signals during the change of " + label)
		await frames(3)
		check_equal(heard, [terrain.get_height(0, 0)], "the signals after the change of " + label)
	heard.clear()
	configure(terrain, {material = material_of(Color.RED), lod_distance = 3.0})
	await frames(3)
	check_equal(heard, [], "the signals after changes to the look")


func test_a_listener_may_edit_the_terrain():
	var terrain = add_terrain(hills(Vector2i(9, 9)), {collision_enabled = true})
	var flatten = func(): terrain.set_heights(Rect2i(4, 4, 1, 1), [7])
	terrain.terrain_changed.connect(flatten, CONNECT_ONE_SHOT)
	terrain.height_scale = 2.0
	await frames(3)
	check_equal(terrain.get_height(0, 0), 14.0, "the height")
