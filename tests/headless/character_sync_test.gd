extends "res://support/character_case.gd"
## Platforms with Godot's default `sync_to_physics`.


func test_a_ride_replays_exactly_whether_the_deck_came_before_or_after_the_character():
	for is_deck_first in [true, false]:
		reset_level()
		var deck = _add_deck() if is_deck_first else null
		hero = add_character(Vector3(2, 0, 0))
		deck = deck if is_deck_first else _add_deck()
		var states = [hero.save_state()]
		for tick in 90:
			await get_tree().physics_frame
			states.append(_play(deck, tick))
		check(hero.position.y > 2.0, "the deck to carry it")
		for start in range(0, 90, 13):
			hero.load_state(states[start])
			var replay = range(start, 90).map(func(tick): return _play(deck, tick))
			check(replay == states.slice(start + 1), "the same states from tick %d" % start)


func test_a_move_that_godot_was_holding_back_is_not_lost():
	var deck = _add_deck()
	await physics_frames(2)
	deck.position = Vector3(1, 2, 3)
	add_character(Vector3.UP * 9.0)
	await physics_frames(3)
	check_near(deck.position, Vector3(1, 2, 3), 1e-5, "the deck's place")


func test_a_deck_that_is_moved_in_drawn_frames_keeps_the_property_unless_they_are_the_ticks():
	for steps_in_drawn_frames in [false, true]:
		reset_level()
		var deck = _add_deck()
		await spawn(Vector3.ZERO)
		var places = []
		for frame in 24:
			await get_tree().physics_frame
			if not steps_in_drawn_frames:
				hero.step(TICK)
			await get_tree().process_frame
			deck.position = Vector3.RIGHT * 0.02 * frame
			places.append(deck.position.x)
			if steps_in_drawn_frames:
				hero.step(TICK)
		check_equal(deck.sync_to_physics, not steps_in_drawn_frames, "sync_to_physics")
		var lags = range(24).map(func(frame): return 0.02 * frame - places[frame])
		check_between(lags, -1e-5, 0.061, "the deck's lag")
		check_near(hero.position.x, deck.position.x, 0.021, "its place")


func test_other_worlds_and_the_physics_back_end_keep_the_property():
	var elsewhere = add(AnimatableBody3D.new(), {}, add_world())
	ProjectSettings.set_setting(PHYSICS_SETTING, true)
	add_character(Vector3.ZERO)
	ProjectSettings.set_setting(PHYSICS_SETTING, false)
	var deck = _add_deck()
	check(deck.sync_to_physics, "it to be kept beside the physics back end")
	add_crowd([Vector3.ZERO])
	check(not deck.sync_to_physics, "it to be off beside a crowd")
	check(elsewhere.sync_to_physics, "it to be kept in another world")


func _add_deck():
	return add_floor({name = "Deck"}, AnimatableBody3D.new())


func _play(deck, tick):
	deck.transform = Transform3D(Basis(Vector3.UP, 0.01 * tick), Vector3(0.05, 0.03, 0) * tick)
	hero.move_velocity = bearing(tick * 3.0)
	if tick == 20:
		hero.jump()
	hero.step(TICK)
	return hero.save_state()
