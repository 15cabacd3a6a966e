extends "res://support/scenario_case.gd"
## Signals and triggers, and handlers that change things during a signal.


func test_it_lands_once_at_the_speed_of_its_fall():
	var drop = random_between(0.8, 6)
	var ground = add_floor()
	await place_hero(Vector3.UP * drop)
	var landings = listen([hero.landed])
	var hits = listen([hero.collided])
	walk(120, AHEAD)
	if check_equal([landings.size(), hits.size()], [1, 1], "the landings and collisions"):
		check_near(landings[0][1], sqrt(2.0 * GRAVITY * drop), GRAVITY * TICK * 1.1, "the speed")
		check_equal(hits[0][1], ground, "the collider")
		check_near(hits[0][2], Vector3.UP, 0.01, "the normal")


func test_the_default_ground_collides_as_null_and_terrain_as_its_provider():
	reset_level()
	await place_hero(Vector3.UP, {default_ground = true})
	var hits = listen([hero.collided])
	walk(40)
	var terrain = add_heightfield(func(_x, _z): return -2.0)
	walk(60)
	check_equal(hits.map(func(hit): return hit[1]), [null, terrain], "the colliders")
	check_equal(hero.get_floor_collider(), terrain, "the floor")


func test_each_node_that_stops_it_is_told_once_a_step():
	add_floor()
	var front = add_barrier(1.0)
	add(front.get_child(0).duplicate(), {}, front)
	var side = add_block(Vector3(1, 0, -3), Vector3(2, 3, 3))
	var wish = bearing(random_between(30, 60)) * 4.0
	await spawn(Vector3.ZERO)
	walk(40, wish)
	var hits = listen([hero.collided])
	walk(1, wish)
	var normals = {}
	for hit in hits:
		normals[hit[1]] = to_level_space(hit[2])
	check_equal(hits.size(), 2, "the count of collisions")
	check_near(normals.get(front, Vector3.ZERO), -AHEAD, 0.02, "the front wall's normal")
	check_near(normals.get(side, Vector3.ZERO), Vector3.LEFT, 0.02, "the side wall's normal")


func test_a_ceiling_collides_with_a_downward_normal():
	add_floor()
	var roof = add_block(Vector3(-3, 2.3, -3), Vector3(3, 3, 3))
	await spawn(Vector3.ZERO)
	var hits = listen([hero.collided])
	hero.jump()
	walk(12)
	if check_equal(hits.map(func(hit): return hit[1]), [roof], "the colliders"):
		check_near(hits[0][2], Vector3.DOWN, 0.01, "the normal")


func test_a_trigger_reports_the_capsules_touch_and_never_slows_it():
	var far = 2.0 + random_between(0.2, 3)
	var wish = AHEAD * random_between(3, 7)
	add_floor()
	var area = add_trigger(2.0, far)
	await spawn(Vector3.ZERO)
	var heard = _listen_to_triggers()
	var places = []
	var inside = []
	var note = func(_area):
		places.append(feet().z)
		inside.append(Array(hero.get_triggers()))
	hero.trigger_entered.connect(note)
	hero.trigger_exited.connect(note)
	check_speed(walk(130, wish), wish)
	if check_equal(heard, _enter_and_exit(area), "the signals"):
		var lateness = [places[0] - 2.0 + RADIUS, places[1] - far - RADIUS]
		check_between(lateness, -contact_margin, wish.z * TICK + contact_margin, "the lateness")
		check_equal(inside, [[area], []], "the triggers at each signal")


func test_passing_through_a_trigger_in_one_step_gives_both_signals():
	add_floor()
	var area = add_trigger(4.0, 4.05)
	await spawn(Vector3.ZERO)
	var heard = _listen_to_triggers()
	walk(1, AHEAD * random_between(400, 900))
	check_equal(heard, _enter_and_exit(area), "the signals")
	check(hero.get_triggers().is_empty(), "no triggers")


func test_a_teleport_does_not_touch_the_triggers_on_the_way():
	add_floor()
	add_trigger(4.0, 5.0)
	var goal = add_trigger(9.0, 11.0)
	await spawn(Vector3.ZERO)
	var heard = _listen_to_triggers()
	hero.global_position = level_root.to_global(Vector3(0, contact_margin, 10))
	walk(2)
	check_equal(heard, [[&"trigger_entered", goal]], "the signals")


func test_an_area_of_several_shapes_is_one_trigger():
	add_floor()
	var area = add_trigger(2.0, 3.0)
	add(area.get_child(0).duplicate(), {position = Vector3(0, 1.5, 3.7)}, area)
	await spawn(Vector3.ZERO)
	var heard = _listen_to_triggers()
	walk(100, AHEAD * 4.0)
	check_equal(heard, _enter_and_exit(area), "the signals")


