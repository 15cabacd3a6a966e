extends "res://support/scenario_case.gd"
## Level floors, walls and ceilings.


func test_it_walks_straight_and_evenly_on_a_level_floor():
	add_floor()
	await _check_level_walk()


func test_it_does_not_snag_on_a_floor_of_staggered_bricks():
	var brick = Vector3(random_between(1.2, 2.0), 0.3, random_between(0.7, 1.1))
	for row in range(-10, 10):
		for column in range(-7, 7):
			var low = Vector3(column + posmod(row, 2) * 0.5, -1, row) * brick
			add_block(low, low + brick)
	await _check_level_walk()


func test_it_does_not_snag_on_a_floor_of_uneven_triangles():
	var corner = func(column, row):
		return (
			Vector3(
				column - 12 + random_between(-0.2, 0.2), 0, row - 12 + random_between(-0.2, 0.2)
			)
			* 0.7
		)
	add_triangle_grid(Vector2i(24, 24), corner)
	await _check_level_walk()


func test_it_rests_at_the_stated_gap_from_floor_and_wall():
	add_floor()
	add_barrier(2.0)
	await spawn(Vector3.ZERO)
	var end = walk(60, AHEAD * random_between(2, 9)).end()
	var gap = 0.01 if uses_engine else 0.002
	check_near(end.y, gap, gap / 2.0, "the gap to the floor")
	check_near(2.0 - RADIUS - end.z, gap, gap / 2.0, "the gap to the wall")


func test_a_jump_follows_a_parabola_and_cannot_be_repeated_in_the_air():
	var speed = random_between(4, 7)
	var pull = random_between(9, 20)
	var wish = bearing(random_between(0, 360)) * random_between(0, 5)
	add_floor()
	await spawn(Vector3.ZERO, {jump_speed = speed, gravity = pull})
	var flight = 2.0 * speed / pull
	var keep_pressing = func(tick):
		if tick * TICK < flight * 0.7:
			hero.jump()
		return wish
	var trail = walk(120, keep_pressing)
	var apex = trail.heights().max() - trail.points[0].y
	check_near(apex, speed * speed / (2.0 * pull), speed * TICK * 0.6, "the apex")
	check_near(trail.ticks_in_air * TICK, flight, 2.5 * TICK, "the time in the air")
	check_touching([trail.heights().min(), trail.end().y], "the floor")
	check_near(trail.travel(), wish * 2.0, 0.03, "the travel")


func test_a_ceiling_ends_a_jump_and_the_fall_starts_at_once():
	var room = random_between(0.2, 0.9)
	add_floor()
	add_block(Vector3(-4, HEIGHT + room, -4), Vector3(4, 5, 4))
	await spawn(Vector3.ZERO, {jump_speed = 8.0})
	hero.jump()
	var trail = walk(60)
	check_touching(room - trail.heights().max(), "the ceiling")
	check_equal([trail.ticks_on_ceiling, trail.ticks_on_wall], [1, 0], "ticks on ceiling and wall")
	var rise = (8.0 - sqrt(64.0 - 2.0 * GRAVITY * room)) / GRAVITY
	var flight = rise + sqrt(2.0 * room / GRAVITY)
	check_near(trail.ticks_in_air * TICK, flight, 2.5 * TICK, "the time in the air")


func test_it_slides_along_a_wall():
	add_barrier(1.0)
	await _check_wall_slide()


func test_it_does_not_snag_on_a_wall_of_many_boxes():
	var width = random_between(0.4, 1.0)
	for column in range(-2, 30):
		for course in 3:
			var low = Vector3((column + 0.3 * course) * width, course * 0.7, 1)
			add_block(low, low + Vector3(width, 0.7, 0.5))
	await _check_wall_slide()


func test_it_does_not_snag_on_a_wall_of_many_triangles():
	var side = random_between(0.4, 0.9)
	add_triangle_grid(
		Vector2i(32, 6), func(column, row): return Vector3(column * side - 1, row * side, 1)
	)
	await _check_wall_slide()


func test_a_wall_that_stops_nothing_does_not_count():
	add_floor()
	add_barrier(1.0)
	await spawn(Vector3.ZERO)
	walk(30, AHEAD * 3.0)
	check(hero.is_on_wall(), "to be on the wall while pushing")
	check_near(
		to_level_space(hero.velocity), Vector3.ZERO, 0.01, "the velocity that the wall leaves"
	)
	check_equal(walk(5).ticks_on_wall, 0, "the ticks on the wall at rest")
	check_equal(hero.get_wall_normal(), Vector3.ZERO, "the wall's normal")


