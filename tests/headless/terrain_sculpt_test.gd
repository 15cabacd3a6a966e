extends "res://support/terrain_case.gd"
## The sculpting brushes, from scripts.


func test_raising_and_lowering_move_the_middle_by_the_strength_under_any_transform():
	for mirror in MIRRORS:
		var ground = hills().randomize_transform(random, mirror)
		var terrain = add_terrain(ground, {collision_enabled = true})
		var center = ground.point(Vector2(64, 40))
		var spots = ground.random_spots(300, random)
		terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, center, 9.0, 2.5)
		check_near(terrain.get_height(center.x, center.z), center.y + 2.5, 0.002, "the middle")
		var is_far = func(spot): return ground.place(spot).distance_to(_xz(center)) > 18.0
		check_heights(terrain, ground, "the ground outside", spots.filter(is_far))
		terrain.sculpt(TerrainProvider3D.SCULPT_LOWER, center, 9.0, 2.5)
		check_heights(terrain, ground, "the ground after lowering", spots)


func test_a_dab_fades_to_nothing_at_its_radius_or_as_its_brush_says():
	for case in [[null, [1.0, 0.84375, 0.5, 0.15625, 0.0]], [0.5, [1.0, 1.0, 1.0, 0.5, 0.0]]]:
		var terrain = add_flat()
		var brush = configure(TerrainBrush.new(), {falloff = case[0]}) if case[0] else null
		terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3.ZERO, 8.0, 1.0, brush)
		var heights = [0, 2, 4, 6, 8].map(func(x): return terrain.get_height(x, 0))
		check_all_near(heights, case[1], 1e-6, "the heights from the middle out")


func test_a_picture_shapes_the_dab_and_turns_with_the_brush():
	var image = Image.create_empty(8, 8, false, Image.FORMAT_L8)
	image.fill_rect(Rect2i(0, 0, 8, 4), Color.WHITE)
	var picture = ImageTexture.create_from_image(image)
	for angle in [0.0, PI / 2.0]:
		var terrain = add_flat()
		var brush = configure(TerrainBrush.new(), {falloff = 0.0, picture = picture, angle = angle})
		terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3.ZERO, 10.0, 3.0, brush)
		var top = _xz(Vector3(0, 0, -5).rotated(Vector3.UP, angle))
		check_near(height_at(terrain, top), 3.0, 1e-5, "the white half")
		check_near(height_at(terrain, -top), 0.0, 1e-5, "the black half")


func test_flattening_and_smoothing_blend_by_the_strength():
	var terrain = add_flat()
	terrain.sculpt(TerrainProvider3D.SCULPT_FLATTEN, Vector3(0, 8, 0), 5.0, 0.25)
	check_near(terrain.get_height(0, 0), 2.0, 1e-6, "a quarter of the way to the centre")
	terrain.sculpt(TerrainProvider3D.SCULPT_FLATTEN, Vector3(0, 8, 0), 5.0, 7.0)
	check_near(terrain.get_height(0, 0), 8.0, 1e-6, "no further than the centre")
	terrain = add_flat()
	terrain.set_heights(Rect2i(64, 64, 1, 1), [9.0])
	terrain.sculpt(TerrainProvider3D.SCULPT_SMOOTH, Vector3.ZERO, 5.0, 0.5)
	check_near(terrain.get_height(0, 0), 5.0, 1e-6, "a spike, half way to the mean of nine")
	check(terrain.get_height(1, 0) > 0.0, "its neighbour to rise")


func test_a_ramp_is_straight_between_its_ends():
	var terrain = add_terrain(hills())
	var ends = [Vector3(-30, 2, -10), Vector3(40, 16, 20)]
	terrain.sculpt_ramp(ends[0], ends[1], 6.0, 1.0, configure(TerrainBrush.new(), {falloff = 0.3}))
	for share in [0.05, 0.3, 0.62, 0.95]:
		var point = ends[0].lerp(ends[1], share)
		check_near(terrain.get_height(point.x, point.z), point.y, MILLIMETRE, "the ramp")


