extends "res://support/character_case.gd"
## Characters that walk and fall through wormholes.

const CHARTS = [Wormhole3D.CHART_ELLIS, Wormhole3D.CHART_PORTAL]
## A throat of radius 1.5 here is level with the middle of a standing capsule.
const WAIST = Vector3(0, HEIGHT / 2.0, 0)
const FAR = Vector3(40, 0, 0)
const PACE = 3.0

var _near
var _far


func test_it_walks_out_of_the_other_mouth_with_its_velocity_and_facing():
	for chart in CHARTS:
		await _start(chart, Vector3(0, 0, 3))
		var heard = listen([hero.traversed, _near.traversed, _far.traversed])
		var ticks = _walk_until_through(Vector3.FORWARD * PACE)
		check_between(ticks, 30, 32, "the ticks to the throat")
		check_near(hero.velocity, Vector3.LEFT * PACE, 0.01, "the velocity")
		check_near(hero.move_velocity, Vector3.LEFT * PACE, 0.01, "move_velocity")
		check_near(hero.global_basis.z, Vector3.RIGHT, 0.001, "its back")
		check_near(feet(), FAR + Vector3.LEFT * 1.5, 0.11, "the place")
		var trail = walk(30, hero.move_velocity)
		check_speed(trail, Vector3.LEFT * PACE)
		check_grounded(trail)
		check_equal(heard.size(), 2, "the signals")
		check([&"traversed", _near] in heard, "its own signal")
		check([&"traversed", hero] in heard, "the mouth's signal")


func test_off_centre_it_turns_as_a_ray_would():
	var entry = Vector3(0.6, 0, 0.8)
	var turned = Vector3.FORWARD.bounce(entry) * Vector3(1, 1, -1)
	for row in [[CHARTS[0], turned], [CHARTS[1], Vector3.FORWARD]]:
		await _start(row[0], Vector3(0.9, 0, 3))
		_far.throat_radius = 6.0
		_walk_until_through(Vector3.FORWARD * PACE)
		check_near(hero.velocity, _far.basis * row[1] * PACE, 0.15, "the velocity")
		check_near(hero.velocity.length(), PACE, 0.001, "the speed")
		check_near(-hero.global_basis.z, hero.velocity / PACE, 0.001, "the facing")
		check_near(feet(), FAR + _far.basis * Vector3(1.8, 0, -2.4), 0.2, "the place")


func test_on_the_floor_it_turns_about_y_alone_between_upright_mouths():
	for chart in CHARTS:
		await _start(chart, Vector3(0, 0, 3))
		_near.position.y += 0.4
		_walk_until_through(Vector3.FORWARD * PACE)
		check_near(hero.velocity, Vector3.LEFT * PACE, 0.001, "the velocity")
		check_near(hero.global_basis.z, Vector3.RIGHT, 0.001, "its back")


func test_a_tilted_mouth_throws_it_out_upright():
	for chart in CHARTS:
		await _start(chart, Vector3(0, 0, 3))
		_far.rotation = Vector3(0.4, 1.0, 0.3)
		_walk_until_through(Vector3.FORWARD * PACE)
		check_near(hero.global_basis.y, Vector3.UP, 0.0001, "its up")
		check_near(hero.velocity, -_far.basis.z * PACE, 0.01, "the velocity")
		check_near(hero.move_velocity.length(), PACE, 0.001, "the speed wanted")


func test_it_can_turn_round_and_walk_back():
	for chart in CHARTS:
		await _start(chart, Vector3(0.5, 0, 3))
		var out = _walk_until_through(Vector3.FORWARD * PACE)
		walk(10, hero.move_velocity)
		_walk_until_through(-hero.move_velocity)
		walk(out, hero.move_velocity)
		check_near(feet(), Vector3(0.5, 0, 3), 0.25, "the return in chart %d" % chart)