func test_it_comes_to_rest_in_a_sharp_corner():
	var half = deg_to_rad(random_between(12, 40))
	add_floor()
	add_block(Vector3(0, 0, -9), Vector3(0.6, 3, 0.6), {rotation = Vector3(0, -half, 0)})
	add_block(Vector3(-0.6, 0, -9), Vector3(0, 3, 0.6), {rotation = Vector3(0, half, 0)})
	await spawn(Vector3(-0.3, 0, -5))
	var wish = bearing(random_between(-12, 12)) * random_between(3, 8)
	check_grounded(walk(130, wish))
	check_touching([-feet().z * sin(half) - RADIUS, feet().y], "the walls and the floor")
	check_at_rest(wish)


func test_a_thin_wall_stops_any_speed():
	add_floor()
	add_block(Vector3(-9, 0, 6), Vector3(9, 5, 6.02))
	await spawn(Vector3(0, 0, random_between(-12, 4)))
	var trail = walk(4, AHEAD * random_between(800, 3000))
	check_touching([6.0 - RADIUS - trail.along(AHEAD).max(), 6.0 - RADIUS - feet().z], "the wall")


func test_it_slides_round_a_ball():
	var size = random_between(0.7, 1.6)
	var ball = configure(SphereShape3D.new(), {radius = size})
	add_floor()
	add_solid(ball, Transform3D(Basis.IDENTITY, Vector3.UP))
	await spawn(Vector3(size * random_between(0.3, 0.7), 0, -4))
	var trail = walk(180, AHEAD * random_between(4, 6))
	var gaps = trail.points.map(func(at): return Vector2(at.x, at.z).length() - size - RADIUS)
	check_between(gaps.min(), -contact_margin / 4.0, contact_margin + 0.003, "the least gap")
	check(trail.end().z > 3.0, "to get past it")
	check_touching(trail.heights(), "the floor")


func test_it_leaves_a_solid_by_the_shortest_way():
	add_floor()
	add_block(Vector3(-3, 0, 0), Vector3(3, 6, 5))
	var start = Vector3(random_between(-1, 1), 0, random_between(0.05, 0.9))
	await spawn(start)
	check_touching([-RADIUS - feet().z, feet().y], "the near face and the floor")
	check_near(feet().x, start.x, contact_margin, "its place along the face")
	check_at_rest()


func test_only_bodies_in_its_mask_stop_it():
	var layers = [1 << random.randi_range(1, 14), 1 << random.randi_range(15, 31)]
	add_floor()
	add_barrier(2.0, {collision_layer = layers[0]})
	add_barrier(5.0, {collision_layer = layers[1]})
	await spawn(Vector3.ZERO, {collision_mask = 1 | layers[1]})
	check_touching(5.0 - RADIUS - walk(90, AHEAD * 5.0).end().z, "the far wall")
	hero.collision_mask = 1 | layers[0]
	check_touching(walk(90, -AHEAD * 5.0).end().z - 2.5 - RADIUS, "the near wall's back")


func test_it_may_be_the_child_of_a_turned_and_scaled_node():
	add_floor()
	add_barrier(3.0)
	await spawn(Vector3.ZERO)
	var pose = Transform3D(Basis(Vector3.UP, random_between(0, TAU)) * 2.5, random_vector(9.0))
	hero.reparent(add(Node3D.new(), {transform = pose}))
	check_speed(walk(20, AHEAD * 3.0), AHEAD * 3.0)
	check_touching([3.0 - RADIUS - walk(60, AHEAD * 3.0).end().z, feet().y], "wall and floor")


func _check_level_walk():
	var wish = bearing(random_between(0, 360)) * random_between(1, 4)
	await spawn(Vector3.ZERO)
	var trail = walk(90, wish)
	check_near(trail.travel(), wish * 1.5, 0.005 * wish.length(), "the travel")
	check_speed(trail, wish)
	check_touching(trail.heights(), "the floor")
	check_grounded(trail)
	check_equal(trail.ticks_on_wall, 0, "the ticks on a wall")
	check_near(to_level_space(hero.velocity), wish, 0.01, "the velocity")
	check_near(hero.get_floor_normal(), Vector3.UP, 0.01, "the floor's normal")


## For a wall whose face is at Z = 1.
func _check_wall_slide():
	var wish = bearing(random_between(20, 70)) * random_between(2, 6)
	add_floor()
	await spawn(Vector3(0, 0, 0.5))
	walk(15, wish)
	var trail = walk(90, wish)
	check_speed(trail, Vector3(wish.x, 0, 0), 0.05)
	check_touching(trail.along(AHEAD).map(func(z): return 1.0 - RADIUS - z), "the wall")
	check_touching(trail.heights(), "the floor")
	check_equal([trail.ticks_on_wall, trail.ticks_in_air], [90, 0], "ticks on the wall and aloft")
	check_near(to_level_space(hero.get_wall_normal()), -AHEAD, 0.02, "the wall's normal")
