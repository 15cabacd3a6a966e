extends "res://support/scenario_case.gd"
## Slopes, steps and following the floor down.


func test_it_stands_still_on_a_slope_up_to_its_limit():
	var degrees = random_between(10, 70)
	add_slope(degrees, 6.0)
	await spawn(_on_slope(degrees, 3.0), {max_slope_angle_deg = degrees + 1.0})
	check_at_rest()
	check_near(feet().z, 3.0, 2.0 * contact_margin, "its place")
	check_near(to_level_space(hero.get_floor_normal()), _slope_normal(degrees), 0.01, "the normal")


func test_it_slides_down_a_slope_just_past_its_limit():
	var degrees = random_between(20, 70)
	add_floor()
	add_slope(degrees, 6.0)
	await place_hero(_on_slope(degrees, 3.0), {max_slope_angle_deg = degrees - 1.0})
	check_equal(walk(20).ticks_in_air, 20, "the ticks without a floor")
	walk(240)
	check_touching(feet().y, "the floor at the bottom")
	check_at_rest()


func test_it_keeps_its_horizontal_speed_up_and_down_a_slope():
	var degrees = random_between(25, 43)
	var wish = bearing(random_between(-25, 25)) * random_between(2, 6)
	add_floor()
	add_slope(degrees, 16.0)
	await spawn(Vector3(0, 0, -0.7))
	check_grounded(walk(40, wish))
	for way in [wish, -wish]:
		var trail = walk(80, way)
		check_speed(trail, way, 0.05)
		check_touching(trail.points.map(_gap_to_slope.bind(degrees)), "the slope")
		check_grounded(trail)
		check_equal(hero.velocity.y, 0.0, "the velocity's Y")


func test_it_cannot_walk_up_a_steep_slope():
	var degrees = random_between(48, 75)
	add_floor()
	add_slope(degrees, 5.0)
	await spawn(Vector3(0, 0, -2))
	var trail = walk(150, bearing(random_between(-15, 15)) * random_between(2, 8))
	check_touching(trail.heights(), "the floor")
	check_touching(_gap_to_slope(feet(), degrees), "the slope")
	check_grounded(trail)


func test_jumps_at_a_steep_slope_do_not_add_up():
	var wish = AHEAD * random_between(2, 6)
	var hop = func(_tick):
		hero.jump()
		return wish
	add_floor()
	add_slope(random_between(48, 70), 9.0)
	await spawn(Vector3(0, 0, -1))
	check_between(walk(360, hop).heights().max(), 1.0, 2.0, "the highest point")
	check_touching(walk(120).end().y, "the floor")


func test_it_counts_as_on_the_floor_when_wedged_between_steep_slopes():
	var degrees = random_between(50, 72)
	add_slope(degrees, 4.0)
	add_slope(degrees, -4.0)
	await place_hero(Vector3(0, 3, random_between(-0.3, 0.3)))
	walk(150)
	check_touching(_gap_to_slope(feet(), degrees), "a side")
	check_at_rest()
	hero.jump()
	check(walk(20).travel().y > 1.0, "to jump out")


func test_it_stays_on_the_floor_over_a_crest_at_a_run():
	var degrees = random_between(15, 35)
	var peak = 5.0 * tan(deg_to_rad(degrees))
	add_floor()
	add_prism([Vector2(-5, 0), Vector2(0, peak), Vector2(5, 0)])
	await spawn(Vector3(0, 0, random_between(-7, -6)))
	var trail = walk(90, AHEAD * random_between(9, 13))
	var above = trail.points.map(func(at): return at.y - peak * maxf(1 - absf(at.z) / 5.0, 0))
	check_between(above, -contact_margin, slope_offset(degrees), "the height over the roof")
	check_grounded(trail)
	check(trail.end().z > 6.0, "to cross it")


func test_it_takes_stairs_up_and_down_at_full_speed():
	await _check_stairs(random_between(0.15, 0.28), 0.0, random_between(2, 6))


func test_it_takes_stairs_at_a_crawl():
	await _check_stairs(random_between(0.15, 0.28), 0.0, random_between(0.4, 0.8))


func test_it_takes_bevelled_stairs():
	await _check_stairs(
		random_between(0.18, 0.27), random_between(0.02, 0.08), random_between(2, 5)
	)


func test_it_walks_up_a_step_just_under_its_step_height():
	var limit = random_between(0.12, 0.55)
	await _check_step_is_taken(limit - 0.015, {step_height = limit})


func test_a_thin_character_takes_a_step_much_taller_than_its_radius():
	await _check_step_is_taken(
		random_between(0.5, 0.68), {radius = random_between(0.05, 0.15), step_height = 0.7}
	)


func test_a_step_just_over_its_step_height_is_a_wall():
	var limit = random_between(0.12, 0.55)
	await _check_step_is_a_wall(limit + 0.025, {step_height = limit})


func test_a_knee_high_ledge_is_a_wall():
	await _check_step_is_a_wall(random_between(0.45, 0.7), {})


