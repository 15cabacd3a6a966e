extends "res://support/playground_case.gd"
## A crowd's members move as controllers do, on any number of threads.

const ScriptedGround = preload("res://support/scripted_ground.gd")

const SETTINGS = {radius = 0.3, acceleration = 30.0, coyote_time = 0.1, turn_speed = 5.0}


func test_members_have_the_same_bits_as_separate_controllers():
	build_playground()
	_check_against_controllers(40, 240, pose_platforms)


func test_members_have_the_same_bits_as_controllers_on_scripted_ground():
	var threads = {}
	var waves = func(x, z):
		threads[OS.get_thread_caller_id()] = true
		return 0.3 * sin(x) + 0.1 * z
	add(ScriptedGround.new(), {height = waves, walkable = func(x, _y, _z): return x < 7.5})
	_check_against_controllers(6, 50, func(_tick): pass)
	add_crowd(_scatter(600), {thread_count = 4}).step(TICK)
	check_equal(threads.keys(), [OS.get_main_thread_id()], "the threads that asked the script")


func test_the_thread_count_changes_nothing():
	build_playground()
	var starts = _scatter(700)
	var wishes = _wishes(700)
	for avoids in [false, true]:
		var states = []
		for threads in [1, 0, 2, 7]:
			var crowd = add_crowd(starts, {thread_count = threads, avoid_each_other = avoids})
			crowd.move_velocities = wishes
			for tick in 15:
				pose_platforms(tick)
				crowd.step(TICK)
			states.append([crowd.save_state(), crowd.positions])
			crowd.free()
		check(states[0][1] != starts, "the members to move")
		check_equal(states.count(states[0]), 4, "the runs that agree, avoiding %s" % avoids)


func test_a_state_replays_exactly_and_sizes_another_crowd():
	build_playground()
	var crowd = add_crowd(_scatter(60), SETTINGS.merged({avoid_each_other = true}))
	crowd.move_velocities = _wishes(60)
	_run(crowd, 0, 50)
	crowd.jump(3)
	var state = crowd.save_state()
	var places = crowd.positions
	var expected = _run(crowd, 50, 110)
	var other = add_crowd(_scatter(3), {name = "Other"})
	for subject in [crowd, other]:
		pose_platforms(49)
		subject.state = state
		check_equal(subject.positions, places, "the positions")
		check_same_ticks(_run(subject, 50, 110), expected, "the replay in " + subject.name)
	check_equal([other.radius, other.avoid_each_other], [crowd.radius, true], "the settings")


func test_slices_fit_a_packet_and_make_the_same_crowd():
	build_playground()
	var crowd = add_crowd(_scatter(200), SETTINGS)
	crowd.move_velocities = _wishes(200)
	crowd.step(0.5)
	var slices = crowd.save_slices()
	check_between(slices.map(func(slice): return slice.size()), 20, 1200, "the sizes")
	var copy = add(CharacterCrowd3D.new())
	slices.reverse()
	check(slices.all(copy.load_slice), "each slice to load")
	check_equal(copy.save_state(), crowd.save_state(), "the state")
	check(not copy.load_slice(slices[0].slice(0, -1)), "a cut slice to be refused")
	check_logged_once(["load_slice", "damaged"])
	check_equal(crowd.save_slices(100), [], "the slices for a packet that is too small")
	check_logged_once(["save_slices", "max_bytes"])


func test_it_uses_the_built_in_back_end_whatever_the_project_says():
	var configured = ProjectSettings.get_setting(PHYSICS_SETTING)
	ProjectSettings.set_setting(PHYSICS_SETTING, true)
	add_floor()
	PhysicsServer3D.body_set_space(add_barrier(2.0).get_rid(), RID())
	var crowd = add_crowd([Vector3.ZERO])
	crowd.move_velocities = [AHEAD * 4.0]
	crowd.step(1.0)
	ProjectSettings.set_setting(PHYSICS_SETTING, configured)
	check_near(crowd.positions[0], AHEAD * (2.0 - RADIUS), contact_margin, "its place")


