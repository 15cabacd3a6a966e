extends "res://support/playground_case.gd"
## A restored state and the same inputs give the same bits.

const SETTINGS = {
	radius = 0.3,
	height = 1.1,
	max_slope_angle_deg = 33.0,
	step_height = 0.2,
	floor_snap_length = 0.7,
	gravity = 14.1,
	jump_speed = 6.3,
	max_fall_speed = 21.0,
	coyote_time = 0.11,
	jump_buffer_time = 0.13,
	acceleration = 17.0,
	air_control = 0.35,
	sprint_multiplier = 2.1,
	turn_speed = 3.3,
	knockback_friction = 7.7,
	turn_with_platform = false,
	collision_mask = 0x80000005,
	default_ground = false,
	stop_at_holes = false,
	move_velocity = Vector3(1.1, 0, -2.3),
	velocity = Vector3(0.1, 0.2, 0.3),
	sprinting = true,
}

var _saves = []
var _records = []


func test_the_tour_meets_everything_in_the_playground():
	_play_tour()
	var floors = _records.map(func(record): return record.floor)
	var subjects = []
	for record in _records:
		subjects += record.signals.map(func(event): return event[1])
	for place in ["Terrain", "Stair2", "Lift", "Turntable", null]:
		check(place in floors, "%s among the floors" % [place])
	for subject in ["Gate", "Hall", "Yard", "Rival"]:
		check(subject in subjects, "%s in a signal" % subject)
	check(subjects.any(func(subject): return str(subject).begins_with("Rock")), "to hit a rock")
	var heights = [_records[285].pose[2], _records[-1].pose[2]]
	check_all_near(heights, [1.0, HEIGHT], 1e-6, "the heights in the tunnel and after it")


func test_ticks_played_a_frame_apart_replay_exactly_in_one_frame():
	build_playground()
	add_players()
	for tick in TOUR_TICKS:
		await get_tree().physics_frame
		_play_and_keep(tick)
	for start in range(0, TOUR_TICKS, 37):
		load_all(_saves[start], start)
		if not _check_replay(start, TOUR_TICKS):
			return


func test_every_tick_replays_exactly_from_its_own_state_in_any_order():
	_play_tour()
	for index in TOUR_TICKS:
		var start = index * 97 % TOUR_TICKS
		load_all(_saves[start], start)
		if not _check_replay(start, mini(start + 3, TOUR_TICKS)):
			return


func test_states_replay_exactly_in_fresh_nodes():
	_play_tour()
	for start in range(20, TOUR_TICKS, 45):
		hero.free()
		rival.free()
		add_players()
		load_all(_saves[start], start)
		_check_replay(start, mini(start + 60, TOUR_TICKS))


func test_states_replay_exactly_in_a_process_that_added_the_nodes_backwards():
	_play_tour()
	var saves = {0: _saves[0]}
	for platform in ["Lift", "Turntable"]:
		var start = _records.rfind_custom(func(record): return record.floor == platform) - 1
		saves[start] = _saves[start]
	var path = write_file("replay", "")
	FileAccess.open(path, FileAccess.WRITE).store_var(saves)
	run_godot("res://processes/character_replay.gd", [path])
	var replays = FileAccess.open(path, FileAccess.READ).get_var()
	for start in saves:
		check_same_ticks(replays[start], _records.slice(start), "the replay from %d" % start)


func test_a_state_is_small_and_loading_it_shows_at_once_and_silently():
	_play_tour()
	check_between(_saves.map(func(save): return save[1].size()), 1, 256, "the sizes")
	var heard = listen([hero.landed, hero.collided, hero.trigger_entered, hero.trigger_exited])
	for tick in range(TOUR_TICKS - 2, 0, -9):
		var record = _records[tick]
		load_all(_saves[tick + 1], tick + 1)
		var names = Array(hero.get_triggers()).map(func(area): return String(area.name))
		var seen = [hero.transform, hero.velocity, hero.is_on_floor(), names, hero.save_state()]
		var expected = [record.pose[0], record.motion[0], record.floor != null, record.triggers]
		if not check_equal(seen, expected + [record.states[0]], "what tick %d left" % tick):
			break
	check_equal(heard, [], "the signals")


func test_a_state_carries_the_settings_and_the_wishes():
	var original = add_character(Vector3(1, 2, 3), SETTINGS)
	var copy = add(KinematicCharacterController3D.new())
	copy.state = original.state
	for key in SETTINGS:
		check_equal(copy[key], original[key], key)
	check_equal(copy.position, Vector3(1, 2, 3), "the position")
	check_equal(original.state, original.save_state(), "the property")