func test_it_steps_over_a_low_log_and_not_over_a_thick_one():
	add_floor()
	for place in [[random_between(0.07, 0.13), 1.5], [random_between(0.3, 0.5), 5.0]]:
		var shape = configure(CylinderShape3D.new(), {radius = place[0], height = 12.0})
		add_solid(shape, Transform3D(Basis(AHEAD, PI / 2.0), Vector3(0, place[0], place[1])))
	await spawn(Vector3.ZERO)
	var trail = walk(150, bearing(random_between(-15, 15)) * random_between(2.5, 5))
	check_between(feet().z, 4.0, 4.5, "its place before the thick log")
	check_touching(feet().y, "the floor")
	check_grounded(trail)


func test_it_crosses_a_threshold_under_a_low_door_only_if_it_fits():
	var sill = random_between(0.06, 0.2)
	add_floor()
	for door in [[1.5, 0.06], [5.0, -0.04]]:
		add_block(Vector3(-3, 0, door[0]), Vector3(3, sill, door[0] + 0.3))
		add_block(Vector3(-3, sill + HEIGHT + door[1], door[0]), Vector3(3, 4, door[0] + 0.3))
	await spawn(Vector3.ZERO)
	check_grounded(walk(150, AHEAD * random_between(2.5, 5)))
	check_between(feet().z, 5.0 - RADIUS - contact_margin, 5.0, "its place before the lower door")


func test_it_follows_the_floor_down_only_as_far_as_it_snaps():
	var drop = random_between(0.7, 1.2)
	add_floor()
	add_block(Vector3(-3, 0, -3), Vector3(3, drop, 0))
	for snap in [drop + 0.05, 0.2]:
		await spawn(Vector3(0, drop, -1), {floor_snap_length = snap})
		var trail = walk(70, AHEAD * 4.0)
		check_equal(trail.ticks_in_air > 0, snap < drop, "falling with a snap of %s" % snap)
		check_touching(feet().y, "the lower floor")


func _slope_normal(degrees):
	return Vector3.UP.rotated(Vector3.LEFT, deg_to_rad(degrees))


func _on_slope(degrees, z):
	return Vector3(0, z * tan(deg_to_rad(degrees)) + slope_offset(degrees), z)


func _gap_to_slope(point, degrees):
	return _slope_normal(degrees).dot(point + Vector3.UP * RADIUS) - RADIUS


func _check_stairs(rise, bevel, speed):
	var tread = random_between(0.28, 0.5)
	add_floor()
	for index in 6:
		var nose = Vector2(index * tread, (index + 1) * rise)
		var back = [Vector2(9, nose.y), Vector2(9, 0), Vector2(nose.x, 0)]
		add_prism([nose - Vector2(0, bevel), nose + Vector2(bevel, 0)] + back)
	await spawn(Vector3(0, 0, -1))
	var wish = bearing(random_between(-30, 30)) * speed
	var ticks = ceili((5.0 * tread + 2.0) / wish.z / TICK)
	for leg in [[wish, 6.0 * rise], [-wish, 0.0]]:
		var trail = walk(ticks, leg[0])
		check_touching(trail.end().y - leg[1], "the landing")
		check_near(
			trail.travel().z / (leg[0].z * ticks * TICK), 1.0, 0.05, "its share of the speed"
		)
		check_grounded(trail)


func _check_step_is_taken(rise, settings):
	var trail = await _walk_at_step(rise, settings)
	check_touching(feet().y - rise, "the top of the step")
	check(feet().z > 0.5, "to walk on")
	check_grounded(trail)


func _check_step_is_a_wall(rise, settings):
	var trail = await _walk_at_step(rise, settings)
	var below_centre = maxf(RADIUS + feet().y - rise, 0.0)
	check_touching(Vector2(feet().z, below_centre).length() - RADIUS, "the step")
	check_touching(trail.heights(), "the floor")
	check(hero.is_on_wall(), "to be on a wall")
	check_grounded(trail)


func _walk_at_step(rise, settings):
	add_floor()
	add_block(Vector3(-15, 0, 0), Vector3(15, rise, 15))
	await spawn(Vector3(0, 0, -1), settings)
	return walk(100, bearing(random_between(-30, 30)) * random_between(1.5, 7))


func test_a_step_at_the_top_of_a_slope_is_measured_from_its_foot():
	var degrees = random_between(10, 40)
	var top = 3.0 * tan(deg_to_rad(degrees))
	add_floor()
	add_slope(degrees, 3.0)
	for rise in [random_between(0.15, 0.28), random_between(0.37, 0.6)]:
		var step = add_block(Vector3(-8, 0, 3), Vector3(8, top + rise, 20))
		await spawn(Vector3(0, 0, -1))
		check_grounded(walk(120, bearing(random_between(-30, 30)) * random_between(3, 6)))
		check_equal(feet().z > 3.5, rise < 0.3, "whether it is up a step of %s" % rise)
		step.free()