func test_only_areas_in_its_mask_are_triggers():
	add_floor()
	add_trigger(-1.0, 1.0, {collision_layer = 2})
	var areas = [add_trigger(-1.0, 1.0), add_trigger(-2.0, 2.0, {collision_layer = 6})]
	await spawn(Vector3.ZERO, {collision_mask = 5})
	var found = hero.get_triggers()
	check(found.size() == 2 and areas.all(found.has), "%s, not %s" % [areas, found])


func test_a_trigger_that_moves_past_it_is_reported():
	add_floor()
	var area = add_trigger(-3.0, -2.0)
	await spawn(Vector3.ZERO)
	var heard = _listen_to_triggers()
	await ride(40, level_root, func(time): area.position.z = 9.0 * time)
	check_equal(heard, _enter_and_exit(area), "the signals")


func test_a_freed_trigger_gives_no_exit():
	add_floor()
	var area = add_trigger(-1.0, 1.0)
	await spawn(Vector3.ZERO)
	check_equal(Array(hero.get_triggers()), [area], "the triggers")
	var heard = _listen_to_triggers()
	area.free()
	check(hero.get_triggers().is_empty(), "no triggers")
	walk(3)
	check_equal(heard, [], "the signals")


func test_a_handler_may_free_the_triggers():
	add_floor()
	var coins = [add_trigger(2.0, 3.0), add_trigger(2.0, 3.0)]
	await spawn(Vector3.ZERO)
	var were_valid = []
	var collect_all = func(area):
		were_valid.append(is_instance_valid(area))
		while not coins.is_empty():
			coins.pop_back().free()
	hero.trigger_entered.connect(collect_all)
	hero.trigger_exited.connect(collect_all)
	check_speed(walk(70, AHEAD * 4.0), AHEAD * 4.0)
	check_equal(were_valid, [true], "the areas that were reported")


func test_a_handler_may_free_the_wall_that_it_hit():
	add_floor()
	add_barrier(1.0)
	await spawn(Vector3.ZERO)
	hero.collided.connect(func(wall, _normal): wall.free())
	check_near(
		walk(60, AHEAD * 4.0).end().z, 4.0, 4.0 * TICK + contact_margin, "its place past the wall"
	)


func test_a_handler_may_take_it_out_of_the_tree_and_queue_it_to_be_freed():
	add_floor()
	add_trigger(-1.0, 1.0)
	await place_hero(Vector3.UP * 0.1, {collision_layer = 2})
	var die = func(_speed):
		remove_child(hero)
		hero.queue_free()
	hero.landed.connect(die)
	hero.step(0.5)
	await frames(2)
	check(not is_instance_valid(hero), "the hero to be gone")


func test_a_handler_may_free_the_whole_level_with_the_character_in_it():
	# Godot objects to any node that is freed while it emits.
	messages.tolerate_engine()
	add_floor()
	add_trigger(-1.0, 1.0)
	await place_hero(Vector3.UP * 0.1, {collision_layer = 2})
	hero.reparent(level_root)
	hero.landed.connect(func(_speed): level_root.free())
	hero.step(0.5)
	check(not is_instance_valid(hero), "the hero to be gone")


func test_a_handler_may_step_again():
	add_floor()
	await place_hero(Vector3.UP * 0.5)
	var bounce = func(_speed):
		hero.jump()
		for _tick in 20:
			hero.step(TICK)
	hero.landed.connect(bounce, CONNECT_ONE_SHOT)
	hero.step(0.5)
	check_near(feet().y, 5.0 / 3.0 - GRAVITY / 18.0, 0.05, "the height a third of a second on")
	check(not hero.is_on_floor(), "to be in the air")


func test_a_handler_may_load_a_state():
	add_floor()
	add_trigger(2.0, 3.0)
	await spawn(Vector3.ZERO)
	var checkpoint = hero.save_state()
	var start = hero.position
	hero.trigger_entered.connect(func(_area): hero.load_state(checkpoint))
	walk(1, AHEAD * 150.0)
	check_equal(hero.position, start, "its place")
	check_equal(hero.save_state(), checkpoint, "the state")
	check(hero.get_triggers().is_empty(), "no triggers")


func test_a_handler_may_teleport_it():
	add_floor()
	var portal = add_trigger(2.0, 3.0)
	await spawn(Vector3.ZERO)
	var heard = _listen_to_triggers()
	var arrival = level_root.to_global(Vector3(12, contact_margin, 0))
	hero.trigger_entered.connect(func(_area): hero.global_position = arrival)
	walk(1, AHEAD * 150.0)
	check_near(walk(3).end(), Vector3(12, 0, 0), contact_margin, "its place")
	check_equal(heard, _enter_and_exit(portal), "the signals")


func _listen_to_triggers():
	return listen([hero.trigger_entered, hero.trigger_exited])


func _enter_and_exit(area):
	return [[&"trigger_entered", area], [&"trigger_exited", area]]
