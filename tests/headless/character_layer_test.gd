extends "res://support/scenario_case.gd"
## How the physics engine and other characters meet a character, and what each back end meets.

const LAYER = 1 << 5


func test_rays_meet_its_capsule_on_its_layer_and_name_the_node():
	add_floor()
	await spawn(Vector3.ZERO, {collision_layer = LAYER})
	var place = walk(30, bearing(random_between(0, 360)) * 4.0).end()
	await physics_frames(2)
	var hit = _ray(place + Vector3(0, 1, -3), AHEAD)
	if check_equal(hit.get("collider"), hero, "the collider"):
		check_near(
			level_root.to_local(hit.position), place + Vector3(0, 1, -RADIUS), 0.005, "the point"
		)
		check_equal(hit.rid, hero.get_rid(), "the body")
	check(_ray(place + Vector3(0, 1, -3), AHEAD, ~LAYER).is_empty(), "no hit on other layers")


func test_its_body_shrinks_when_it_crouches():
	add_floor()
	await spawn(Vector3.ZERO, {collision_layer = LAYER})
	for body_height in [HEIGHT, random_between(0.9, 1.4), HEIGHT]:
		hero.height = body_height
		walk(1)
		await physics_frames(2)
		var top = _ray(Vector3.UP * 4.0, Vector3.DOWN).get("position", Vector3.INF)
		check_near(level_root.to_local(top).y, body_height, contact_margin, "the top of the body")


func test_its_body_follows_a_loaded_state():
	add_floor()
	await spawn(Vector3.ZERO, {collision_layer = LAYER})
	var state = hero.save_state()
	walk(30, AHEAD * 6.0)
	await physics_frames(2)
	check(not _is_at_origin(), "the body to have left")
	hero.load_state(state)
	await physics_frames(2)
	check(_is_at_origin(), "the body to be back")


func test_rays_meet_it_only_while_it_has_a_layer_and_is_in_the_tree():
	add_floor()
	await spawn(Vector3.ZERO)
	var changes = [
		func(): hero.collision_layer = LAYER,
		func(): hero.collision_layer = 0,
		func(): hero.collision_layer = LAYER,
		func(): remove_child(hero),
		func(): add_child(hero),
		func(): hero.free(),
	]
	var seen = []
	for change in changes:
		change.call()
		await physics_frames(2)
		seen.append(_is_at_origin())
	check_equal(seen, [true, false, true, false, true, false], "the body after each change")


func test_its_own_body_does_not_stop_it_or_its_casts():
	add_floor()
	await spawn(Vector3.ZERO, {collision_layer = 1})
	hero.move_velocity = level_root.basis * AHEAD * 3.0
	var trail = await ride(20, level_root, func(_time): pass)
	check_speed(trail, AHEAD * 3.0)
	check_touching(trail.heights(), "the floor")
	var chest = hero.global_position + Vector3.UP
	check_equal(hero.cast_ray(chest + Vector3.LEFT, chest + Vector3.RIGHT), {}, "a ray through it")


func test_an_area_sees_it_enter_and_leave():
	add_floor()
	var area = add_trigger(1.0, 1.5, {collision_mask = LAYER})
	await spawn(Vector3.ZERO, {collision_layer = LAYER})
	var heard = listen([area.body_entered, area.body_exited])
	hero.move_velocity = level_root.basis * AHEAD * random_between(4, 7)
	await ride(45, level_root, func(_time): pass)
	check_equal(heard, [[&"body_entered", hero], [&"body_exited", hero]], "the area's signals")


func test_a_rigid_body_is_stopped_by_it():
	add_floor()
	await spawn(Vector3.ZERO, {collision_layer = LAYER})
	var flight = {position = Vector3(0, 1, -2), linear_velocity = level_root.basis * AHEAD * 5.0}
	var senses = {collision_layer = 2, collision_mask = LAYER, gravity_scale = 0.0}
	var monitor = {contact_monitor = true, max_contacts_reported = 4}
	var shape = configure(SphereShape3D.new(), {radius = 0.2})
	var properties = flight.merged(senses).merged(monitor)
	var ball = add_solid(shape, Transform3D.IDENTITY, properties, RigidBody3D.new())
	var heard = listen([ball.body_entered])
	await ride(40, level_root, func(_time): pass)
	check_equal(heard.slice(0, 1), [[&"body_entered", hero]], "what the ball hit")
	check(ball.position.z < -0.5, "the ball to stay in front, not at %s" % ball.position)


