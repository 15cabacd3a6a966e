extends "res://support/scenario_case.gd"
## Rays and capsules cast by scripts, against answers in closed form.


func test_a_ray_hits_the_nearest_wall():
	var wall = add_barrier(3.0)
	add_barrier(5.0)
	await place_hero(Vector3.ZERO)
	var from = Vector3(random_between(-2, 2), random_between(1, 3), -1)
	var to = Vector3(random_between(-2, 2), random_between(1, 3), 9)
	var hit = _ray(from, to)
	if _check_hit(hit, wall, from.lerp(to, 0.4), -AHEAD):
		check_near(hit.fraction, 0.4, 0.0001, "the fraction")


func test_a_ray_hits_a_ball_off_centre():
	var size = random_between(0.5, 2)
	var ball = add_solid(configure(SphereShape3D.new(), {radius = size}))
	await place_hero(Vector3.UP * 9.0)
	var aside = size * random_between(-0.8, 0.8)
	var point = Vector3(aside, 0, -sqrt(size * size - aside * aside))
	_check_hit(_ray(Vector3(aside, 0, -6), Vector3(aside, 0, 6)), ball, point, point / size)


func test_casts_that_fall_short_or_have_no_length_give_nothing():
	add_barrier(3.0)
	await place_hero(Vector3.ZERO)
	check_equal(_ray(Vector3.UP, Vector3(0, 1, 2.99)), {}, "a short ray")
	check_equal(_ray(Vector3.UP, Vector3.UP), {}, "a ray of no length")
	check_equal(_capsule(Vector3.UP, Vector3(0, 1, 2.95 - RADIUS)), {}, "a short sweep")
	check_equal(_capsule(Vector3.UP, Vector3.UP), {}, "a sweep of no length")


func test_a_ray_passes_through_the_shape_that_it_starts_in():
	add_barrier(0.0)
	var next = add_barrier(4.0)
	await place_hero(-AHEAD * 3.0)
	_check_hit(_ray(Vector3(0, 1, 0.2), Vector3(0, 1, 9)), next, Vector3(0, 1, 4), -AHEAD)


func test_casts_pass_through_areas_and_bodies_outside_the_mask():
	add_trigger(1.0, 2.0)
	add_barrier(3.0, {collision_layer = 2})
	var wall = add_barrier(5.0, {collision_layer = 4})
	await place_hero(Vector3.ZERO, {collision_mask = 5})
	check_equal(_ray(Vector3.UP, Vector3(0, 1, 9)).get("collider"), wall, "what the ray hit")
	check_equal(_capsule(Vector3.UP, Vector3(0, 1, 9)).get("collider"), wall, "what the sweep hit")


func test_a_ray_hits_the_terrains_triangles():
	var terrain = add_heightfield(ReferenceTerrain.rough_hills(random))
	await place_hero(Vector3.UP * 20.0)
	for spot in heightfield.random_spots(20, random):
		var point = heightfield.point(spot)
		var reach = steep_direction() * 12.0
		_check_hit(_ray(point - reach, point + reach), terrain, point, heightfield.normal(spot))


func test_a_ray_passes_through_a_hole_and_over_blocked_ground():
	var terrain = add_heightfield(func(x, z): return NAN if Vector2(x, z).length() < 3.0 else 0.0)
	block_cells(terrain, Vector2i(1, 4), func(_column, row): return row == 3)
	await place_hero(Vector3(9, 0, 0))
	check_equal(_ray(Vector3.UP * 5.0, Vector3.DOWN * 5.0), {}, "a ray down the hole")
	check_equal(_ray(Vector3(9, 1, 0), Vector3(9, 1, 14)), {}, "a ray over blocked ground")


func test_casts_hit_the_default_ground():
	reset_level()
	await place_hero(Vector3.ZERO, {default_ground = true})
	_check_hit(_ray(Vector3(1, 3, 0), Vector3(5, -1, 0)), null, Vector3(4, 0, 0), Vector3.UP)
	var hit = _capsule(Vector3(1, 3, 0), Vector3(1, -1, 0))
	_check_hit(hit, null, Vector3(1, 0, 0), Vector3.UP, contact_margin)


