extends "res://support/terrain_case.gd"
## Saved states, which hold ids, and the anchors that keep their blobs.


func test_a_state_has_the_same_size_for_any_terrain():
	var terrain = add(TerrainProvider3D.new())
	check_equal(terrain.save_state().size(), 104, "the size for flat ground")
	terrain.descriptor = recipe({resolution = 300})
	check_equal(terrain.save_state().size(), 104, "the size for a recipe")
	terrain.set_heights(Rect2i(0, 0, 150, 91), hills().samples)
	terrain.set_walkability(Vector2i(100, 100), random_bytes(10_000))
	check_equal(terrain.save_state().size(), 104, "the size with edits and a grid")


func test_a_state_brings_back_heights_scales_and_walkability():
	var ground = hills().randomize_transform(random)
	var terrain = add_terrain(ground, {rollback_window = 1, collision_enabled = true})
	terrain.set_walkability(Vector2i(2, 1), [0, 1])
	var state = terrain.save_state()
	terrain.set_heights(Rect2i(Vector2i.ZERO, ground.size), hills().samples)
	configure(terrain, {cell_size = Vector2(3, 3), height_scale = 9.0})
	terrain.set_walkability(Vector2i(1, 2), [0, 1])
	await physics_frames(2)

	check(terrain.load_state(state), "the state to load")
	check_heights(terrain, ground, "the heights")
	check(is_walkable_at(terrain, ground.place(Vector2(10, 10))), "an open cell")
	check(not is_walkable_at(terrain, ground.place(Vector2(140, 10))), "a blocked cell")
	check_equal(terrain.save_state(), state, "the state saved again")
	await physics_frames(2)
	var point = ground.point(Vector2(30.2, 40.3))
	var hit = physics_ray(point + Vector3.UP * 50.0, Vector3.DOWN)
	check_near(hit.position, point, MILLIMETRE, "the collider")


func test_a_state_brings_back_flat_ground_and_an_unedited_recipe():
	var terrain = add(TerrainProvider3D.new(), {rollback_window = 4})
	var flat = terrain.save_state()
	configure(terrain, {descriptor = recipe(), cell_size = Vector2(9, 9), height_scale = 3.0})
	var unedited = terrain.save_state()
	terrain.set_heights(Rect2i(0, 0, 65, 65), hills(Vector2i(65, 65)).samples)
	terrain.set_walkability(Vector2i.ONE, [1])
	check(terrain.load_state(unedited), "the recipe's state to load")
	check_heights(terrain, ground_of(recipe()), "the recipe's heights")
	check(terrain.is_walkable(0, 0, 0), "no grid")
	check(terrain.load_state(flat), "the flat state to load")
	check_equal(terrain.get_height(3, 4), 0.0, "the flat height")


func test_by_default_states_from_many_edits_ago_load_in_any_order():
	for source in [{heightmap = hills().to_heightmap()}, {descriptor = recipe()}]:
		var terrain = add(TerrainProvider3D.new(), source)
		var states = []
		for tick in 100:
			terrain.set_heights(Rect2i(0, 0, 1, 1), [tick])
			terrain.set_walkability(Vector2i.ONE, [tick])
			states.append(terrain.save_state())
		terrain.heightmap = hills().to_heightmap()
		await frames(2)
		for tick in [0, 99, 1, 50]:
			check(terrain.load_state(states[tick]), "tick %d to load" % tick)
			check_equal(terrain.heightmap.get_sample(0, 0), float(tick), "the sample")
			check_equal(terrain.get_walkability().get_bytes()[0], tick, "the grid")


func test_a_loaded_state_stays_within_reach_until_its_provider_is_freed():
	var first = add_terrain(hills())
	var state = first.save_state()
	var second = add(TerrainProvider3D.new())
	second.load_state(state)
	first.free()
	second.set_heights(Rect2i(0, 0, 1, 1), [40])
	check(second.load_state(state), "the state to load again")
	second.free()
	check_growth({live_blobs = 0}, "with both freed")