func test_positions_are_in_the_world_wherever_the_node_is():
	var pose = Transform3D(random_rotation() * 2.0, random_vector(9.0))
	var crowd = add_crowd([Vector3(1, 0, 2)], {transform = pose, default_ground = true})
	crowd.move_velocities = [AHEAD * 3.0]
	crowd.step(1.0)
	crowd.position = Vector3.ZERO
	check_near(crowd.positions[0], Vector3(1, 0, 5), contact_margin, "its place")


func test_setting_positions_sizes_the_crowd_and_stops_only_those_that_it_moves():
	var crowd = add_crowd([Vector3.ZERO, Vector3.RIGHT, Vector3.LEFT])
	crowd.move_velocities = [AHEAD, AHEAD * 2.0, AHEAD * 3.0]
	crowd.step(0.5)
	var falling = crowd.get_velocities()
	check_near(falling[0], Vector3(0, -GRAVITY / 2.0, 1), 0.001, "the first member's velocity")
	var places = crowd.positions
	places[1] = Vector3.UP * 9.0
	places.append(Vector3.UP)
	crowd.positions = places
	var expected = [falling[0], Vector3.ZERO, falling[2], Vector3.ZERO]
	check_equal(Array(crowd.get_velocities()), expected, "the velocities")
	var wishes = [AHEAD, AHEAD * 2.0, AHEAD * 3.0, Vector3.ZERO]
	check_equal(Array(crowd.move_velocities), wishes, "the wishes")
	for count in [2, 0]:
		crowd.positions = places.slice(0, count)
		crowd.step(TICK)
		var lists = [crowd.positions, crowd.move_velocities, crowd.get_floor_flags()]
		check_equal(lists.map(len), [count, count, count], "the sizes")


func test_members_with_no_wish_stand_still_with_one_warning():
	var crowd = add_crowd([Vector3.ZERO, Vector3.RIGHT], {default_ground = true})
	crowd.move_velocities = [AHEAD]
	for _step in 4:
		crowd.step(0.25)
	check_logged_once(["Crowd", "move_velocities"])
	check_all_near(crowd.positions, [AHEAD, Vector3.RIGHT], contact_margin, "the places")


func test_members_pass_through_each_other_unless_they_avoid():
	for avoids in [false, true]:
		var crowd = add_crowd([-AHEAD * 2.0, AHEAD * 2.0], {default_ground = true})
		crowd.avoid_each_other = avoids
		crowd.move_velocities = [AHEAD * 2.0, -AHEAD * 2.0]
		var distances = []
		for _tick in 180:
			crowd.step(TICK)
			distances.append(crowd.positions[0].distance_to(crowd.positions[1]))
		var least = 2.0 * RADIUS - 0.02 if avoids else 0.0
		check_between(distances.min(), least, least + 0.3, "the nearest approach")
		check(crowd.positions[0].z > 2.0 and crowd.positions[1].z < -2.0, "them to get past")


func test_members_that_start_in_one_place_spread_out_and_keep_out_of_walls():
	add_barrier(RADIUS + 0.1)
	var starts = range(12).map(func(_index): return Vector3.ZERO)
	var crowd = add_crowd(starts, {default_ground = true, avoid_each_other = true})
	for _tick in 240:
		crowd.step(TICK)
	var places = Array(crowd.positions)
	check_between(places.map(AHEAD.dot), -5.0, 0.1, "their places before the wall")
	check_touching(places.map(Vector3.UP.dot), "the ground")
	while places.size() > 1:
		var place = places.pop_back()
		check_between(places.map(place.distance_to), 2.0 * RADIUS - 0.02, 10.0, "the distances")


func test_members_on_different_floors_do_not_avoid_each_other():
	add_floor()
	add_block(Vector3(-9, 2, -9), Vector3(9, 2.1, 9))
	var crowd = add_crowd([Vector3.ZERO, Vector3(0.1, 2.1, 1)], {avoid_each_other = true})
	crowd.move_velocities = [AHEAD * 2.0, Vector3.ZERO]
	for _tick in 60:
		crowd.step(TICK)
	check_all_near(
		crowd.positions, [AHEAD * 2.0, Vector3(0.1, 2.1, 1)], contact_margin, "the places"
	)


