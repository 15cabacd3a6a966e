extends "res://support/scenario_case.gd"
## Blocked cells, holes and edges. The terrain reaches 16 m each way.


func test_a_blocked_cell_a_centimetre_thick_stops_any_speed():
	_block_line(add_heightfield())
	await spawn(Vector3(random_between(-5, 5), 0, random_between(-12, 2)))
	_check_stopped(walk(20, AHEAD * random_between(100, 5000)), 4.0)


func test_it_slides_along_blocked_cells_as_along_a_wall():
	var terrain = add_heightfield()
	_block_line(terrain)
	var wish = bearing(random_between(20, 70)) * random_between(3, 9)
	await spawn(Vector3(-12, 0, 3.8))
	walk(15, wish)
	var hits = listen([hero.collided])
	var trail = walk(90, wish)
	_check_stopped(trail, 4.0)
	check_speed(trail, Vector3(wish.x, 0, 0))
	check_equal(trail.ticks_on_wall, 90, "the ticks on a wall")
	check_near(to_level_space(hero.get_wall_normal()), -AHEAD, 0.001, "the wall's normal")
	check_equal(hits.map(func(hit): return hit[1]).count(terrain), 90, "the collisions with it")


func test_blocked_cells_follow_the_terrains_scale_and_mirroring():
	var stretch = Vector3(random_between(0.6, 2), 1, -random_between(0.5, 2))
	_block_line(add_heightfield(func(_x, _z): return 0.0, {scale = stretch}))
	await spawn(Vector3.ZERO)
	var trail = walk(120, -bearing(random_between(-20, 20)) * 6.0)
	check_gap_to_blocked(trail.along(AHEAD).min() - 4.0 * stretch.z, "the blocked line")


func test_a_blocked_cell_is_a_wall_of_any_height():
	_block_line(add_heightfield())
	add_block(Vector3(-5, 29, -5), Vector3(5, 30, 9))
	await spawn(Vector3(0, 30, 2))
	hero.jump()
	var trail = walk(90, AHEAD * 5.0)
	check_gap_to_blocked(4.0 - trail.along(AHEAD).max(), "the line")
	check_touching(feet().y - 30.0, "the roof")


func test_it_cannot_slip_between_blocked_cells_that_meet_at_their_corners():
	var terrain = add_heightfield()
	var count = random.randi_range(20, 120)
	block_cells(terrain, Vector2i(count, count), func(column, row): return column == row)
	await spawn(Vector3(2, 0, -2))
	# The first run is aimed exactly at a corner when the count is even.
	var wishes = [bearing(-45) * 300.0]
	for _wish in 30:
		wishes.append(bearing(random_between(-120, 30)) * random_between(2, 40))
	var trail = walk(wishes.size() * 6, func(tick): return wishes[tick / 6])
	check_between(trail.along(Vector3(1, 0, -1)).min(), 0.0, 64.0 / count, "the nearest approach")
	check_share(trail.points.map(_is_walkable.bind(terrain)), 1.0, "on open ground")


func test_put_in_a_blocked_cell_it_moves_to_the_nearest_open_ground():
	block_cells(
		add_heightfield(), Vector2i(4, 4), func(column, row): return column == 2 and row == 2
	)
	var start = Vector3(random_between(3.5, 4.5), 0, random_between(0.5, 2.5))
	await spawn(start)
	check_near(feet().distance_to(start), start.z, 0.05 * start.z + 0.02, "how far it moved")
	check(feet().z < 0.0, "to be on open ground")
	check_at_rest()


func test_cells_that_are_blocked_or_opened_count_at_once():
	var terrain = add_heightfield()
	await spawn(Vector3.ZERO)
	_block_line(terrain)
	_check_stopped(walk(60, AHEAD * 5.0), 4.0)
	terrain.clear_walkability()
	check_speed(walk(30, AHEAD * 5.0), AHEAD * 5.0)


func test_an_impulse_and_a_conveyor_do_not_take_it_into_a_blocked_cell():
	_block_line(add_heightfield())
	var belt = {constant_linear_velocity = level_root.basis * AHEAD * 6.0}
	add_block(Vector3(-3, 0, 0), Vector3(3, 0.2, 9), belt)
	await spawn(Vector3(0, 0.2, 1))
	check_gap_to_blocked(4.0 - walk(60).along(AHEAD).max(), "the line on the belt")
	hero.apply_impulse(level_root.basis * Vector3(0, 3, 80))
	check_gap_to_blocked(4.0 - walk(60).along(AHEAD).max(), "the line after the impulse")