func test_it_keeps_the_speed_of_a_fall_and_is_flung_sideways():
	for chart in CHARTS:
		await _start(chart, Vector3(0, 0, 3))
		_near.position.y = 10.0
		_far.transform = Transform3D(Basis(Vector3.BACK, PI / 2.0), FAR + Vector3.UP * 20.0)
		hero.position = Vector3(0, 15.5, 0)
		var speed = GRAVITY * TICK * _walk_until_through(Vector3.ZERO)
		# Down is along the second mouth's -Y, and the Ellis chart sends it out the other way.
		var way = Vector3.LEFT if chart == Wormhole3D.CHART_ELLIS else Vector3.RIGHT
		check_near(speed, GRAVITY, 0.3, "the speed after a fall of a second")
		check_near(hero.velocity, way * speed, 0.2, "the velocity")
		check_near(feet() + WAIST, _far.position + way * 1.5, 0.25, "the middle's place")
		check_near(hero.global_basis.y, Vector3.UP, 0.0001, "its up")
		check(walk(12).travel().dot(way) > speed * 0.15, "it to fly on in chart %d" % chart)


func test_it_falls_through_a_loop_at_no_more_than_its_greatest_speed():
	await _start(Wormhole3D.CHART_PORTAL, Vector3(0, 0, 3))
	configure(_near, {position = Vector3(0, 5, 0), throat_radius = 0.5})
	configure(_far, {transform = Transform3D(Basis(), Vector3(0, 15, 0)), throat_radius = 0.5})
	hero.position = Vector3(0, 10, 0)
	var heard = listen([hero.traversed])
	var trail = walk(480)
	check(heard.size() > 20, "many crossings, not %d" % heard.size())
	check_between(trail.heights(), 3.0, 15.0, "the heights")
	check_near(hero.velocity, Vector3.DOWN * 50.0, 0.01, "the velocity")


func test_a_fall_into_a_mouth_that_is_set_in_the_floor_keeps_its_speed():
	await _start(Wormhole3D.CHART_PORTAL, Vector3(0, 0, 9))
	configure(_near, {position = Vector3.ZERO, throat_radius = 1.9})
	configure(_far, {position = FAR + Vector3.UP * 300.0, throat_radius = 1.9})
	var heard = listen([hero.landed, hero.collided])
	for drop in range(3, 60, 4):
		for delta in [TICK, 0.25]:
			configure(hero, {position = Vector3.UP * drop, velocity = Vector3.ZERO})
			var time = 0.0
			while hero.position.x < 20.0 and time < 5.0:
				hero.step(delta)
				time += delta
			check_near(hero.velocity, Vector3.DOWN * GRAVITY * time, 0.01, "the velocity")
	check_equal(heard, [], "the landings")


func test_a_run_into_a_mouth_that_is_set_in_a_wall_keeps_its_speed():
	for speed in [7.0, 19.0, 70.0]:
		await _start(Wormhole3D.CHART_PORTAL, Vector3(0, 0, 4))
		add_barrier(0.58)
		await let_engine_see()
		_walk_until_through(Vector3.FORWARD * speed)
		check_near(hero.velocity, Vector3.LEFT * speed, 0.01, "the velocity")


func test_knock_back_is_turned_too():
	await _start(Wormhole3D.CHART_PORTAL, Vector3(0, 0, 2))
	hero.apply_impulse(Vector3.FORWARD * 8.0)
	_walk_until_through(Vector3.ZERO)
	var travel = walk(60).travel()
	check(travel.x < -1.0 and absf(travel.z) < 0.01, "a slide along -X, not %s" % travel)


func test_a_crossing_replays_exactly_from_any_tick():
	for chart in CHARTS:
		await _start(chart, Vector3(0.7, 0, 2.5))
		hero.move_velocity = Vector3.FORWARD * PACE
		var states = [hero.save_state()]
		for tick in 50:
			_play(tick)
			states.append(hero.save_state())
		var pose = hero.global_transform
		check(pose.origin.x > 30.0, "a crossing")
		for start in range(0, 50, 3):
			var heard = listen([hero.traversed])
			check(hero.load_state(states[start]), "the state to load")
			check_equal(heard, [], "the signals of loading")
			for tick in range(start, 50):
				_play(tick)
			check(hero.save_state() == states[-1], "the same state from tick %d" % start)
			check_equal(hero.global_transform, pose, "the pose")