func test_a_state_carries_a_waiting_jump():
	add_floor()
	await spawn(Vector3.ZERO)
	var calm = hero.save_state()
	hero.jump()
	var eager = hero.save_state()
	hero.load_state(calm)
	check_equal(walk(5).ticks_in_air, 0, "the ticks in the air without the jump")
	hero.load_state(eager)
	check_equal(walk(5).ticks_in_air, 5, "the ticks in the air with it")


func test_a_scene_keeps_the_settings_and_not_the_state():
	var original = add_character(Vector3.ZERO, SETTINGS.merged({collision_layer = 6}))
	var scene = PackedScene.new()
	scene.pack(original)
	var stored = range(scene.get_state().get_node_property_count(0)).map(
		func(index): return scene.get_state().get_node_property_name(0, index)
	)
	check(not &"state" in stored, "no state among %s" % [stored])
	var copy = add(scene.instantiate())
	for key in SETTINGS.keys() + ["collision_layer"]:
		if not key in ["move_velocity", "velocity", "sprinting"]:
			check_equal(copy[key], original[key], key)


func test_a_state_whose_platform_is_gone_loads_and_falls():
	var deck = add_floor({sync_to_physics = false}, AnimatableBody3D.new())
	await spawn(Vector3.ZERO)
	var state = hero.save_state()
	deck.free()
	check(hero.load_state(state), "the state to load")
	check_falls()


func test_a_state_finds_a_platform_that_was_made_again_at_the_same_path():
	var properties = {name = "Deck", sync_to_physics = false}
	var deck = add_floor(properties, AnimatableBody3D.new())
	await spawn(Vector3.ZERO)
	var state = hero.save_state()
	deck.free()
	deck = add_floor(properties, AnimatableBody3D.new())
	hero.load_state(state)
	deck.position.x = 0.25
	check_near(walk(1).end(), deck.position, contact_margin, "its place")


func test_the_documented_loop_corrects_a_late_input():
	var guessed = range(120).map(func(_tick): return {wish = AHEAD * 0.8, jump = false})
	var actual = guessed.duplicate(true)
	actual[40].jump = true
	actual[41].wish = Vector3.RIGHT * 3.0
	var straight = TickLoop.new(self, actual)
	straight.simulate_up_to(120)
	var expected = straight.history.duplicate()

	var corrected = TickLoop.new(self, guessed)
	corrected.simulate_up_to(120)
	check(corrected.history[120] != expected[120], "the guess to be wrong")
	corrected.inputs = actual
	corrected.roll_back(40, 120)
	check_same_ticks(corrected.history.values(), expected.values(), "the corrected run")


func _play_tour():
	build_playground()
	add_players()
	for tick in TOUR_TICKS:
		_play_and_keep(tick)


func _play_and_keep(tick):
	_saves.append(save_all())
	_records.append(play(tick))


func _check_replay(start, end):
	var replay = range(start, end).map(play)
	return check_same_ticks(replay, _records.slice(start, end), "the replay from %d" % start)


## The loop of the page on rollback, with a player on a lift and a terrain that is edited.
class TickLoop:
	var inputs
	var history = {}

	var _lift
	var _player
	var _terrain

	func _init(test, tick_inputs):
		inputs = tick_inputs
		test.reset_level()
		_terrain = test.add_heightfield(
			func(_x, _z): return 0.0, {name = "Land", rollback_window = 200}
		)
		var deck = {name = "Lift", sync_to_physics = false}
		_lift = test.add_block(
			Vector3(-1, -1, -1), Vector3(1, 0.2, 1), deck, AnimatableBody3D.new()
		)
		_player = test.add_character(Vector3.UP * 0.2)

	func simulate_up_to(now):
		for tick in now:
			_simulate(tick)

	func roll_back(from, now):
		_lift.position = _lift_position_at(from - 1)
		_terrain.load_state(history[from][0])
		_player.load_state(history[from][1])
		for tick in range(from, now):
			_simulate(tick)

	func _lift_position_at(tick):
		return Vector3(0.01, 0.005, 0) * tick

	func _simulate(tick):
		_lift.position = _lift_position_at(tick)
		if tick == 60:
			_terrain.set_heights(Rect2i(17, 18, 1, 1), [0.4])
		_player.move_velocity = inputs[tick].wish
		if inputs[tick].jump:
			_player.jump()
		_player.step(TICK)
		history[tick + 1] = [_terrain.save_state(), _player.save_state()]
