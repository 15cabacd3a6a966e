extends "res://support/scenario_case.gd"
## Standing on terrain, and beneath it.


func test_it_follows_hills_and_valleys_below_zero_at_full_speed():
	reset_level(Transform3D(level_root.basis, level_root.position.slide(Vector3.UP)))
	var phase = random_between(0, TAU)
	add_heightfield(
		func(x, z): return 1.6 * sin(0.2 * z + phase) + 0.5 * sin(0.45 * x - 0.3 * z) - 1.0
	)
	await spawn(heightfield.point(Vector2(7, 16)) + Vector3.UP * 0.2, {default_ground = true})
	var speed = random_between(4, 7)
	var trail = walk(600, func(tick): return bearing(rad_to_deg(tick * TICK * speed / 9.0)) * speed)
	check_between(trail.points.map(altitude), 0.0, slope_offset(30), "the altitude")
	check(trail.heights().min() < -1.0, "to go below the default ground")
	check_near(_level_length(trail), 10.0 * speed, 0.1 * speed, "the length of the walk")
	check_grounded(trail)


func test_it_stands_on_a_stretched_and_mirrored_terrain():
	heightfield = (
		ReferenceTerrain
		. new(Vector2i(70, 40), ReferenceTerrain.smooth_hills)
		. randomize_transform(random, MIRRORS[_pick(4)])
	)
	heightfield.height_scale = 0.25
	add_terrain(heightfield, {}, level_root)
	await spawn(heightfield.point(Vector2(35, 20)) + Vector3.UP * 0.2)
	var trail = walk(90, bearing(random_between(0, 360)) * 4.0)
	check_between(trail.points.map(altitude), 0.0, slope_offset(35), "the altitude")
	check_near(_level_length(trail), 6.0, 0.1, "the length of the walk")
	check_grounded(trail)


func test_terrain_applies_whether_hidden_masked_out_or_with_a_collider():
	var grade = random_between(0.1, 0.6)
	var choices = [{visible = false}, {collision_layer = 0}, {collision_enabled = true}]
	for properties in choices:
		var terrain = add_heightfield(func(_x, z): return grade * z, properties)
		await spawn(Vector3.UP * 0.1, {collision_mask = int(properties.has("collision_enabled"))})
		var trail = walk(40, AHEAD * 3.0)
		var normal = Vector3(0, 1, -grade).normalized()
		var gap = func(point): return normal.dot(point + Vector3.UP * RADIUS) - RADIUS
		check_touching(trail.points.map(gap), "terrain with %s" % properties)
		check_speed(trail, AHEAD * 3.0)
		check_near(to_level_space(hero.get_floor_normal()), normal, 0.01, "the normal")
		check_equal(hero.get_floor_collider(), terrain, "the floor")
		terrain.free()


func test_a_steep_bank_of_terrain_is_a_wall():
	var grade = random_between(1.3, 4)
	add_heightfield(func(_x, z): return grade * maxf(z - 2.0, 0.0))
	await spawn(Vector3.ZERO)
	var trail = walk(100, bearing(random_between(-30, 30)) * 5.0)
	check_touching(trail.heights(), "the level ground")
	check_between(feet().z, 2.0 - RADIUS, 2.0, "its place at the foot of the bank")
	check_grounded(trail)


func test_a_provider_with_no_heights_is_endless_level_ground():
	add(TerrainProvider3D.new(), {position = Vector3.DOWN * 3.0}, level_root)
	await spawn(Vector3(300, -3, -200), {default_ground = true})
	var trail = walk(30, AHEAD * 9.0)
	check_touching(trail.heights().map(func(y): return y + 3.0), "the ground")
	check_speed(trail, AHEAD * 9.0)


func test_it_crosses_from_one_terrain_to_the_next():
	var slope = func(z): return 0.2 * z
	add_heightfield(func(_x, z): return slope.call(z), {}, 8)
	var next = add_heightfield(
		func(_x, z): return slope.call(z + 16.0), {position = AHEAD * 16.0}, 8
	)
	await spawn(Vector3(0, 1.1, 5))
	var wish = bearing(random_between(-30, 30)) * random_between(4, 7)
	var trail = walk(90, wish)
	check_between(
		trail.points.map(func(at): return at.y - slope.call(at.z)), 0, slope_offset(12), "heights"
	)
	check_speed(trail, wish)
	check_grounded(trail)
	check_equal(hero.get_floor_collider(), next, "the floor")


func test_it_is_lifted_onto_the_surface_from_any_depth():
	add_heightfield(func(_x, _z): return 2.0)
	for depth in [0.1, 1.0, random_between(3, 300)]:
		await place_hero(Vector3(1, 2.0 - depth, 3))
		check_near(
			walk(1).end(), Vector3(1, 2, 3), contact_margin, "its place from %s down" % depth
		)
		check_at_rest()


