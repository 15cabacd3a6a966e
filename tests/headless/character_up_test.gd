extends "res://support/scenario_case.gd"
## `up_direction`, and the gravity of areas.

const PLANET_RADIUS = 6.0


func test_a_level_may_be_turned_any_way():
	level_root.basis = Basis(random_rotation())
	add_floor()
	add_block(Vector3(-5, 0, 2), Vector3(5, 0.25, 9))
	add_barrier(5)
	var area = add_trigger(3, 6)
	await place_hero(Vector3.UP * 0.5, {up_direction = level_root.basis.y})
	walk(40)
	check_grounded(walk(90, AHEAD * 4.0))
	check_touching([feet().y - 0.25, 5.0 - RADIUS - feet().z], "the step and the wall")
	check_near(hero.get_floor_normal(), level_root.basis.y, 0.01, "the floor's normal")
	check_near(hero.global_basis.y, level_root.basis.y, 1e-5, "the node's Y")
	check_equal(hero.get_triggers(), [area], "the triggers")
	var across = hero.cast_capsule(
		level_root.to_global(Vector3(0, 1, 0)), level_root.to_global(Vector3(0, 1, 9))
	)
	check_near(level_root.to_local(across.feet).z, 5.0 - RADIUS, 0.02, "where a cast stops")


func test_it_steps_from_the_floor_onto_a_wall():
	add_floor()
	add_block(Vector3(-9, 0, 2), Vector3(9, 9, 3))
	await spawn(Vector3.ZERO)
	walk(40, AHEAD * 4.0)
	hero.up_direction = level_root.basis * -AHEAD
	walk(3)
	check_grounded(walk(60, Vector3.UP * 3.0))
	check_near(feet(), Vector3(0, 3.0 + RADIUS, 2), 0.05, "its feet")


func test_an_area_holds_it_to_a_planet_and_a_replay_is_exact():
	add_solid(configure(SphereShape3D.new(), {radius = PLANET_RADIUS}))
	var pull = {
		gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE,
		gravity_point = true,
		gravity_point_center = Vector3.ZERO,
		gravity = 12.0,
		collision_layer = 0
	}
	add_solid(
		configure(SphereShape3D.new(), {radius = 20.0}), Transform3D.IDENTITY, pull, Area3D.new()
	)
	await place_hero(Vector3.LEFT * 7, {uses_area_gravity = true})
	await physics_frames(3)
	_run_round(30, 0.0)
	var state = hero.save_state()
	check_grounded(_run_round(60, 12.0))
	check_near(feet().length(), PLANET_RADIUS, 0.03, "its distance from the centre")
	check_near(feet().angle_to(Vector3.LEFT), 2.0, 0.1, "the angle that it has gone")
	check_near(to_level_space(hero.get_gravity()), -12.0 * feet().normalized(), 0.5, "the gravity")
	if not uses_engine:
		var end = hero.save_state()
		hero.load_state(state)
		_run_round(60, 12.0)
		check_equal(hero.save_state(), end, "the state after a replay")


func test_areas_combine_by_priority_and_only_if_they_detect_it():
	var area = func(mode, direction, properties):
		var own = {gravity_space_override = mode, gravity_direction = direction, gravity = 2.0}
		return add_trigger(-2, 2, own.merged(properties))
	area.call(Area3D.SPACE_OVERRIDE_COMBINE, Vector3.RIGHT, {priority = 2})
	area.call(Area3D.SPACE_OVERRIDE_REPLACE, Vector3.UP, {priority = 3, collision_mask = 2})
	await place_hero(Vector3.UP)
	await physics_frames(3)
	check_near(hero.get_gravity(), Vector3(2, -GRAVITY, 0), 1e-4, "the gravity with the world's")
	area.call(Area3D.SPACE_OVERRIDE_COMBINE_REPLACE, Vector3.BACK, {priority = 1})
	await physics_frames(3)
	check_near(hero.get_gravity(), Vector3(2, 0, 2), 1e-4, "the gravity without the world's")


func _run_round(ticks, speed):
	var trail = Trail.new(hero, level_root)
	for _tick in ticks:
		hero.move_velocity = (
			level_root.basis.z.cross(hero.position - level_root.position).normalized() * speed
		)
		hero.step(TICK)
		trail.record()
	return trail
