extends "res://support/scenario_case.gd"
## The rest of the engine takes a controller for a body.


func test_an_area_reports_the_node_itself():
	add_floor()
	var area = add_trigger(2, 3)
	await spawn(Vector3.ZERO)
	var heard = listen([area.body_entered, area.body_exited])
	hero.move_velocity = level_root.basis * AHEAD * 12.0
	await ride(30, level_root, func(_time): pass)
	var own = heard.filter(func(entry): return entry[1] == hero)
	check_equal(own, [[&"body_entered", hero], [&"body_exited", hero]], "the signals")


func test_rays_report_it_and_its_own_casts_skip_it():
	await place_hero(Vector3.ZERO)
	var ray = add(
		RayCast3D.new(), {position = Vector3.UP * 3, target_position = Vector3.DOWN * 2.5}, hero
	)
	await physics_frames(2)
	var found = physics_ray(hero.position + Vector3.UP * 5, Vector3.DOWN)
	check_equal(found.get("collider"), hero, "what a ray meets")
	check_near(found.position, hero.position + Vector3.UP * HEIGHT, 0.01, "the top of its head")
	check(not ray.is_colliding(), "its own ray to skip it")


func test_it_passes_a_body_while_either_has_an_exception():
	add_floor()
	var wall = add_barrier(2)
	for is_own in [true, false]:
		await spawn(Vector3.ZERO)
		var pair = [hero, wall] if is_own else [wall, hero]
		pair[0].add_collision_exception_with(pair[1])
		await physics_frames(1)
		check_speed(walk(60, AHEAD * 4.0), AHEAD * 4.0)
		var back = level_root.to_global(Vector3.UP)
		check_equal(hero.cast_ray(hero.position + Vector3.UP, back), {}, "its own ray")
		pair[0].remove_collision_exception_with(pair[1])
		await physics_frames(1)
		check_touching(walk(60, AHEAD * -4.0).end().z - 2.5 - RADIUS, "the wall")


func test_its_own_exception_counts_at_once_and_may_be_freed():
	add_floor()
	var wall = add_barrier(2)
	await spawn(Vector3.ZERO)
	walk(60, AHEAD * 4.0)
	hero.add_collision_exception_with(wall)
	check_speed(walk(10, AHEAD * 4.0), AHEAD * 4.0)
	wall.free()
	await ride(3, level_root, func(_time): pass)
	check_equal(hero.get_collision_exceptions(), [], "the exceptions")
	hero.add_collision_exception_with(level_root)
	check_logged_once(["add_collision_exception_with", "CollisionObject3D"])


func test_the_capsule_fits_a_shape_and_the_node_stays_at_its_middle():
	add_floor()
	add_barrier(2)
	await place_hero(Vector3.UP * 2)
	var collider = add(CollisionShape3D.new(), {shape = box_of(Vector3(0.9, 1.2, 1.0))}, hero)
	check_equal([hero.radius, hero.height], [0.45, 1.2], "the size")
	check_near(feet(), Vector3.UP * 2, 1e-5, "the node's place")
	walk(90, AHEAD * 3.0)
	check_touching([feet().y - 0.6, 2.0 - 0.45 - feet().z], "the floor and the wall")
	check_near(hero.get_feet_position(), hero.position + Vector3.DOWN * 0.6, 1e-4, "its feet")
	var state = hero.save_state()
	collider.shape.size.y = 0.9
	walk(2)
	check_touching(feet().y - 0.45, "the floor, crouched")
	collider.shape.size.y = 1.2
	hero.load_state(state)
	check_equal(hero.save_state(), state, "the state after a load")
	check_touching(feet().y - 0.6, "the floor, after a load")


func test_a_size_that_is_set_wins_over_a_shape_also_in_a_saved_scene():
	for properties in [{}, {height = HEIGHT}]:
		var node = configure(KinematicCharacterController3D.new(), properties)
		var shape = configure(CapsuleShape3D.new(), {radius = 0.3, height = 2.5})
		add(CollisionShape3D.new(), {shape = shape}, node).owner = node
		var packed = PackedScene.new()
		packed.pack(node)
		for copy in [packed.instantiate(), node.duplicate(), node]:
			var expected = [true, 0.3, 2.5] if properties.is_empty() else [false, RADIUS, HEIGHT]
			check_equal([copy.fit_to_shapes, copy.radius, copy.height], expected, "the capsule")
			copy.free()


func test_a_saved_scene_keeps_the_properties_that_the_base_class_also_has():
	var values = {
		up_direction = Vector3.LEFT,
		floor_snap_length = 0.1,
		collision_layer = 6,
		collision_mask = 5
	}
	var node = configure(
		KinematicCharacterController3D.new(), values.merged({floor_max_angle = PI / 6})
	)
	var packed = PackedScene.new()
	packed.pack(node)
	var copy = add(packed.instantiate())
	node.free()
	for key in values:
		check_equal(copy.get(key), values[key], key)
	check_near(copy.max_slope_angle_deg, 30.0, 1e-5, "the slope")


func test_bad_values_are_refused():
	await place_hero(Vector3.ZERO)
	check_refused(hero, "up_direction", [Vector3.ZERO, Vector3(NAN, 1, 0), Vector3.INF])
	check_refused(hero, "push_mass", [-1.0, NAN, INF])
	check_refused(hero, "floor_max_angle", [-0.1, NAN, 4.0])
	check_equal(hero.get_slide_collision(0), null, "a collision that it does not have")
	check_logged_once(["get_slide_collision", "slide_idx"])
	hero.move_and_slide(2.0)
	check_logged_once(["move_and_slide", "delta"])
