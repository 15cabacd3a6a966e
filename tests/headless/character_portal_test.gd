extends "res://support/character_case.gd"
## Characters, crowds and rigid bodies go through flat mouths that are set in walls and floors.

const DOOR = Vector2(1.6, 2.4)
const CRATE = 0.7

var _mouths


func run(method):
	uses_engine = ProjectSettings.get_setting(PHYSICS_SETTING, false)
	await super(method)


func test_a_character_walks_through_a_wall_and_replays_it():
	await _build_room(false)
	await spawn(Vector3(0.2, 0, 3), {turn_speed = 20.0})
	var heard = listen([hero.traversed, _mouths[0].traversed])
	hero.move_velocity = AHEAD * 4.0
	var start = hero.save_state()
	check_grounded(_go_on(60))
	check_near(feet(), Vector3(3, 0, 0.2), 0.03, "its feet")
	check_near(hero.velocity, Vector3.LEFT * 4.0, 1e-4, "its velocity")
	check_near(-hero.basis.z, Vector3.LEFT, 1e-4, "its facing")
	check_equal(heard, [[&"traversed", hero], [&"traversed", _mouths[0]]], "the signals")
	var end = hero.save_state()
	hero.load_state(start)
	_go_on(60)
	check(uses_engine or hero.save_state() == end, "the same state after a replay")


func test_move_and_slide_goes_through_with_no_jump_in_the_real_velocity():
	await _build_room(true)
	await spawn(Vector3(0, 0, 3))
	hero.velocity = AHEAD * 4.0
	for _tick in 60:
		hero.move_and_slide(TICK)
		check_near(hero.get_real_velocity().length(), 4.0, 0.1, "its real speed")
	check_near(feet(), Vector3(3, 0, 0), 0.03, "its feet")


func test_a_closed_or_ignored_mouth_leaves_the_wall_solid():
	await _build_room(false)
	for is_ignored in [true, false]:
		_mouths[1].visible = is_ignored
		await spawn(Vector3(0, 0, 3), {uses_wormholes = not is_ignored})
		check_touching(5.0 - RADIUS - walk(60, AHEAD * 4.0).end().z, "the wall")


func test_a_crowd_goes_through_as_a_controller_does():
	await _build_room(true)
	var crowd = add_crowd(PackedVector3Array([Vector3(0.1, 0, 3), Vector3(3, 0, 3)]))
	crowd.move_velocities = PackedVector3Array([AHEAD * 4.0, AHEAD * 4.0])
	await place_hero(Vector3(0.1, 0, 3), {move_velocity = AHEAD * 4.0, collision_layer = 0})
	for _tick in 60:
		crowd.step(TICK)
	_go_on(60)
	check_near(
		crowd.positions[0], feet(), 0.03 if uses_engine else 0.0, "the member in the doorway"
	)
	check_near(crowd.positions[1], Vector3(3, 0, 4.6), 0.01, "the member beside it")


func test_a_character_walks_into_another_world():
	await _build_room(false)
	var world = add_world()
	_mouths[1].reparent(world)
	_mouths[0].other_mouth = _mouths[1].get_path()
	await spawn(Vector3(0, 0, 3), {default_ground = true})
	hero.move_velocity = AHEAD * 4.0
	_go_on(60)
	check_equal(hero.get_parent(), world, "its parent")
	check_near(hero.position, Vector3(3, 0, 0), 0.03, "its feet")


func test_a_body_flies_through_with_its_velocity_and_spin():
	for speed in [3.0, 90.0]:
		await _build_room(false)
		var flight = {
			gravity_scale = 0.0,
			linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE,
			angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		}
		var crate = _add_crate(
			Vector3(0.1, 1.2, 1.5),
			flight.merged({linear_velocity = AHEAD * speed, angular_velocity = AHEAD * 2.0})
		)
		var seen = []
		_mouths[0].traversed.connect(func(node): seen.append(node))
		for _frame in ceili(5.0 / speed / TICK):
			await physics_frames(1)
		check_equal(seen, [crate], "what went through at %s m/s" % speed)
		check_near(crate.linear_velocity, Vector3.LEFT * speed, 0.01, "its velocity")
		check_near(crate.angular_velocity, Vector3.LEFT * 2.0, 0.01, "its spin")
		check_near(crate.position.slide(Vector3.RIGHT), Vector3(0, 1.2, 0.1), 0.01, "its line")


