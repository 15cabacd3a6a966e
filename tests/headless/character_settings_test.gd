extends "res://support/scenario_case.gd"
## What each setting and each way of moving does.


func test_nothing_moves_without_a_step_of_some_length():
	await place_hero(Vector3.ZERO, {move_velocity = Vector3(1, 0, 2)})
	hero.jump()
	var state = hero.save_state()
	await physics_frames(3)
	hero.step(0.0)
	check_equal(hero.save_state(), state, "the state")
	check_near(feet(), Vector3.ZERO, 0.0001, "its place")


func test_it_falls_by_its_gravity_up_to_its_limit():
	var pull = random_between(5, 25)
	var limit = random_between(15, 22)
	await place_hero(Vector3.ZERO, {gravity = pull, max_fall_speed = limit})
	check_near(walk(30).travel().y, -pull / 8.0, pull * TICK * 0.3, "the fall in half a second")
	check_near(hero.velocity.y, -pull / 2.0, 0.001, "the speed")
	check_equal(hero.get_floor_normal(), Vector3.ZERO, "the floor's normal")
	check_equal(hero.get_floor_collider(), null, "the floor")
	walk(240)
	check_near(hero.velocity.y, -limit, 0.001, "the greatest speed")
	check_speed(walk(10), Vector3.DOWN * limit)


func test_the_length_of_a_step_does_not_change_a_walk():
	var wish = bearing(random_between(0, 360)) * random_between(1, 9)
	add_floor()
	for count in [1, 7, 240]:
		await spawn(Vector3.ZERO)
		hero.move_velocity = level_root.basis * (wish + Vector3.UP * 3.0)
		for _step in count:
			hero.step(1.0 / count)
		check_near(feet(), wish, contact_margin, "its place after %d steps" % count)


func test_it_can_jump_for_the_coyote_time_after_an_edge():
	var coyote_seconds = random_between(0.1, 0.3)
	var ticks = int(coyote_seconds / TICK)
	add_block(Vector3(-2, -1, -2), Vector3(2, 0, 0))
	for trial in [
		[coyote_seconds, ticks - 3, true], [coyote_seconds, ticks + 2, false], [0.0, 1, false]
	]:
		await spawn(Vector3(0, 0, -0.5), {coyote_time = trial[0]})
		for _tick in 60:
			if hero.is_on_floor():
				walk(1, AHEAD * 6.0)
		walk(trial[1], AHEAD * 6.0)
		hero.jump()
		walk(1)
		check_equal(hero.velocity.y > 4.0, trial[2], "the jump of %s" % [trial])


func test_coyote_time_gives_no_second_jump():
	add_floor()
	await spawn(Vector3.ZERO, {coyote_time = 1.0})
	for _press in 2:
		hero.jump()
		walk(12)
	check_near(hero.velocity.y, 5.0 - GRAVITY * 0.4, GRAVITY * TICK * 1.1, "the upward speed")


func test_a_jump_pressed_in_the_air_waits_for_the_buffer_time():
	# The fall takes 30 ticks.
	var drop = GRAVITY / 8.0
	add_floor()
	for trial in [[0.2, 22, true], [0.2, 13, false], [0.0, 26, false]]:
		await place_hero(Vector3.UP * drop, {jump_buffer_time = trial[0]})
		walk(trial[1])
		hero.jump()
		walk(50 - trial[1])
		check_equal(feet().y > 0.5, trial[2], "the jump of %s" % [trial])
		walk(60)
		check_at_rest()


func test_it_gains_and_loses_speed_by_its_acceleration():
	var rate = random_between(6, 11)
	var way = bearing(random_between(0, 360))
	add_floor()
	await spawn(Vector3.ZERO, {acceleration = rate})
	check_near(walk(30, way * 6.0).travel(), way * rate / 8.0, rate * TICK * 0.3, "the run-up")
	check_near(
		to_level_space(hero.velocity), way * rate / 2.0, 0.01, "the velocity half a second in"
	)
	walk(40, way * 6.0)
	check_speed(walk(10, way * 6.0), way * 6.0)
	check_near(walk(70).travel(), way * 18.0 / rate, 6.0 * TICK, "the braking distance")
	check_at_rest()


func test_air_control_is_a_share_of_the_acceleration():
	var way = bearing(random_between(0, 360))
	# Acceleration, share, and the speed after half a second.
	for trial in [[10.0, 0.3, 1.5], [10.0, 0.0, 0.0], [0.0, 0.1, 2.5], [0.0, 1.0, 40.0]]:
		await place_hero(Vector3.ZERO, {acceleration = trial[0], air_control = trial[1]})
		walk(30, way * 40.0)
		var level = to_level_space(hero.velocity).slide(Vector3.UP)
		check_near(level, way * trial[2], 0.01, "the velocity of %s" % [trial])


func test_with_no_air_control_a_jump_keeps_its_run_up():
	var wish = bearing(random_between(0, 360)) * random_between(2, 6)
	add_floor()
	await spawn(Vector3.ZERO, {air_control = 0.0})
	walk(5, wish)
	hero.jump()
	walk(1, wish)
	check_speed(walk(45, -wish), wish)


func test_sprinting_scales_the_wish():
	var factor = random_between(1.2, 3)
	add_floor()
	await spawn(Vector3.ZERO, {sprint_multiplier = factor})
	for sprinting in [false, true, false]:
		hero.sprinting = sprinting
		check_speed(walk(10, AHEAD * 2.0), AHEAD * 2.0 * (factor if sprinting else 1.0))


