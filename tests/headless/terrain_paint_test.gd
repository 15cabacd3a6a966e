extends "res://support/terrain_case.gd"
## Texture layers by brush and by rule, and painted walkability.

const RGB = [Color.RED, Color.GREEN, Color.BLUE]


func test_paint_blends_one_layer_over_the_others_and_can_be_taken_away():
	var terrain = add_flat({texture_layers = layers_of(RGB)})
	_check_weights(terrain, Vector2.ZERO, [1.0, 0.0, 0.0])
	terrain.paint(1, Vector3.ZERO, 10.0, 1.0)
	_check_weights(terrain, Vector2.ZERO, [0.0, 1.0, 0.0])
	_check_weights(terrain, Vector2(5, 0), [0.5, 0.5, 0.0])
	_check_weights(terrain, Vector2(0, 10), [1.0, 0.0, 0.0])
	terrain.paint(2, Vector3.ZERO, 10.0, 0.25)
	_check_weights(terrain, Vector2.ZERO, [0.0, 0.75, 0.25])
	terrain.paint(1, Vector3.ZERO, 10.0, -1.0)
	_check_weights(terrain, Vector2.ZERO, [0.75, 0.0, 0.25])


func test_the_weights_of_sixteen_layers_add_up_to_one():
	var ground = hills().randomize_transform(random, MIRRORS[1])
	var layers = layers_of(range(16).map(func(_index): return Color.WHITE))
	layers[9].rule = rule({min_slope_deg = 20.0})
	var terrain = add_terrain(ground, {texture_layers = layers})
	for index in 80:
		var center = ground.point(ground.random_spots(1, random)[0])
		terrain.paint(index % 16, center, 30.0, random.randf_range(-0.3, 1.0))
	for spot in ground.random_spots(100, random):
		var weights = _weights(terrain, ground.place(spot))
		check_near(weights.reduce(func(a, b): return a + b), 1.0, 1e-5, "the sum")
		check(weights.min() >= 0.0, "no negative weight")


func test_rules_follow_height_slope_and_edits_and_paint_comes_first():
	var layers = layers_of(RGB)
	layers[1].rule = rule({min_height = 5.0})
	layers[2].rule = rule({min_slope_deg = 40.0})
	var terrain = add_flat({texture_layers = layers})
	_check_weights(terrain, Vector2.ZERO, [1.0, 0.0, 0.0])
	terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3.ZERO, 20.0, 20.0)
	_check_weights(terrain, Vector2.ZERO, [0.0, 1.0, 0.0])
	_check_weights(terrain, Vector2(10, 0), [0.0, 0.0, 1.0])
	layers[1].rule.min_height = 20.0
	_check_weights(terrain, Vector2.ZERO, [0.5, 0.5, 0.0])
	terrain.paint(0, Vector3(10, 0, 0), 3.0, 1.0)
	_check_weights(terrain, Vector2(10, 0), [1.0, 0.0, 0.0])


func test_old_paint_and_saved_states_undo_a_dab():
	var terrain = add_flat({texture_layers = layers_of(RGB)})
	terrain.paint(1, Vector3.ZERO, 10.0, 1.0)
	var state = terrain.save_state()
	var paint = terrain.layer_paint
	terrain.paint(2, Vector3.ZERO, 10.0, 1.0)
	terrain.layer_paint = paint
	_check_weights(terrain, Vector2.ZERO, [0.0, 1.0, 0.0])
	paint = null
	terrain.paint(2, Vector3.ZERO, 10.0, 1.0)
	check(terrain.load_state(state), "the state to load")
	_check_weights(terrain, Vector2.ZERO, [0.0, 1.0, 0.0])