func test_noise_stays_within_the_strength_and_follows_its_seed():
	var ids = []
	for noise_seed in [1, 1, 2]:
		var terrain = add_flat()
		var brush = configure(TerrainBrush.new(), {noise_seed = noise_seed, falloff = 0.0})
		terrain.sculpt(TerrainProvider3D.SCULPT_NOISE, Vector3.ZERO, 40.0, 2.0, brush)
		var heights = terrain.heightmap.get_height_range()
		check(heights.x < -0.5 and heights.y > 0.5, "bumps both ways, not %s" % heights)
		check(heights.x >= -2.0 and heights.y <= 2.0, "bumps within 2 m, not %s" % heights)
		ids.append(terrain.heightmap.get_blob_id())
	check(ids[0] == ids[1] and ids[0] != ids[2], "the same bumps for the same seed only")


func test_a_hole_stays_under_other_tools_and_is_filled_from_its_rim():
	var slope = ReferenceTerrain.new(Vector2i(65, 65), func(x, z): return 0.25 * x - 0.5 * z)
	var terrain = add_terrain(slope)
	terrain.sculpt(TerrainProvider3D.SCULPT_HOLE, Vector3.ZERO, 6.0, 0.0)
	check(is_nan(terrain.get_height(5, 0)) and not is_nan(terrain.get_height(8, 0)), "a hole")
	for tool in [
		TerrainProvider3D.SCULPT_RAISE,
		TerrainProvider3D.SCULPT_SMOOTH,
		TerrainProvider3D.SCULPT_FLATTEN
	]:
		var state = terrain.save_state()
		terrain.sculpt(tool, Vector3.ZERO, 12.0, 1.0)
		check(is_nan(terrain.get_height(0, 0)), "the hole to stay")
		check(not is_nan(terrain.get_height(7, 0)), "the hole not to grow")
		terrain.load_state(state)
	terrain.sculpt(TerrainProvider3D.SCULPT_FILL_HOLE, Vector3(0, 99, 0), 7.0, 0.0)
	check_heights(terrain, slope, "the filled slope", spots_over(Rect2i(24, 24, 16, 16)))


func test_dabs_replay_exactly_after_a_rollback():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe({resolution = 129})})
	var start = terrain.save_state()
	var dabs = range(40).map(func(index): return [index % 7, random_vector(140.0), index + 2.0])
	var play = func():
		for dab in dabs:
			terrain.sculpt(dab[0], dab[1], dab[2], 0.7)
			terrain.paint(dab[0], dab[1], dab[2], 0.7)
			terrain.paint_walkability(dab[0] % 2 == 0, dab[1], dab[2])
		return terrain.save_state()
	var end = play.call()
	check(terrain.load_state(start), "the start to load")
	var edits = [terrain.heightmap, terrain.layer_paint, terrain.walkability_paint]
	check_equal(edits, [null, null, null], "the edits after the rollback")
	check_equal(play.call(), end, "the state after the replay")
	check_equal(end.size(), 168, "the size of a state with paint")


func test_a_dab_off_the_terrain_changes_nothing_and_one_over_all_of_it_is_quick():
	var terrain = add_flat()
	terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3(500, 0, 0), 9.0, 1.0)
	terrain.paint(1, Vector3(500, 0, 0), 9.0, 1.0)
	check_equal([terrain.heightmap, terrain.layer_paint], [null, null], "the edits")
	terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3.ZERO, 1e9, 1.0)
	check_near(terrain.get_height(64, 64), 1.0, 1e-6, "the corner")


func test_a_bad_dab_is_refused_with_its_cause():
	var terrain = add_flat()
	for case in [
		[[7, Vector3.ZERO, 1.0, 1.0], "tool"],
		[[-1, Vector3.ZERO, 1.0, 1.0], "tool"],
		[[0, Vector3(NAN, 0, 0), 1.0, 1.0], "position"],
		[[0, Vector3.ZERO, 0.0, 1.0], "radius"],
		[[0, Vector3.ZERO, INF, 1.0], "radius"],
		[[0, Vector3.ZERO, 1.0, NAN], "strength"],
		[
			[
				0,
				Vector3.ZERO,
				1.0,
				1.0,
				configure(TerrainBrush.new(), {picture = ImageTexture.new()})
			],
			"picture"
		],
	]:
		terrain.callv("sculpt", case[0])
		check_logged_once(["sculpt", case[1]])
	check_equal(terrain.heightmap, null, "the edits")
	add(TerrainProvider3D.new()).sculpt(0, Vector3.ZERO, 1.0, 1.0)
	check_logged_once(["no heights"])
	check_refused(TerrainBrush.new(), "falloff", [-1.0, 2.0, NAN])


func _xz(point):
	return Vector2(point.x, point.z)
