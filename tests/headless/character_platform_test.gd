extends "res://support/scenario_case.gd"
## Bodies that carry, push and crush. They are moved as in a game, once in each physics frame.


func test_it_rides_a_lift_up_and_down():
	var lift = _add_deck()
	var rise = random_between(1.5, 3)
	await spawn(Vector3(random_between(-2, 2), 0, random_between(-2, 2)))
	var trail = await ride(200, lift, func(time): lift.position.y = rise * sin(time) ** 2)
	check_touching(trail.heights(), "the lift")
	check_between(trail.max_distance(), 0.0, contact_margin, "the slip")
	check_grounded(trail)
	check_equal(hero.get_floor_collider(), lift, "the floor")


func test_a_turntable_carries_and_turns_it_without_drift():
	var table = await _spin_table({})
	check_near(hero.global_basis.z, table.basis.z, 0.005, "its facing")


func test_it_keeps_its_facing_on_a_turntable_when_told_to():
	await _spin_table({turn_with_platform = false})
	check_near(hero.global_basis.z, Vector3.BACK, 0.0001, "its facing")


func test_it_walks_on_a_moving_deck_as_on_a_still_one():
	var deck = _add_deck()
	var drift = random_vector(3.0)
	var wish = bearing(random_between(0, 360)) * 2.0
	await spawn(Vector3.ZERO)
	hero.move_velocity = level_root.basis * wish
	var trail = await ride(60, deck, func(time): deck.position = drift * time)
	check_near(trail.travel(), wish, contact_margin, "the travel over the deck")
	check_near(to_level_space(hero.velocity), wish, 0.02, "its own velocity")
	check_near(to_level_space(hero.get_platform_velocity()), drift, 0.02, "the platform's velocity")
	check_grounded(trail)


func test_a_jump_on_a_moving_deck_lands_where_it_began():
	var deck = _add_deck()
	var drift = bearing(random_between(0, 360)) * random_between(2, 5)
	var drive = func(time):
		deck.position = drift * time
		if is_equal_approx(time, 10 * TICK):
			hero.jump()
	await spawn(Vector3.ZERO)
	var trail = await ride(90, deck, drive)
	check_near(trail.ticks_in_air * TICK, 10.0 / GRAVITY, 2.5 * TICK, "the time in the air")
	check_near(trail.travel(), Vector3.ZERO, 1.5 * TICK * drift.length(), "the slip")


func test_a_conveyor_carries_it_on_the_floor_and_through_a_jump():
	var flow = bearing(random_between(0, 360)) * random_between(1, 4)
	add_floor({constant_linear_velocity = level_root.basis * flow})
	await spawn(Vector3.ZERO)
	check_speed(walk(30), flow)
	check_near(to_level_space(hero.get_platform_velocity()), flow, 0.01, "the platform's velocity")
	check_near(hero.velocity, Vector3.ZERO, 0.001, "its own velocity")
	check_near(
		walk(30, -flow).travel(), Vector3.ZERO, contact_margin, "the travel against the belt"
	)
	hero.jump()
	var trail = walk(40)
	check_equal(trail.ticks_in_air, 40, "the ticks in the air")
	check_speed(trail, flow)


func test_a_static_bodys_angular_velocity_carries_and_turns_it():
	var turn = random_between(-2, 2)
	var start = bearing(random_between(0, 360)) * random_between(1, 4)
	var table = add_floor()
	await spawn(start)
	var back = hero.global_basis.z
	table.constant_angular_velocity = Vector3.UP * turn
	check_near(walk(60).end(), start.rotated(Vector3.UP, turn), contact_margin, "its place")
	check_near(hero.global_basis.z, back.rotated(Vector3.UP, turn), 0.001, "its facing")


func test_a_jump_among_cargo_goes_on_a_fast_deck_as_on_a_still_one():
	var way = [bearing(random_between(0, 360)), Vector3.UP, Vector3.DOWN, AHEAD][random.randi() % 4]
	var trails = []
	for drift in [Vector3.ZERO, way * random_between(5, 60)]:
		var deck = _add_deck()
		add_block(Vector3(-4, 0, -0.5), Vector3(4, 4, -0.45)).reparent(deck)
		add_block(Vector3(-1, 0, 0.6), Vector3(1, 0.9, 3)).reparent(deck)
		await spawn(Vector3.ZERO)
		var drive = func(time):
			deck.position = drift * time
			if is_equal_approx(time, 10 * TICK):
				hero.jump()
			hero.move_velocity = level_root.basis * AHEAD * (2.0 if time > 12.5 * TICK else 0.0)
		trails.append(await ride(70, deck, drive))
		deck.free()
	check_near(trails[0].end().y, 0.9, contact_margin, "the height on the cargo")
	check_near(trails[1].end(), trails[0].end(), 0.04, "its place on the deck")
	check_near(trails[1].ticks_in_air, trails[0].ticks_in_air, 1, "the ticks in the air")