func test_it_turns_the_shorter_way_to_face_its_wish():
	var rate = random_between(2, 4)
	var angle = random_between(1.5, 3.0) * (1 if random.randf() < 0.5 else -1)
	var way = Vector3.FORWARD.rotated(Vector3.UP, angle)
	add_floor()
	await spawn(Vector3.ZERO)
	walk(10, to_level_space(way))
	check_equal(hero.basis, Basis.IDENTITY, "the basis with no turn speed")
	hero.turn_speed = rate
	walk(15, to_level_space(way))
	check_near(hero.rotation.y, signf(angle) * rate / 4.0, 0.002, "the turn in a quarter second")
	walk(90, to_level_space(way))
	walk(10)
	check_near(-hero.basis.z, way, 0.001, "its facing")


func test_it_crouches_through_a_tunnel_and_grows_only_once_all_of_it_fits():
	var roof = random_between(1.1, 1.35)
	add_floor()
	add_block(Vector3(-3, roof, 1), Vector3(3, 4, 5))
	await spawn(Vector3.ZERO)
	check_touching(1.0 - RADIUS - walk(30, AHEAD * 3.0).end().z, "the tunnel's mouth")
	var crushes = listen([hero.crushed])
	hero.height = 1.0
	check_speed(walk(45, AHEAD * 3.0), AHEAD * 3.0)
	check_near(hero.get_current_height(), 1.0, 0.0001, "the crouching height")
	hero.height = HEIGHT
	check_at_rest()
	check_near(hero.get_current_height(), 1.0, 0.0001, "the height under the roof")
	check_speed(walk(70, AHEAD * 3.0), AHEAD * 3.0, 0.05)
	check_near(hero.get_current_height(), HEIGHT, 0.0001, "the height outside")
	check_equal(crushes, [], "the crushes")


func test_a_capsule_shorter_than_it_is_wide_is_a_ball_of_that_height():
	add_floor()
	add_barrier(2.0)
	await spawn(Vector3.ZERO, {radius = 0.9, height = 0.6})
	check_touching([2.0 - 0.3 - walk(60, AHEAD * 4.0).end().z, feet().y], "wall and floor")
	check_equal(hero.get_warnings().size(), 1, "the count of warnings")
	hero.height = 2.0
	check(hero.get_warnings().is_empty(), "no warning once it is tall enough")


func test_the_nodes_scale_and_tilt_leave_the_capsule_alone():
	var size = random_between(0.2, 0.8)
	add_floor()
	add_barrier(2.0)
	await spawn(
		Vector3.ZERO, {radius = size, rotation = random_vector(1.0), scale = Vector3(3, 2, 4)}
	)
	check_touching([2.0 - size - walk(60, AHEAD * 4.0).end().z, feet().y], "wall and floor")
	check_near(hero.scale, Vector3(3, 2, 4), 0.001, "the scale")


func test_an_impulse_adds_to_the_walk_until_the_floor_wears_it_away():
	var friction = random_between(8, 20)
	var push = Vector3.RIGHT * random_between(4, 8)
	add_floor()
	await spawn(Vector3.ZERO, {knockback_friction = friction})
	hero.apply_impulse(level_root.basis * push)
	var slide = push * push.length() / (2.0 * friction)
	var travel = walk(90, AHEAD * 2.0).travel()
	check_near(travel, AHEAD * 3.0 + slide, push.length() * TICK * 0.6, "the travel")
	check_at_rest()


func test_an_upward_impulse_launches_it_and_the_air_wears_nothing_away():
	var push = bearing(random_between(0, 360)) * random_between(2, 6)
	add_floor()
	await spawn(Vector3.ZERO)
	hero.apply_impulse(level_root.basis * push + Vector3.UP * 6.0)
	var trail = walk(60)
	check_equal(trail.ticks_in_air, 60, "the ticks in the air")
	check_speed(trail, push)
	check_near(trail.heights().max(), 18.0 / GRAVITY, 0.07, "the apex")


func test_an_upward_velocity_launches_it():
	var speed = random_between(3, 8)
	add_floor()
	await spawn(Vector3.ZERO)
	hero.velocity = Vector3.UP * speed
	var apex = walk(60).heights().max()
	check_near(
		apex, speed * speed / (2.0 * GRAVITY), speed * TICK * 0.6 + contact_margin, "the apex"
	)


func test_the_default_ground_is_at_zero_unless_it_is_turned_off():
	reset_level()
	var wish = bearing(random_between(0, 360)) * random_between(2, 8)
	for start in [random_between(0.5, 3), -random_between(1, 9)]:
		await place_hero(Vector3.UP * start, {default_ground = true})
		walk(60)
		var trail = walk(30, wish)
		check_touching(trail.heights(), "the ground")
		check_speed(trail, wish)
		check_grounded(trail)
	check_equal(hero.get_floor_collider(), null, "the floor's node")
	hero.default_ground = false
	check_falls()


func test_the_default_ground_is_not_under_one_who_starts_over_a_level():
	reset_level()
	var depth = random_between(2, 9)
	add_block(Vector3(-2, -1, -2), Vector3(2, 0, 2))
	add_block(Vector3(-2, -depth - 1, 2), Vector3(2, -depth, 20))
	for start in [Vector3.ZERO, Vector3(0, -depth, 4), Vector3(0, 3, 4)]:
		await spawn(start, {default_ground = true})
		check_touching(walk(180, AHEAD * 3.0).end().y + depth, "the cellar from %s" % start)


func test_another_character_beneath_does_not_take_the_default_ground_away():
	reset_level()
	add_character(Vector3.ZERO, {name = "Below", collision_layer = 1})
	await spawn(Vector3.UP * 2.0, {default_ground = true})
	check_touching(walk(120, AHEAD * 3.0).end().y, "the default ground")