func test_it_walks_into_another_world_and_meets_only_what_is_there():
	for chart in CHARTS:
		await _start(chart, Vector3(0, 0, 3))
		var child = add_world()
		var level = add(Node3D.new(), {transform = Transform3D(Basis(), Vector3.UP * 7.0)}, child)
		_far.reparent(level, false)
		_far.transform = Transform3D(Basis(), WAIST)
		_near.other_mouth = _near.get_path_to(_far)
		_far.other_mouth = _far.get_path_to(_near)
		add_block(Vector3(-9, 0, -3), Vector3(9, 20, -2.5))
		add_floor().reparent(level, false)
		add_barrier(-5.0).reparent(level, false)
		var eye = add(Camera3D.new(), {}, hero)
		await let_engine_see()
		_walk_until_through(Vector3.FORWARD * PACE)
		check_equal(hero.get_parent(), level, "the parent")
		check(eye.get_world_3d() == child.find_world_3d(), "its camera to come along")
		check_grounded(walk(90, Vector3.FORWARD * PACE))
		check_near(hero.global_position, Vector3(0, 7, RADIUS - 4.5), 0.03, "the place at the wall")
		_walk_until_through(Vector3.BACK * PACE)
		check_equal(hero.get_parent(), level_root, "the parent on return")
		check_near(feet(), Vector3(0, 0, 1.5), 0.11, "the place on return")


func test_it_passes_a_mouth_that_is_closed_hidden_or_ignored():
	for edit in [
		func(): hero.uses_wormholes = false,
		func(): _near.hide(),
		func(): _far.hide(),
		func(): _far.free(),
		func(): _near.other_mouth = ^".",
		func(): _far.position = WAIST + Vector3(2, 0, 0),
		func(): _near.position.x = 1.6,
	]:
		await _start(Wormhole3D.CHART_ELLIS, Vector3(0, 0, 3))
		edit.call()
		check_near(walk(120, Vector3.FORWARD * PACE).end(), Vector3(0, 0, -3), 0.02, "the end")


func test_the_members_of_a_crowd_ignore_wormholes():
	await _start(Wormhole3D.CHART_PORTAL, Vector3(0, 0, 9))
	var crowd = add_crowd([Vector3(0, 0, 3)], {default_ground = true})
	crowd.move_velocities = [Vector3.FORWARD * PACE]
	for _tick in 120:
		crowd.step(TICK)
	check_near(crowd.positions[0], Vector3(0, 0, -3), 0.02, "the end")


func test_a_listener_may_move_the_character_that_went_through():
	await _start(Wormhole3D.CHART_PORTAL, Vector3(0, 0, 2))
	var saved = hero.save_state()
	hero.traversed.connect(func(_mouth): hero.load_state(saved))
	_walk_until_through(Vector3.FORWARD * PACE)
	check_near(feet(), Vector3(0, 0, 2), 0.02, "the place that the listener chose")


## Stands the hero on open ground. The second mouth's -Z is the world's -X.
func _start(chart, at):
	reset_level()
	var settings = {chart = chart, throat_radius = 3.0}
	_near = add(Wormhole3D.new(), settings.merged({position = WAIST}), level_root)
	_far = add(Wormhole3D.new(), settings.merged({position = FAR + WAIST}), level_root)
	_far.rotation.y = PI / 2.0
	_near.other_mouth = _near.get_path_to(_far)
	_far.other_mouth = _far.get_path_to(_near)
	await spawn(at, {default_ground = true})


## Steps until the hero has gone through a mouth, and returns the ticks that it took.
func _walk_until_through(velocity):
	var heard = listen([hero.traversed])
	hero.move_velocity = velocity
	var ticks = 0
	while heard.is_empty() and ticks < 200:
		hero.step(TICK)
		ticks += 1
	check_equal(heard.size(), 1, "the crossings")
	return ticks


func _play(tick):
	if tick == 12:
		hero.jump()
	hero.step(TICK)