func test_a_deck_that_is_put_back_does_not_throw_it():
	var deck = _add_deck()
	var leap = bearing(random_between(0, 360)) * random_between(0.5, 60)
	var drive = func(time):
		deck.position = AHEAD * time + (leap if time > 9.5 * TICK else Vector3.ZERO)
		if is_equal_approx(time, (11 if uses_engine else 10) * TICK):
			hero.jump()
	await spawn(Vector3.ZERO)
	var trail = await ride(85, deck, drive)
	check_near(trail.travel(), Vector3.ZERO, 0.05, "the slip")


func test_a_static_floor_that_is_put_elsewhere_leaves_it_where_it_is():
	var ground = add_floor()
	var drive = func(_time): ground.position = Vector3(3, 0, -4)
	await spawn(Vector3.ZERO)
	hero.jump()
	check_near(
		(await ride(70, level_root, drive)).travel(), Vector3.ZERO, contact_margin, "the travel"
	)


func test_it_walks_from_a_conveyor_onto_still_ground_and_stops():
	var belt = {constant_linear_velocity = level_root.basis * AHEAD * random_between(2, 4)}
	add_block(Vector3(-3, -1, -3), Vector3(3, 0, 0), belt)
	var ground = add_block(Vector3(-3, -1, 0), Vector3(3, 0, 9))
	await spawn(Vector3(0, 0, -2))
	check_grounded(walk(60, AHEAD * 3.0))
	check_at_rest()
	check_equal(hero.get_floor_collider(), ground, "the floor")
	check_equal(hero.get_platform_velocity(), Vector3.ZERO, "the platform's velocity")


func test_a_moving_wall_pushes_it_ahead():
	var speed = random_between(1, 4)
	add_floor()
	var wall = add_block(Vector3(-4, 0, -0.4), Vector3(4, 3, 0), {}, AnimatableBody3D.new())
	await spawn(Vector3(random_between(-2, 2), 0, 0.9))
	var crushes = listen([hero.crushed])
	var trail = await ride(100, wall, func(time): wall.position.z = speed * time)
	check_touching([trail.along(AHEAD).min() - RADIUS, trail.end().z - RADIUS], "the wall")
	check_near(trail.travel().x, 0.0, contact_margin, "the slip along the wall")
	check_grounded(trail)
	check_equal(crushes, [], "the crushes")


func test_a_press_crushes_it_out_to_the_nearest_side():
	add_floor()
	var press = add_block(Vector3(-4, 2, -4), Vector3(4, 9, 0), {}, AnimatableBody3D.new())
	await spawn(Vector3(0, 0, -random_between(0.6, 1.2)))
	var crushes = listen([hero.crushed])
	var trail = await ride(80, level_root, func(time): press.position.y = -minf(time * 2.0, 1.9))
	check(not crushes.is_empty(), "to be crushed")
	check_between(trail.heights(), -contact_margin, 1.0, "the height")
	check_near(feet(), Vector3(0, 0, RADIUS), 0.6, "its place beside the press")
	check(feet().z > RADIUS - contact_margin, "to be out of the press")


func test_a_wall_scrapes_it_off_a_deck_that_passes_beneath():
	var deck = _add_deck()
	add_block(Vector3(-6, 0.1, 1), Vector3(6, 4, 1.1))
	await spawn(Vector3.ZERO)
	var speed = random_between(2, 3.5)
	var trail = await ride(60, level_root, func(time): deck.position.z = speed * time)
	check_touching([1.0 - RADIUS - trail.along(AHEAD).max(), 1.0 - RADIUS - feet().z], "the wall")
	check_grounded(trail)


func test_it_falls_when_its_platform_is_freed():
	var deck = _add_deck()
	await spawn(Vector3.ZERO)
	await ride(10, deck, func(time): deck.position.y = time * 0.01)
	deck.free()
	check_equal(hero.get_floor_collider(), null, "the floor")
	check_falls()


func test_a_teleport_leaves_its_platform_behind():
	var deck = _add_deck()
	var drive = func(time): deck.position.x = 5.0 * time
	var ground = add_block(Vector3(-3, -1, 17), Vector3(3, 0, 23))
	await spawn(Vector3.ZERO)
	await ride(10, deck, drive)
	hero.global_position = level_root.to_global(Vector3(0, contact_margin / 2.0, 20))
	await ride(10, deck, func(time): drive.call(time + 10 * TICK))
	check_near(feet(), Vector3(0, 0, 20), 2.0 * contact_margin, "its place")
	check_equal(hero.get_floor_collider(), ground, "the floor")


func _add_deck():
	return add_block(Vector3(-4, -0.4, -4), Vector3(4, 0, 4), {}, AnimatableBody3D.new())


func _spin_table(settings):
	var rate = random_between(0.6, 2.0) * (1 if random.randf() < 0.5 else -1)
	var disc = configure(CylinderShape3D.new(), {radius = 4.0, height = 0.6})
	var pose = Transform3D(Basis.IDENTITY, Vector3.DOWN * 0.3)
	var table = add_solid(disc, pose, {}, AnimatableBody3D.new())
	await spawn(bearing(random_between(0, 360)) * random_between(1.5, 3), settings)
	var trail = await ride(240, table, func(time): table.basis = Basis(Vector3.UP, rate * time))
	check_between(trail.max_distance(), 0.0, contact_margin, "the drift")
	check_grounded(trail)
	return table
