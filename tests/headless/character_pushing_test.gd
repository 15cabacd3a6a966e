extends "res://support/character_case.gd"
## A character among rigid bodies.

const SIDE = 0.8


func test_it_pushes_a_crate_by_its_mass():
	var distances = []
	for mass in [5.0, 120.0, 2000.0]:
		distances.append(await _push(mass, {}, func(): hero.step(TICK)))
	check_between(distances[0], 3.0, 4.2, "how far a light crate goes")
	check_between(distances[1], 0.3, distances[0] - 0.5, "how far a heavy crate goes")
	check_between(distances[2], -0.01, 0.03, "how far a very heavy crate goes")


func test_it_does_not_push_with_no_mass():
	var distance = await _push(5.0, {push_mass = 0.0}, func(): hero.step(TICK))
	check_between(distance, -0.01, 0.05, "how far the crate goes")


func test_a_script_that_speeds_up_slowly_pushes_too():
	var move = func():
		hero.velocity = hero.velocity.move_toward(AHEAD * 3.0, 8.0 * TICK) + Vector3.DOWN * 0.1
		hero.move_and_slide()
	check_between(await _push(10.0, {}, move), 2.0, 4.2, "how far the crate goes")


func test_replays_in_each_tick_push_no_further():
	var plain = await _push(120.0, {}, func(): hero.step(TICK))
	var states = []
	var replay = func():
		states.append(hero.save_state())
		var count = mini(states.size(), 5)
		hero.load_state(states[-count])
		for index in count:
			states[index - count] = hero.save_state()
			hero.step(TICK)
	check_near(await _push(120.0, {}, replay), plain, 0.1 * plain, "how far the crate goes")


func test_a_frame_that_only_replays_pushes_nothing():
	var crate = await _add_crate(5.0, {})
	var start = hero.save_state()
	walk(10, AHEAD * -3.0)
	await physics_frames(1)
	hero.load_state(start)
	walk(10, AHEAD * 3.0)
	check(hero.is_on_wall(), "the replay to meet the crate")
	await physics_frames(3)
	check_between(crate.linear_velocity.length(), 0.0, 0.02, "the crate's speed")
	await ride(3, level_root, func(_time): pass)
	check_between(crate.linear_velocity.z, 1.0, 4.0, "its speed after new ticks")


func test_it_stands_still_on_a_light_crate():
	var crate = await _add_crate(1.0, {})
	var start = crate.position
	await spawn(start + Vector3(0.1, SIDE / 2.0, 0))
	check_grounded(await ride(120, level_root, func(_time): pass))
	check_equal(hero.get_floor_collider(), crate, "its floor")
	check_near(crate.position, start, 0.03, "the crate's place")


func test_its_weight_presses_a_body_down():
	var floating = {gravity_scale = 0.0, mass = 200.0, lock_rotation = true}
	var raft = add_block(Vector3(-2, -0.5, -2), Vector3(2, 0, 2), floating, RigidBody3D.new())
	await spawn(Vector3.ZERO)
	await ride(30, level_root, func(_time): pass)
	check_between(raft.linear_velocity.y, -2.2, -1.4, "the raft's speed")
	check_between(feet().y - raft.position.y, -0.01, 0.08, "its height over the raft")


func _add_crate(mass, properties):
	reset_level()
	add_floor()
	var place = {mass = mass, position = Vector3(0, SIDE / 2.0, 1)}
	var crate = add_solid(
		box_of(Vector3.ONE * SIDE), Transform3D.IDENTITY, place, RigidBody3D.new()
	)
	await physics_frames(10)
	await spawn(Vector3.ZERO, properties)
	return crate


## Returns how far the crate goes in 80 ticks.
func _push(mass, properties, move):
	var crate = await _add_crate(mass, properties)
	hero.move_velocity = AHEAD * 3.0
	for _tick in 80:
		await physics_frames(1)
		move.call()
	check_near(crate.basis.y, Vector3.UP, 0.1, "the crate's Y axis")
	return crate.position.z - 1.0