func test_a_crate_is_pushed_through_and_the_walls_are_solid_again():
	for is_one_mesh in [false, true]:
		await _build_room(is_one_mesh)
		var crate = _add_crate(Vector3(0, CRATE / 2.0, 3.5), {mass = 10.0})
		await spawn(Vector3(0, 0, 2.5))
		hero.move_velocity = AHEAD * 2.0
		for _tick in 150:
			await physics_frames(1)
			hero.step(TICK)
			check_between(crate.position.y, 0.3, 0.42, "the crate's height")
		check_between(feet().x, 2.0, 3.5, "the character's X")
		check_near(
			crate.position - feet(), Vector3(-0.76, 0.35, 0), 0.25, "the crate's place before it"
		)
		check_equal(crate.get_collision_exceptions(), [], "the crate's exceptions")


func test_a_body_beside_the_door_meets_the_wall():
	await _build_room(false)
	var crate = _add_crate(
		Vector3(1.3, 1.2, 3), {gravity_scale = 0.0, linear_velocity = AHEAD * 6.0}
	)
	await physics_frames(40)
	check_between(crate.position.z, 3.5, 4.7, "its Z")


func test_a_body_and_a_character_fall_for_ever():
	for is_one_mesh in [false, true]:
		await _build_room(is_one_mesh)
		_mouths[0].transform = Transform3D(Basis(Vector3.RIGHT, -PI / 2.0), Vector3.ZERO)
		_mouths[1].transform = Transform3D(
			Basis(Vector3.RIGHT, PI / 2.0) * Basis(Vector3.BACK, PI), Vector3.UP * 5
		)
		var crate = _add_crate(
			Vector3(0, 2, 0.6),
			{linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE, collision_layer = 2}
		)
		await place_hero(Vector3(0, 1, -0.6), {collision_layer = 2})
		await ride(180, level_root, func(_time): pass)
		check_near(crate.linear_velocity, Vector3.DOWN * 3.0 * GRAVITY, 0.4, "the crate's velocity")
		check_near(hero.velocity, Vector3.DOWN * 3.0 * GRAVITY, 0.01, "the character's velocity")


func test_a_mouth_that_is_freed_leaves_no_exception():
	await _build_room(false)
	var crate = _add_crate(Vector3(0, CRATE / 2.0, 4.6), {})
	await physics_frames(4)
	check_equal(crate.get_collision_exceptions().size(), 1, "the exceptions in the doorway")
	for mouth in _mouths:
		mouth.free()
	check_equal(crate.get_collision_exceptions(), [], "the exceptions afterwards")


## A cube of 10 by 5 by 10 m, with a door in the middle of its +Z and +X walls.
func _build_room(is_one_mesh):
	reset_level()
	var size = Vector3(10, 5, 10)
	if is_one_mesh:
		var inside = configure(BoxMesh.new(), {size = size, flip_faces = true})
		add_solid(inside.create_trimesh_shape(), Transform3D(Basis.IDENTITY, Vector3.UP * 2.5))
	else:
		add_block(Vector3(-6, -1, -6), Vector3(6, 0, 6))
		add_block(Vector3(-6, 5, -6), Vector3(6, 6, 6))
		add_block(Vector3(-6, 0, 5), Vector3(6, 5, 6))
		add_block(Vector3(5, 0, -6), Vector3(5.1, 5, 5))
	_mouths = [Vector3.BACK, Vector3.RIGHT].map(
		func(side):
			var place = Transform3D(Basis.looking_at(side), side * 5.0 + Vector3.UP * DOOR.y / 2.0)
			return add(
				Wormhole3D.new(),
				{shape = Wormhole3D.SHAPE_RECTANGLE, size = DOOR, transform = place},
				level_root
			)
	)
	for index in 2:
		_mouths[index].other_mouth = _mouths[1 - index].get_path()
	await physics_frames(2)


func _add_crate(place, properties):
	return add_solid(
		box_of(Vector3.ONE * CRATE),
		Transform3D.IDENTITY,
		properties.merged({position = place}),
		RigidBody3D.new()
	)


## Steps with the `move_velocity` that it has, which a mouth turns.
func _go_on(ticks):
	var trail = Trail.new(hero, level_root)
	for _tick in ticks:
		hero.step(TICK)
		trail.record()
	return trail