func test_a_state_whose_paint_is_gone_is_refused():
	var terrain = add_flat({rollback_window = -1})
	terrain.paint(1, Vector3.ZERO, 10.0, 1.0)
	var state = terrain.save_state()
	terrain.paint(2, Vector3.ZERO, 10.0, 1.0)
	check(not terrain.load_state(state), "a refusal")
	check_logged_once(["paint", "gone"])
	check_equal(terrain.get_layer_weight(2, 0, 0), 1.0, "the newer paint")


func test_the_film_shows_paint_and_rules_without_a_display():
	var layers = layers_of(RGB)
	layers[2].rule = rule({min_height = 1.0, height_fade = 0.1})
	var terrain = add_flat({texture_layers = layers})
	var light = configure(plain_environment(Color.BLACK), {ambient_light_source = 2})
	light.ambient_light_color = Color.WHITE
	var view = {
		position = Vector3(0, 50, 0), rotation = Vector3(-PI / 2, 0, 0), environment = light
	}
	var film = add_film(view.merged({film_size = Vector2i(16, 16), fov = 1.0}))
	for step in 3:
		var seen = Picture.center(film.render_now())
		check_equal(Vector3(seen.r, seen.g, seen.b).max_axis_index(), step, "the strongest channel")
		if step == 0:
			terrain.paint(1, Vector3.ZERO, 10.0, 1.0)
		else:
			terrain.layer_paint = null
			terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3.ZERO, 30.0, 2.0)


func test_painted_walkability_stops_a_character_and_lies_over_the_grid():
	var terrain = add_flat()
	terrain.paint_walkability(false, Vector3(10, 0, 0), 4.0)
	check_equal(_walkable(terrain, [5.0, 7.0, 13.0, 15.0]), [true, false, false, true], "the cells")
	var walker = add(KinematicCharacterController3D.new(), {move_velocity = Vector3(5, 0, 0)})
	for _tick in 120:
		walker.step(1.0 / 60.0)
	check_near(walker.position.x, 6.0, 0.05, "where the walker stops")

	terrain.set_walkability(Vector2i(2, 1), [1, 0])
	check_equal(_walkable(terrain, [-20.0, 10.0]), [false, true], "a new grid, with no paint")
	terrain.paint_walkability(true, Vector3(-20, 0, 0), 4.0)
	check_equal(_walkable(terrain, [-30.0, -20.0, -0.1, 0.1]), [false, true, false, true], "both")
	var cells = terrain.get_walkability().get_bytes()
	check_equal([cells.size(), cells[64 * 128 + 44], cells[0]], [128 * 128, 0, 1], "the cells")
	terrain.clear_walkability()
	check_equal(terrain.get_walkability(), null, "the cells after clearing")


func test_bad_layers_and_values_are_refused():
	var terrain = add_flat({texture_layers = layers_of(RGB), name = "Flat"})
	for layer in [-1, 3, 16]:
		terrain.paint(layer, Vector3.ZERO, 1.0, 1.0)
		check_logged_once(["paint", "layer", str(layer)])
	check_equal(terrain.get_layer_weight(16, 0, 0), 0.0, "the weight of no layer")
	check_logged_once(["get_layer_weight"])
	check_refused(terrain, "texture_layers", [layers_of(range(17).map(func(_i): return Color.RED))])
	check_refused(TerrainLayer.new(), "texture_size", [0.0, NAN])
	check_refused(TerrainRule.new(), "max_slope_deg", [91.0, NAN])
	terrain.texture_layers.append(null)
	terrain.paint(3, Vector3.ZERO, 5.0, 1.0)
	_check_weights(terrain, Vector2.ZERO, [0.0, 0.0, 0.0, 1.0])


func _weights(terrain, place):
	var weight = func(layer): return terrain.get_layer_weight(layer, place.x, place.y)
	return range(terrain.texture_layers.size()).map(weight)


func _check_weights(terrain, place, expected):
	check_all_near(_weights(terrain, place), expected, 0.005, "the weights at %s" % place)


func _walkable(terrain, places):
	return places.map(func(x): return terrain.is_walkable(x, 0.0, 0.2))