func test_a_capsule_stops_its_radius_short_of_a_wall():
	var size = random_between(0.2, 0.8)
	var wall = add_barrier(4.0)
	await place_hero(-AHEAD * 5.0, {radius = size})
	var to = Vector3(random_between(-3, 3), 1, 8)
	var hit = _capsule(Vector3.UP, to)
	if check_equal(hit.get("collider"), wall, "the collider"):
		var share = (4.0 - size) / 8.0
		check_near(hit.fraction, share, contact_margin / 8.0, "the fraction")
		check_near(
			level_root.to_local(hit.feet),
			Vector3.UP.lerp(to, share),
			1.1 * contact_margin,
			"the feet"
		)
		check_near(level_root.to_local(hit.position).z, 4.0, contact_margin, "the point's depth")
		check_near(to_level_space(hit.normal), -AHEAD, 0.01, "the normal")


func test_a_capsule_dropped_on_a_ball_touches_it_on_the_line_of_centres():
	var size = random_between(0.5, 2)
	var ball = add_solid(configure(SphereShape3D.new(), {radius = size}))
	await place_hero(Vector3.UP * 9.0)
	var normal = (
		(Vector3.UP + bearing(random_between(0, 360)) * random_between(0, 0.8)).normalized()
	)
	var stop = normal * (size + RADIUS) - Vector3.UP * RADIUS
	var hit = _capsule(stop + Vector3.UP * 3.0, stop + Vector3.DOWN)
	if _check_hit(hit, ball, normal * size, normal, contact_margin):
		check_near(level_root.to_local(hit.feet), stop, 1.3 * contact_margin, "the feet")


func test_a_capsule_is_as_tall_as_the_character_is_now():
	var roof = add_block(Vector3(-3, 5, -3), Vector3(3, 6, 3))
	add_floor()
	await spawn(Vector3.ZERO)
	for body_height in [HEIGHT, random_between(0.9, 1.5)]:
		hero.height = body_height
		walk(1)
		var hit = _capsule(Vector3.UP, Vector3.UP * 9.0)
		if _check_hit(hit, roof, Vector3.UP * 5.0, Vector3.DOWN, contact_margin):
			check_touching(5.0 - body_height - level_root.to_local(hit.feet).y, "the roof")


func test_blocked_ground_stops_a_capsules_axis():
	var terrain = add_heightfield()
	block_cells(terrain, Vector2i(1, 4), func(_column, row): return row == 3)
	await place_hero(Vector3.ZERO)
	var hit = _capsule(Vector3.UP * 5.0, Vector3(0, 5, 12))
	if check_equal(hit.get("collider"), terrain, "the collider"):
		check_gap_to_blocked(8.0 - level_root.to_local(hit.feet).z, "the blocked cell")
		check_near(to_level_space(hit.normal), -AHEAD, 0.001, "the normal")


func test_casts_leave_the_character_alone():
	add_floor()
	add_barrier(3.0)
	await spawn(Vector3.ZERO)
	var state = hero.save_state()
	var heard = listen([hero.collided])
	check(not _ray(Vector3.UP, Vector3(0, 1, 9)).is_empty(), "the ray to hit")
	check(not _capsule(Vector3.UP, Vector3(0, 1, 9)).is_empty(), "the sweep to hit")
	check_equal([hero.save_state(), heard], [state, []], "the state and the signals")


func _ray(from, to):
	return hero.cast_ray(level_root.to_global(from), level_root.to_global(to))


func _capsule(from, to):
	return hero.cast_capsule(level_root.to_global(from), level_root.to_global(to))


func _check_hit(hit, collider, point, normal, tolerance = MILLIMETRE):
	if not check(not hit.is_empty(), "a hit at %s" % point):
		return false
	check(hit.collider == collider, "the collider to be %s, not %s" % [collider, hit.collider])
	check_near(level_root.to_local(hit.position), point, tolerance, "the point")
	check_near(to_level_space(hit.normal), normal, 2.0 * tolerance, "the normal")
	return true