func test_a_crowd_with_a_layer_stops_a_controller_wherever_its_members_go():
	add_floor()
	var crowd = add_crowd([Vector3(9, 0, 0), Vector3(0, 0, 3)], {collision_layer = 1})
	crowd.move_velocities = [Vector3.ZERO, AHEAD * 2.0]
	for z in [5.0, 7.0]:
		crowd.step(1.0)
		await spawn(Vector3.ZERO)
		check_touching(z - 2.0 * RADIUS - walk(1, AHEAD * 600.0).end().z, "the member")
		var hit = hero.cast_ray(Vector3(9, 1, -3), Vector3(9, 1, 3))
		check_equal(hit.get("collider"), crowd, "what a ray hit")
	crowd.collision_layer = 0
	check_speed(walk(30, AHEAD * 4.0), AHEAD * 4.0)


func test_physics_rays_meet_a_crowd_on_its_layer():
	var crowd = add_crowd([Vector3.ZERO, Vector3.RIGHT * 3.0], {default_ground = true})
	crowd.collision_layer = 4
	crowd.move_velocities = [Vector3.ZERO, AHEAD * 2.0]
	crowd.step(1.0)
	await physics_frames(2)
	var hit = physics_ray(Vector3(3, 1, -5), AHEAD, 20.0, 4)
	if check_equal(hit.get("collider"), crowd, "the collider"):
		check_near(hit.position, Vector3(3, 1, 2.0 - RADIUS), 0.005, "the point")
	crowd.positions = [Vector3.ZERO]
	await physics_frames(2)
	check(physics_ray(Vector3(3, 1, -5), AHEAD, 20.0, 4).is_empty(), "no hit once it has left")


func test_a_refresh_shows_it_a_change_at_once():
	add_floor()
	var wall = add_barrier(2.0)
	var crowd = add_crowd([Vector3.ZERO])
	crowd.move_velocities = [AHEAD * 4.0]
	crowd.step(1.0)
	wall.collision_layer = 0
	crowd.refresh_world()
	crowd.step(1.0)
	check_near(crowd.positions[0].z, 6.0 - RADIUS, contact_margin, "its place")


func _scatter(count):
	var places = PackedVector3Array()
	for _member in count:
		places.append(
			Vector3(random_between(-7, 7), random_between(0.3, 1.5), random_between(-7, 7))
		)
	return places


func _wishes(count):
	return range(count).map(
		func(_member): return bearing(random_between(0, 360)) * random_between(0, 7)
	)


func _run(crowd, start, end):
	var play_tick = func(tick):
		pose_platforms(tick)
		crowd.step(TICK)
		return [crowd.positions, crowd.get_velocities(), crowd.get_floor_flags()]
	return range(start, end).map(play_tick)


func _check_against_controllers(count, ticks, pose_world):
	var starts = _scatter(count)
	var crowd = add_crowd(starts, SETTINGS)
	var alone = SETTINGS.merged({collision_layer = 0})
	var singles = Array(starts).map(func(start): return add_character(start, alone))
	for tick in ticks:
		pose_world.call(tick)
		if tick % 40 == 0:
			crowd.move_velocities = _wishes(count)
		var chosen = random.randi() % count
		var push = random_vector(4.0)
		crowd.jump(tick % count)
		singles[tick % count].jump()
		crowd.apply_impulse(chosen, push)
		crowd.set_sprinting(chosen, tick % 2 == 0)
		singles[chosen].sprinting = tick % 2 == 0
		singles[chosen].apply_impulse(push)
		crowd.step(TICK)
		var lists = [crowd.positions, crowd.get_velocities(), crowd.get_floor_flags()]
		for index in count:
			var single = singles[index]
			single.move_velocity = crowd.move_velocities[index]
			single.step(TICK)
			var member = lists.map(func(list): return list[index])
			var expected = [single.position, single.velocity, int(single.is_on_floor())]
			if not check_equal(member, expected, "member %d at tick %d" % [index, tick]):
				return