func test_it_stops_at_the_rim_of_a_hole():
	_add_pit()
	await spawn(Vector3(random_between(-2, 2), 0, 0))
	_check_stopped(walk(90, bearing(random_between(-15, 15)) * random_between(4, 9)), 4.0)


func test_it_cannot_jump_into_a_hole():
	_add_pit()
	await spawn(Vector3(0, 0, 2))
	hero.jump()
	var trail = walk(90, AHEAD * random_between(4, 20))
	check_gap_to_blocked(4.0 - trail.along(AHEAD).max(), "the rim")
	check_touching(feet().y, "the ground")


func test_it_slides_along_the_terrains_edge_into_the_corner():
	add_heightfield()
	await spawn(Vector3(9, 0, 14))
	var wish = bearing(random_between(30, 50)) * random_between(6, 25)
	_check_stopped(walk(160, wish), 16.0)
	check_gap_to_blocked(16.0 - feet().x, "the other edge")
	check_at_rest(wish)


func test_told_not_to_stop_it_falls_into_holes_and_off_edges():
	_add_pit()
	for start in [2.0, 14.0]:
		await spawn(AHEAD * start, {stop_at_holes = false})
		walk(60, AHEAD * 4.5)
		check(walk(90).end().y < -8.0 and not hero.is_on_floor(), "a fall from %s" % start)


func test_told_not_to_stop_at_holes_it_still_stops_at_blocked_cells():
	_block_line(add_heightfield())
	await spawn(Vector3.ZERO, {stop_at_holes = false})
	_check_stopped(walk(60, AHEAD * 6.0), 4.0)


func test_it_crosses_a_hole_on_a_bridge_and_can_step_off_its_side():
	_add_pit()
	var bridge = add_block(Vector3(-1, -0.3, 3), Vector3(1, 0, 11))
	await spawn(Vector3(0, 0, 2))
	check_speed(walk(75, AHEAD * 4.0), AHEAD * 4.0)
	check_equal(hero.get_floor_collider(), bridge, "the floor")
	var on_bridge = hero.save_state()
	check(walk(90, Vector3.RIGHT * random_between(2, 3)).end().y < -1.0, "a fall from its side")
	hero.load_state(on_bridge)
	check_grounded(walk(75, AHEAD * 4.0))
	check_near(feet().z, 12.0, 0.05, "its place on the far side")


func test_it_leaves_the_terrain_on_a_jetty_and_jumps_the_gap_at_its_end():
	add_heightfield()
	add_block(Vector3(-2, -1, 15), Vector3(2, 0.1, 21))
	await spawn(Vector3(0, 0, 13))
	var island = add_block(Vector3(-2, -1, 23), Vector3(2, 0.1, 29))
	await let_engine_see()
	check_grounded(walk(90, AHEAD * 5.0))
	hero.jump()
	check_speed(walk(70, AHEAD * 5.0), AHEAD * 5.0)
	check_equal(hero.get_floor_collider(), island, "the floor")


func test_a_floor_outside_its_mask_does_not_open_a_hole():
	_add_pit()
	add_block(Vector3(-1, -0.3, 3), Vector3(1, 0, 11), {collision_layer = 2})
	await spawn(Vector3.ZERO)
	_check_stopped(walk(90, AHEAD * 4.0), 4.0)


func test_it_drops_off_an_edge_onto_a_terrain_far_below():
	add_heightfield()
	var lower = add_heightfield(func(_x, _z): return -20.0, {position = AHEAD * 32.0})
	await spawn(Vector3(0, 0, 14))
	walk(210, AHEAD * 3.0)
	check_near(feet(), Vector3(0, -20, 24.5), 0.3, "its place")
	check_equal(hero.get_floor_collider(), lower, "the floor")


## Blocks the ground from Z = 4 to 4.01.
func _block_line(terrain):
	block_cells(terrain, Vector2i(1, 3200), func(_column, row): return row == 2000)


## Terrain with a hole from Z = 4 to 10, and from X = -7 to 7.
func _add_pit():
	return add_heightfield(func(x, z): return NAN if absf(x) < 7 and z > 4 and z < 10 else 0.0)


func _is_walkable(point, terrain):
	var place = level_root.to_global(point)
	return terrain.is_walkable(place.x, place.y, place.z)


func _check_stopped(trail, z):
	var gaps = [z - trail.along(AHEAD).max(), z - trail.end().z]
	check_gap_to_blocked(gaps, "the blocked ground")
	check_touching(trail.heights(), "the ground")
	check_grounded(trail)