func test_another_provider_can_load_a_state():
	var ground = hills().randomize_transform(random)
	var other = add(TerrainProvider3D.new(), {transform = ground.pose})
	check(other.load_state(add_terrain(ground).save_state()), "the state to load")
	check_heights(other, ground, "the heights")


func test_a_state_whose_heights_are_gone_is_refused_and_changes_nothing():
	var terrain = add_terrain(hills(), {name = "Hills", rollback_window = -1})
	terrain.set_walkability(Vector2i.ONE, [1])
	var state = terrain.save_state()
	terrain.set_heights(Rect2i(0, 0, 1, 1), [40])
	terrain.height_scale = 2.0
	terrain.clear_walkability()
	var current = terrain.save_state()
	check(not terrain.load_state(state), "a refusal")
	check_logged_once(["Hills"])
	check_equal(terrain.save_state(), current, "the state")


func test_holding_the_heightmap_or_its_shared_blob_anchors_a_state():
	var ground = hills()
	var terrain = add_terrain(ground, {rollback_window = -1})
	for find_anchor in [
		terrain.get_heightmap_data,
		func(): return BlobCache.try_get(terrain.heightmap.get_blob_id())
	]:
		var anchors = [find_anchor.call()]
		var state = terrain.save_state()
		terrain.set_heights(Rect2i(Vector2i.ZERO, ground.size), hills().samples)
		check(terrain.load_state(state), "the state to load with %s" % anchors)
		check_heights(terrain, ground, "the heights")


func test_the_window_anchors_just_the_latest_saves():
	var terrain = add_terrain(hills(), {rollback_window = 4})
	mark_stats()
	var states = []
	for tick in 20:
		terrain.set_heights(Rect2i(0, 0, 1, 1), [tick])
		states.append(terrain.save_state())
	check_growth({live_blobs = 3 * 2}, "for three older roots and tiles")
	check(not terrain.load_state(states[15]), "the fifth latest to be gone")
	check_logged_once()
	for tick in [17, 16, 19, 18]:
		check(terrain.load_state(states[tick]), "tick %d to load" % tick)
		check_equal(terrain.heightmap.get_sample(0, 0), float(tick), "the sample")
	terrain.rollback_window = -1
	check_growth({live_blobs = 0}, "with no window")


func test_the_last_16_distinct_grids_are_always_anchored():
	var terrain = add(TerrainProvider3D.new(), {rollback_window = -1})
	var states = []
	for tick in 17:
		var cells = range(17).map(func(cell): return int(cell == tick))
		terrain.set_walkability(Vector2i(17, 1), cells)
		for _repeat in 3:
			terrain.save_state()
		states.append(terrain.save_state())
	check(terrain.load_state(states[1]), "the 16th latest to load")
	check(not terrain.is_walkable(-7, 0, 0) and terrain.is_walkable(8, 0, 0), "its blocked cell")
	check(not terrain.load_state(states[0]), "the 17th latest to be gone")
	check_logged_once()


func test_bytes_that_are_no_state_are_refused():
	var terrain = add_terrain(hills(Vector2i(9, 9)), {name = "Hills"})
	var state = terrain.save_state()
	var garbage = [PackedByteArray(), state.slice(0, 103), state + state, random_bytes(104)]
	for filler in [0, 255]:
		garbage.append(state.duplicate())
		garbage[-1].fill(filler)
	for bytes in garbage:
		check(not terrain.load_state(bytes), "a refusal of " + bytes.hex_encode())
		check_logged_once(["Hills"])
	check_equal(terrain.save_state(), state, "the state")


func test_a_damaged_state_is_refused_or_gives_finite_ground():
	var terrain = add_terrain(hills(Vector2i(9, 9)), {rollback_window = 1})
	var state = terrain.save_state()
	for index in state.size() - 1:
		var damaged = state.duplicate()
		damaged.encode_u16(index, 0xFFFF)
		if terrain.load_state(damaged):
			check(is_finite(terrain.get_height(0.3, 0.2)), "a height after damage at %d" % index)
		else:
			check_logged_once()