func test_an_edit_lifts_it_or_drops_it_at_once():
	var terrain = add_heightfield()
	var rise = random_between(1, 8)
	var region = Rect2i(12, 12, 9, 9)
	await spawn(Vector3.ZERO)
	terrain.set_heights(region, heightfield.edit(region, func(_column, _row): return rise))
	check_near(walk(1).end(), Vector3.UP * rise, contact_margin, "its place on the mound")
	terrain.set_heights(region, heightfield.edit(region, func(_column, _row): return -2.0))
	check_equal(walk(10).ticks_in_air, 10, "the ticks in the air")
	check_near(walk(100).end(), Vector3.DOWN * 2.0, contact_margin, "its place in the pit")


func test_it_follows_a_terrain_that_is_moved_or_removed():
	var terrain = add_heightfield()
	await spawn(Vector3.ZERO)
	terrain.position.y = 1.5
	check_touching(walk(1).end().y - 1.5, "the raised terrain")
	terrain.free()
	check_equal(walk(10).ticks_in_air, 10, "the ticks in the air")


func test_it_stands_on_the_bilinear_surface_when_that_is_chosen():
	# One saddle-shaped cell, whose triangles meet 1.5 m above its bilinear middle.
	heightfield = ReferenceTerrain.new(
		Vector2i(2, 2), func(column, row): return 3.0 * absi(column - row)
	)
	heightfield.cell_size = Vector2(20, 20)
	add_terrain(heightfield, {interpolation = TerrainProvider3D.INTERPOLATION_BILINEAR}, level_root)
	await spawn(Vector3.UP * 1.5)
	var trail = walk(90, bearing(random_between(0, 360)) * 4.0)
	var above = trail.points.map(
		func(at): return at.y - heightfield.bilinear_height(heightfield.spot_under(at))
	)
	check_between(above, -MILLIMETRE, slope_offset(10), "the height over the bilinear surface")
	check_grounded(trail)


func test_it_waits_for_a_terrain_that_is_being_built():
	var descriptor = recipe(
		{resolution = 600, octaves = 1, max_height = 5.0, seed = random.randi()}
	)
	await place_hero(Vector3.ZERO)
	var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor}, level_root)
	walk(1)
	var place = hero.global_position
	check_between(
		place.y - terrain.get_height(place.x, place.z), 0.0, slope_offset(15), "the altitude"
	)


func test_it_stays_in_a_cave_under_the_surface():
	add_heightfield(func(_x, _z): return random_between(3.0, 3.2))
	var cave = add_floor()
	await spawn(Vector3.ZERO)
	var trail = walk(60, AHEAD * 4.0)
	check_touching(trail.heights(), "the cave's floor")
	check_speed(trail, AHEAD * 4.0)
	hero.jump_speed = 3.0
	hero.jump()
	check_between(walk(60).heights(), -contact_margin, 0.6, "the height of a jump in the cave")
	check_equal(hero.get_floor_collider(), cave, "the floor")


func test_it_jumps_a_bottomless_gap_in_a_cave():
	add_heightfield(func(_x, _z): return 8.0)
	add_block(Vector3(-2, -1, -3), Vector3(2, 0, 0.5))
	add_block(Vector3(-2, -1, random_between(1.5, 3)), Vector3(2, 0, 9))
	await spawn(Vector3.ZERO)
	hero.jump()
	check_near(walk(75, AHEAD * 4.0).end(), AHEAD * 5.0, 0.05, "its place beyond the gap")


func test_a_floor_with_no_headroom_under_the_surface_is_no_cave():
	var terrain = add_heightfield()
	add_floor()
	for depth in [random_between(0.5, 1.3), random_between(1.5, 1.75)]:
		terrain.position.y = depth
		await spawn(Vector3.ZERO)
		check_near(feet(), Vector3.UP * depth, contact_margin, "its place")


func test_it_drops_through_a_hole_into_a_cave_and_walks_on_below():
	add_heightfield(func(x, z): return NAN if absf(x) < 3 and absf(z) < 3 else 5.0)
	add_floor()
	await spawn(Vector3(0, 5, -4))
	walk(80, AHEAD * 3.0)
	check_touching(walk(70).end().y, "the cave's floor")
	var trail = walk(120, AHEAD * 4.0)
	check_touching(trail.heights(), "the cave's floor under the terrain")
	check_speed(trail, AHEAD * 4.0)


func _pick(count):
	return random.randi_range(0, count - 1)


func _level_length(trail):
	var across = trail.strides(Vector3.RIGHT)
	var ahead = trail.strides(AHEAD)
	var length = 0.0
	for tick in across.size():
		length += Vector2(across[tick], ahead[tick]).length()
	return length
