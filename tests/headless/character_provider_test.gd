extends "res://support/scenario_case.gd"
## Ground that a script supplies, in world coordinates, and scripts that misbehave.

const ScriptedGround = preload("res://support/scripted_ground.gd")


class Fenced:
	extends TerrainProvider3D

	func _is_walkable(x, y, z):
		return z < 3.0 and is_walkable(x, y, z)


class Icy:
	extends TerrainProvider3D

	func _get_normal(_x, _z):
		return Vector3(0.1, 1, 0).normalized()


func test_it_follows_a_scripts_heights():
	var level = random_between(-9, 9)
	var waves = func(x, z): return level + 0.6 * sin(0.5 * x + level) + 0.2 * z
	var ground = _add_ground({height = waves})
	await spawn(Vector3.UP * (waves.call(0, 0) + 0.1), {default_ground = true})
	var wish = bearing(random_between(0, 360)) * random_between(3, 6)
	var trail = walk(60, wish)
	var above = trail.points.map(func(at): return at.y - waves.call(at.x, at.z))
	check_between(above, -MILLIMETRE, slope_offset(21), "the altitude")
	check_speed(trail, wish, 0.05)
	check_grounded(trail)
	check_equal(hero.get_floor_collider(), ground, "the floor")


func test_a_thin_strip_that_a_script_blocks_stops_it():
	var near = random_between(2, 4)
	_add_ground({walkable = func(_x, _y, z): return z < near or z > near + 0.06})
	await spawn(Vector3.ZERO)
	var trail = walk(20, AHEAD * random_between(15, 200))
	check_between([near - trail.along(AHEAD).max(), near - feet().z], 0.0, 0.05, "the gap")
	check_grounded(trail)


func test_it_slides_along_a_scripts_slanting_boundary():
	var normal = bearing(random_between(0, 360))
	var along = normal.cross(Vector3.UP)
	_add_ground({walkable = func(x, _y, z): return normal.dot(Vector3(x, 0, z)) < 0.5})
	await spawn(Vector3.ZERO)
	var trail = walk(60, (normal + along) * 3.0)
	check_between(trail.along(normal).max(), 0.45, 0.5, "the nearest approach")
	check_near(trail.travel().dot(along), 3.0, 0.3, "the travel along it")


func test_walkability_alone_may_be_overridden_on_built_in_heights():
	reset_level()
	heightfield = ReferenceTerrain.new(Vector2i(21, 21), func(_column, row): return 0.2 * row)
	add(Fenced.new(), {heightmap = heightfield.to_heightmap()})
	await spawn(heightfield.point(Vector2(10, 10)))
	var trail = walk(60, AHEAD * 6.0)
	check_between(feet().z, 2.95, 3.0, "its place at the fence")
	check_between(trail.points.map(altitude), 0.0, slope_offset(12), "the altitude")
	check_between(walk(60, Vector3.RIGHT * 15.0).end().x, 9.95, 10.0, "its place at the edge")


func test_a_scripts_normal_is_the_floors():
	reset_level()
	add(Icy.new())
	await spawn(Vector3.ZERO)
	check_near(hero.get_floor_normal(), Vector3(0.1, 1, 0).normalized(), 0.001, "the normal")
	check_at_rest()


func test_a_height_of_nan_is_a_hole():
	_add_ground({height = func(_x, z): return NAN if z > 3.0 else 1.0})
	await spawn(Vector3.UP)
	check_grounded(walk(60, AHEAD * 5.0))
	check_between(feet().z, 3.0 - RADIUS, 3.0, "its place at the rim")
	hero.stop_at_holes = false
	check(walk(60, AHEAD * 5.0).end().y < -2.0, "a fall")


func test_ground_that_a_script_changes_counts_at_once():
	var ground = _add_ground({})
	await spawn(Vector3.ZERO)
	ground.height = func(_x, _z): return 2.5
	check_touching(walk(1).end().y - 2.5, "the raised ground")
	ground.set_script(null)
	check_touching(walk(60).end().y, "the built-in ground")


func test_heights_that_are_not_finite_or_are_huge_leave_it_valid():
	var ground = _add_ground({})
	for bad in [NAN, INF, -INF, 1e30, -1e300]:
		ground.height = func(_x, z): return bad if z > 1.0 else 0.0
		await spawn(Vector3.ZERO)
		walk(20, AHEAD * 6.0)
		_check_valid("with heights of %s" % bad)


