extends "res://support/character_case.gd"
## Bad input gets one error that names the node and the cause, and changes nothing.

## The default, the least and the greatest value of each number.
const RANGES = {
	radius = [0.4, 0.01, 100.0],
	height = [1.8, 0.01, 100.0],
	max_slope_angle_deg = [45.0, 0.0, 89.0],
	step_height = [0.3, 0.0, 100.0],
	floor_snap_length = [0.5, 0.0, 100.0],
	gravity = [9.8, 0.0, 10_000.0],
	jump_speed = [5.0, 0.0, 10_000.0],
	max_fall_speed = [50.0, 0.0, 10_000.0],
	coyote_time = [0.0, 0.0, 10.0],
	jump_buffer_time = [0.0, 0.0, 10.0],
	acceleration = [0.0, 0.0, 10_000.0],
	air_control = [1.0, 0.0, 1.0],
	sprint_multiplier = [1.6, 0.0, 100.0],
	turn_speed = [0.0, 0.0, 10_000.0],
	knockback_friction = [12.0, 0.0, 10_000.0],
}
const OTHER_DEFAULTS = {
	turn_with_platform = true,
	collision_mask = 1,
	default_ground = true,
	stop_at_holes = true,
}
const BAD_VELOCITIES = [Vector3(NAN, 0, 0), Vector3(0, INF, 0), Vector3(0, 0, -10_001)]


func test_the_defaults_are_as_documented():
	var crowd = add(CharacterCrowd3D.new())
	for node in [add(KinematicCharacterController3D.new()), crowd]:
		check_equal(node.collision_layer, 0 if node == crowd else 1, "collision_layer")
		for key in RANGES:
			check_near(node[key], RANGES[key][0], 1e-6, key)
		for key in OTHER_DEFAULTS:
			check_equal(node[key], OTHER_DEFAULTS[key], key)
		check(node.get_warnings().is_empty(), "no warnings")
	check_equal([crowd.avoid_each_other, crowd.thread_count], [false, 0], "the crowd's own")
	check_equal(ProjectSettings.get_setting(PHYSICS_SETTING), false, "the project setting")


func test_settings_outside_their_ranges_are_refused():
	for node in _add_both():
		for key in RANGES:
			for value in [RANGES[key][1] - 0.005, RANGES[key][2] + 0.01, NAN, INF]:
				_check_refused(node, node.set.bind(key, value), key)


func test_settings_at_the_ends_of_their_ranges_give_a_valid_step():
	add_barrier(1.0)
	for node in _add_both():
		var usual = node.save_state()
		for key in RANGES:
			for value in RANGES[key].slice(1):
				node.load_state(usual)
				node[key] = value
				check_near(node[key], value, 1e-6, key)
				node.step(1.0)
				check(
					node.load_state(node.save_state()), "a valid state with %s at %s" % [key, value]
				)


func test_the_fastest_input_allowed_leaves_a_state_that_loads():
	var fastest = Vector3.ONE * 10_000.0
	await place_hero(
		Vector3.ZERO, {sprinting = true, sprint_multiplier = 100.0, move_velocity = fastest}
	)
	for _step in 3:
		hero.apply_impulse(fastest)
		hero.step(1.0)
		check(hero.position.is_finite() and hero.load_state(hero.save_state()), "a valid state")


func test_bad_velocities_are_refused():
	var crowd = _add_both()[1]
	for bad in BAD_VELOCITIES:
		for key in ["velocity", "move_velocity"]:
			_check_refused(hero, hero.set.bind(key, bad), key)
		_check_refused(hero, hero.apply_impulse.bind(bad), "impulse")
		_check_refused(crowd, crowd.apply_impulse.bind(1, bad), "impulse")
		var wishes = PackedVector3Array([Vector3.LEFT, bad])
		_check_refused(crowd, crowd.set.bind("move_velocities", wishes), "move_velocities")


func test_a_bad_delta_is_refused():
	for node in _add_both():
		for delta in [-TICK, 1.001, 1e30, INF, NAN]:
			_check_refused(node, node.step.bind(delta), "delta")


func test_a_step_from_a_bad_position_is_refused():
	messages.tolerate_engine()
	_add_both()
	var step_from = func(place):
		var home = hero.position
		hero.position = place
		hero.step(TICK)
		check(is_nan(place.x) or hero.position == place, "the node to stay at %s" % place)
		hero.position = home
	for place in [Vector3(0, 0, 1.1e7), Vector3(0, -INF, 0), Vector3(NAN, 0, 0)]:
		_check_refused(hero, step_from.bind(place), "position")


func test_a_step_outside_the_tree_is_refused():
	for node in _add_both():
		var step_outside = func():
			remove_child(node)
			node.step(TICK)
			add_child(node)
		_check_refused(node, step_outside, "tree")


func test_a_step_on_another_thread_is_refused():
	for node in _add_both():
		var step_on_thread = func():
			var thread = Thread.new()
			thread.start(node.step.bind(TICK))
			thread.wait_to_finish()
		_check_refused(node, step_on_thread, "thread", false)


func test_casts_that_are_not_finite_give_nothing_and_an_error():
	_add_both()
	for method in ["cast_ray", "cast_capsule"]:
		for ends in [[Vector3(NAN, 0, 0), Vector3.DOWN], [Vector3.UP, Vector3(0, -INF, 0)]]:
			var cast = func(): check_equal(hero.callv(method, ends), {}, "the hit")
			_check_refused(hero, cast, method)


