extends "res://support/terrain_case.gd"
## Bodies stay on the ground while it is built, dug, raised, moved and taken away.

const MIDDLE = Rect2i(10, 10, 13, 13)
## Built off the main thread, level, and for long enough that a body would fall through meanwhile.
const SLOW = {resolution = 641, world_size = 640.0, max_height = 0.01, octaves = 16}


func test_a_body_lands_on_ground_that_is_still_being_built():
	var makers = [_add_crate, _add_unlayered_crate, _add_server_ball, _add_walker]
	for index in makers.size():
		var terrain = _add_solid({descriptor = recipe(SLOW.merged({seed = index}))})
		var height_of = makers[index].call(Vector3(200.2, 0.6, -100.3))
		await physics_frames(30)
		check(not terrain.is_building(), "physics to have waited for body %d" % index)
		check_near(height_of.call(), 0.5, 0.06, "the height of body %d" % index)
		await _clear()


func test_a_body_that_comes_in_mid_frame_lands_on_a_file_that_is_still_being_read():
	var samples = PackedFloat32Array()
	samples.resize(1025 * 1025)
	var data = configure(HeightmapData.new(), {file = write_file("a.r32", samples.to_byte_array())})
	await get_tree().physics_frame
	var terrain = _add_solid({heightmap = data, cell_size = Vector2(4, 4)})
	var height_of = _add_crate(Vector3(2000.2, 0.6, 0.3))
	await get_tree().physics_frame
	check(not terrain.is_building(), "the first step to have waited")
	await physics_frames(30)
	check_near(height_of.call(), 0.5, 0.06, "the height")


func test_physics_does_not_wait_for_ground_that_no_body_needs():
	var terrain = _add_solid({descriptor = recipe({max_height = 0.01})})
	_add_crate(Vector3(0.2, 0.6, 0.3))
	_add_crate(Vector3(900, 0.6, 0))
	add(CollisionShape3D.new(), {shape = BoxShape3D.new()}, add(StaticBody3D.new()))
	configure(terrain.descriptor, SLOW.merged({resolution = 4097}, true))
	await physics_frames(3)
	check(terrain.is_building(), "frames to pass during the build")


func test_sleeping_bodies_fall_when_their_ground_goes():
	var changes = {
		pit = func(terrain): _level(terrain, -3.0),
		hole = func(terrain): _level(terrain, NAN),
		scale = func(terrain): terrain.height_scale = -3.0,
		move = func(terrain): terrain.position.x = 100.0,
		heightmap = func(terrain): terrain.heightmap = _flat(-3.0, 40),
		layer = func(terrain): configure(terrain, {collision_layer = 2, collision_mask = 2}),
		switch = func(terrain): terrain.collision_enabled = false,
		removal = func(terrain): terrain.free(),
	}
	for label in changes:
		var terrain = _add_solid({heightmap = _flat(1.0)})
		var heights = [_add_crate(Vector3(0.2, 1.5, 0.3)), _add_crate(Vector3(0.2, 2.5, 0.3))]
		heights.append(_add_unlayered_crate(Vector3(2.2, 1.5, 0.3)))
		heights.append(_add_server_ball(Vector3(-2.2, 1.5, 0.3)))
		await physics_frames(90)
		changes[label].call(terrain)
		await physics_frames(50)
		var above = heights.filter(func(height_of): return height_of.call() > 0.5)
		check_equal(above.size(), 0, "the bodies left in the air after a change of " + label)
		await _clear()


func test_a_body_far_from_an_edit_sleeps_on():
	var terrain = _add_solid({heightmap = _flat(0.0, 257)})
	_add_crate(Vector3(100.2, 0.5, 100.3))
	await physics_frames(90)
	var crate = get_child(-1)
	var events = []
	crate.sleeping_state_changed.connect(func(): events.append(crate.sleeping))
	_level(terrain, -3.0)
	await physics_frames(3)
	check_equal([crate.sleeping, events], [true, []], "its sleep")


func test_ground_that_rises_carries_what_is_on_it_and_leaves_what_is_below():
	for level in [0.3, 0.6, 5.0]:
		var terrain = _add_solid({heightmap = _flat(0.0)})
		var heights = [_add_crate(Vector3(0.2, 0.5, 0.3)), _add_walker(Vector3(3.2, 0.5, 0.3))]
		heights.append(_add_server_ball(Vector3(-2.2, 0.5, 0.3)))
		var in_cave = add(RigidBody3D.new(), {position = Vector3(0, -3, 0), gravity_scale = 0.0})
		add(CollisionShape3D.new(), {shape = SphereShape3D.new()}, in_cave)
		await physics_frames(90)
		_level(terrain, level)
		await physics_frames(90)
		for index in heights.size():
			check_near(heights[index].call(), level + 0.5, 0.06, "body %d on %s" % [index, level])
		check_equal(in_cave.position.y, -3.0, "the height of the body below")
		await _clear()


func _flat(level, side = 33):
	return (
		ReferenceTerrain.new(Vector2i(side, side), func(_column, _row): return level).to_heightmap()
	)


func _level(terrain, level):
	terrain.set_heights(MIDDLE, range(MIDDLE.get_area()).map(func(_index): return level))


func _add_solid(properties):
	return add(TerrainProvider3D.new(), properties.merged({collision_enabled = true}))


func _clear():
	for child in get_children():
		child.free()
	await physics_frames(1)


## Each of these gives a function for the height of the body's centre.
func _add_crate(place, layer = 1):
	var crate = add(RigidBody3D.new(), {position = place, collision_layer = layer})
	add(CollisionShape3D.new(), {shape = BoxShape3D.new()}, crate)
	return func(): return crate.position.y


func _add_unlayered_crate(place):
	return _add_crate(place, 0)


func _add_walker(place):
	var walker = add(Walker.new(), {position = place + Vector3.DOWN * 0.5})
	add(CollisionShape3D.new(), {shape = SphereShape3D.new(), position = Vector3.UP * 0.5}, walker)
	return func(): return walker.position.y + 0.5


func _add_server_ball(place):
	var body = PhysicsServer3D.body_create()
	var shape = SphereShape3D.new()
	PhysicsServer3D.body_add_shape(body, shape.get_rid())
	var pose = Transform3D(Basis(), place)
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, pose)
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	var keeper = add(Node.new())
	keeper.set_meta("shape", shape)
	keeper.tree_exiting.connect(PhysicsServer3D.free_rid.bind(body))
	var state = PhysicsServer3D.BODY_STATE_TRANSFORM
	return func(): return PhysicsServer3D.body_get_state(body, state).origin.y


class Walker:
	extends CharacterBody3D

	func _physics_process(delta):
		velocity += get_gravity() * delta
		move_and_slide()