func test_answers_of_the_wrong_type_are_reported_and_leave_it_valid():
	var ground = _add_ground({name = "Odd"})
	await spawn(Vector3.ZERO)
	ground.walkable = func(_x, _y, z): return Vector2.ONE if z > 0.2 else true
	walk(5, AHEAD * 6.0)
	check_between(messages.claim(["Odd", "_is_walkable"]), 1, 5, "the errors in five steps")
	ground.walkable = func(_x, _y, _z): return true
	ground.height = func(_x, z): return "high" if z > 0.2 else 0.0
	walk(5, AHEAD * 6.0)
	check_between(messages.claim(["Odd", "_get_height"]), 1, 5, "the errors in five steps")
	_check_valid("after the wrong types")


func test_a_script_may_free_and_add_bodies_in_mid_step():
	var ground = _add_ground({})
	var walls = [add_barrier(1.0), add_trigger(-1.0, 1.0)]
	await spawn(Vector3.ZERO)
	ground.height = func(_x, _z):
		while not walls.is_empty():
			walls.pop_back().free()
			add_barrier(4.0)
		return 0.0
	walk(1, AHEAD * 120.0)
	await let_engine_see()
	check_touching(4.0 - RADIUS - walk(10, AHEAD * 30.0).end().z, "the new wall")
	check(hero.get_triggers().is_empty(), "no triggers")


func test_a_script_may_take_its_provider_out_of_the_tree_in_mid_step():
	var ground = _add_ground({})
	await spawn(Vector3.ZERO)
	ground.height = func(_x, _z):
		if ground.is_inside_tree():
			level_root.remove_child(ground)
		return 0.0
	walk(1, AHEAD)
	ground.free()
	check_equal(walk(10).ticks_in_air, 10, "the ticks in the air")


func test_a_script_may_read_the_character_in_mid_step():
	var ground = _add_ground({})
	await spawn(Vector3.ZERO)
	var readings = []
	ground.height = func(_x, _z):
		readings.append([hero.radius, hero.is_on_floor(), hero.save_state().size() > 0])
		return 0.0
	check_speed(walk(2, AHEAD), AHEAD)
	check_equal(readings.slice(0, 1), [[hero.radius, true, true]], "what it read")


func test_a_script_that_steps_or_loads_the_character_in_mid_step_leaves_it_valid():
	var ground = _add_ground({})
	await spawn(Vector3.ZERO)
	var state = hero.save_state()
	var nested_calls = [
		hero.step.bind(TICK),
		hero.load_state.bind(state),
		hero.refresh_world,
		hero.cast_ray.bind(Vector3.UP, Vector3.DOWN),
		hero.set.bind("radius", 0.3),
	]
	ground.height = func(_x, _z):
		if not nested_calls.is_empty():
			nested_calls.pop_back().call()
		return 0.0
	walk(5, AHEAD)
	# The calls may be refused or carried out.
	messages.claim(["Hero"])
	check_equal(nested_calls, [], "the calls that were not made")
	check_speed(walk(5, AHEAD), AHEAD)
	_check_valid("after the intrusions")


func test_a_script_may_step_another_character_in_mid_step():
	var ground = _add_ground({})
	await spawn(Vector3.ZERO)
	var others = [add_character(Vector3.RIGHT * 5.0, {name = "Other", collision_layer = 1})]
	ground.height = func(_x, _z):
		if not others.is_empty():
			others.pop_back().step(TICK)
		return 0.0
	check_speed(walk(5, AHEAD), AHEAD)
	messages.claim(["Other"])
	check_equal(others, [], "the characters that were not stepped")


## Scripts work in world coordinates, so the level goes back to the origin.
func _add_ground(properties):
	reset_level()
	return add(ScriptedGround.new(), properties, level_root)


func _check_valid(occasion):
	check(feet().length() < 10.0, "a nearby place %s, not %s" % [occasion, feet()])
	check(hero.velocity.is_finite(), "a finite velocity " + occasion)
	check(hero.load_state(hero.save_state()), "a state that loads " + occasion)