func test_a_crowd_refuses_bad_positions_and_indices():
	var crowd = _add_both()[1]
	for bad in [Vector3(NAN, 0, 0), Vector3(0, INF, 0), Vector3(0, 0, 1.1e7)]:
		var places = PackedVector3Array([Vector3.ONE, Vector3.ONE, bad])
		_check_refused(crowd, crowd.set.bind("positions", places), "positions")
	var too_many = PackedVector3Array()
	too_many.resize(1_000_001)
	_check_refused(crowd, crowd.set.bind("positions", too_many), "positions")
	for index in [-1, 2, 1 << 32]:
		_check_refused(crowd, crowd.jump.bind(index), "index")
		_check_refused(crowd, crowd.set_sprinting.bind(index, true), "index")
		_check_refused(crowd, crowd.apply_impulse.bind(index, Vector3.UP), "index")
	_check_refused(crowd, crowd.set.bind("thread_count", -1), "thread_count")


func test_truncated_and_padded_states_are_refused():
	for node in _add_both():
		var state = _earlier_state(node)
		for size in range(0, state.size(), 7) + [state.size() - 1]:
			_check_state_refused(node, state.slice(0, size))
		_check_state_refused(node, state + PackedByteArray([0]))


func test_a_state_with_any_byte_damaged_is_refused():
	for node in _add_both():
		var state = _earlier_state(node)
		for index in state.size():
			var damaged = state.duplicate()
			damaged[index] ^= 1 << random.randi_range(0, 7)
			if not _check_state_refused(node, damaged):
				return


func test_foreign_states_are_refused():
	var nodes = _add_both()
	var terrain_state = add_heightfield().save_state()
	for index in 2:
		var node = nodes[index]
		var size = node.save_state().size()
		var zeros = PackedByteArray()
		zeros.resize(size)
		for foreign in [nodes[1 - index].save_state(), terrain_state, zeros, random_bytes(size)]:
			_check_state_refused(node, foreign)
		_check_refused(node, node.set.bind("state", zeros), "state")


func test_an_unsupported_shape_is_left_out_with_one_warning():
	var pose = Transform3D(Basis.IDENTITY, Vector3(0, 1, 1))
	add_solid(SeparationRayShape3D.new(), pose).get_child(0).name = "Feeler"
	await _check_left_out("Feeler")


func test_a_shape_scaled_to_nothing_is_left_out_with_one_warning_until_it_is_fixed():
	messages.tolerate_engine()
	var collider = add_barrier(1.0).get_child(0)
	configure(collider, {name = "Flat", basis = Basis.from_scale(Vector3(1, 1, 0))})
	await _check_left_out("Flat")
	collider.basis = Basis.IDENTITY
	await physics_frames(1)
	check_touching(walk(60, -AHEAD * 4.0).end().z - 1.5 - RADIUS, "the mended wall")


func test_a_shape_that_is_not_finite_is_left_out_with_one_warning():
	messages.tolerate_engine()
	configure(add_barrier(1.0).get_child(0), {name = "Lost", position = Vector3(NAN, 0, 1)})
	await _check_left_out("Lost")


func test_a_platform_that_goes_bad_underfoot_leaves_it_valid():
	messages.tolerate_engine()
	var deck = add_floor({name = "Deck", sync_to_physics = false}, AnimatableBody3D.new())
	await spawn(Vector3.ZERO)
	deck.position.x = NAN
	check_falls()
	check_logged_once(["Deck"])


func test_shapes_with_nothing_in_them_stop_nothing():
	messages.tolerate_engine()
	for shape in [null, ConvexPolygonShape3D.new(), ConcavePolygonShape3D.new()]:
		add_solid(shape, Transform3D(Basis.IDENTITY, Vector3(0, 1, 1)), {name = "Empty"})
	await spawn(Vector3.ZERO, {default_ground = true})
	check_speed(walk(30, AHEAD * 4.0), AHEAD * 4.0)


func test_with_no_free_place_in_reach_it_is_crushed_and_stays():
	add_block(-Vector3.ONE * 500.0, Vector3(500, 1, 500))
	await spawn(Vector3.UP)
	add_block(Vector3(-500, 1.5, -500), Vector3.ONE * 500.0)
	var crushes = listen([hero.crushed])
	check_near(walk(1).end(), Vector3.UP, contact_margin, "its place")
	check_equal(crushes.size(), 1, "the crushes")


## The hero and a crowd of two, each in mid-stride.
func _add_both():
	add_floor()
	hero = add_character(Vector3.ZERO, {move_velocity = AHEAD})
	var crowd = add_crowd([Vector3.LEFT * 3.0, Vector3.RIGHT * 3.0])
	crowd.move_velocities = [AHEAD, -AHEAD]
	hero.step(0.1)
	crowd.step(0.1)
	return [hero, crowd]


## A state that would show if even a part of it were loaded.
func _earlier_state(node):
	var state = node.save_state()
	node.gravity = 3.0
	node.step(0.1)
	return state


func _check_refused(node, attempt, cause, names_node = true):
	var state = node.save_state()
	attempt.call()
	return (
		check_logged_once([cause, String(node.name)] if names_node else [cause])
		and check(node.save_state() == state, "the same state after a bad %s" % cause)
	)


func _check_state_refused(node, bytes):
	var attempt = func(): check(not node.load_state(bytes), "false for %s" % bytes.hex_encode())
	return _check_refused(node, attempt, "state")


## However many characters step, in however many frames.
func _check_left_out(node_name):
	var crowd = add_crowd([Vector3.RIGHT], {default_ground = true})
	await spawn(Vector3.ZERO, {default_ground = true})
	for _frame in 3:
		await physics_frames(1)
		crowd.step(TICK)
		hero.refresh_world()
		check_speed(walk(15, AHEAD * 4.0), AHEAD * 4.0)
	check_logged_once([node_name])