func test_another_character_stops_it_only_with_a_layer_in_its_mask():
	add_floor()
	var guard = add_character(Vector3(0, contact_margin / 2.0, 3), {name = "Guard"})
	for layer in [0, LAYER, 1]:
		guard.collision_layer = layer
		await spawn(Vector3.ZERO)
		var hits = listen([hero.collided])
		# Short of sliding round it, which rounding would start.
		var end = walk(35, AHEAD * 4.0).end()
		if layer == 1:
			check_touching(end.distance_to(AHEAD * 3.0) - 2.0 * RADIUS, "the guard")
			check(not hits.is_empty() and hits[0][1] == guard, "to hit the guard")
		else:
			check_near(end.z, 35 * 4.0 * TICK, contact_margin, "its place with layer %d" % layer)


func test_the_built_in_back_end_sees_another_character_teleport_at_once():
	add_floor()
	var guard = add_character(Vector3(9, contact_margin / 2.0, 3), {collision_layer = 1})
	await spawn(Vector3.ZERO)
	walk(1, Vector3.ZERO)
	guard.global_position = level_root.to_global(Vector3(0, contact_margin / 2.0, 3))
	if uses_engine:
		await physics_frames(2)
	var end = walk(35, AHEAD * 4.0).end()
	check_touching(end.distance_to(AHEAD * 3.0) - 2.0 * RADIUS, "the guard")


func test_only_the_physics_back_end_meets_a_body_made_on_the_server():
	var shape = box_of(Vector3(8, 6, 1))
	var body = PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(
		body, shape.get_rid(), level_root.transform.translated_local(AHEAD * 3)
	)
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	add_floor()
	await spawn(Vector3.ZERO)
	var hits = listen([hero.collided])
	var end = walk(60, AHEAD * 5.0).end()
	check_near(end.z, 2.5 - RADIUS if uses_engine else 5.0, contact_margin, "its place")
	check_equal(hits.any(func(hit): return hit[1] == null), uses_engine, "a hit with no node")
	PhysicsServer3D.free_rid(body)


func test_the_back_end_is_chosen_when_it_enters_the_tree():
	var ground = add_floor()
	var wall = add_barrier(2.0)
	PhysicsServer3D.body_set_space(wall.get_rid(), RID())
	await spawn(Vector3.ZERO)
	await physics_frames(1)
	ProjectSettings.set_setting(PHYSICS_SETTING, not uses_engine)
	for is_on_engine in [uses_engine, not uses_engine]:
		hero.global_position = ground.to_global(Vector3.UP * 0.02)
		check_equal(walk(60, AHEAD * 4.0).end().z > 3.0, is_on_engine, "passing the engine's gap")
		remove_child(hero)
		add_child(hero)
	ProjectSettings.set_setting(PHYSICS_SETTING, uses_engine)


func test_it_stands_on_csg_and_is_stopped_by_a_grid_map():
	var slab = {size = Vector3(20, 2, 20), position = Vector3.DOWN, use_collision = true}
	var ground = add(CSGBox3D.new(), slab, level_root)
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box_of(Vector3.ONE * 2.0), Transform3D.IDENTITY])
	var grid = add(GridMap.new(), {mesh_library = library}, level_root)
	grid.set_cell_item(Vector3i(0, 0, 2), 0)
	await physics_frames(2)
	await spawn(Vector3.RIGHT)
	var hits = listen([hero.collided])
	check_touching([4.0 - RADIUS - walk(70, AHEAD * 4.0).end().z, feet().y], "cell and floor")
	check_equal(hero.get_floor_collider(), ground, "the floor")
	check(not hits.is_empty() and hits[0][1] == grid, "to hit the grid map")


func _ray(from, direction, mask = LAYER):
	return physics_ray(
		level_root.to_global(from), level_root.basis * direction, 10.0, mask & 0xFFFFFFFF
	)


func _is_at_origin():
	return not _ray(Vector3(-2, 1, 0), Vector3.RIGHT).is_empty()
