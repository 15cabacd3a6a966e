extends "res://support/optics_case.gd"
## The nodes' settings start as documented, and survive saving, loading and duplication.

const FIELD_SETTINGS = {
	metric_model = 1,
	shape_type = 1,
	curve_type = 4,
	mode_flags = 3,
	# Above the default r_outer, so that the two conflict for a moment while a scene loads.
	r_inner = 6.0,
	r_outer = 9.0,
	amp = 0.125,
	curve_a = 0.5,
	curve_b = -0.25,
	curve_c = 0.75,
	mass = 2.0,
}
const FILM_SETTINGS = {
	film_size = Vector2i(20, 10),
	thread_count = 2,
	live = false,
	tolerance = 0.0078125,
	samples = 2,
	view = 1,
}


func test_new_nodes_have_the_documented_defaults():
	var field = add(FieldSource3D.new())
	check_settings(field, {metric_model = 0, shape_type = 0, curve_type = 0, mode_flags = 0})
	check_settings(field, {r_inner = 0.0, r_outer = 5.0, amp = 0.1, mass = 0.25})
	check_settings(field, {curve_a = 1.0, curve_b = 0.0, curve_c = 0.0})
	var film = add(FilmCamera3D.new())
	check_settings(film, {film_size = Vector2i.ZERO, thread_count = 0, live = true})
	check_settings(film, {tolerance = 0.002, samples = 1, view = 0})


func test_constants_keep_the_numbers_that_saved_scenes_hold():
	var sequences = [
		["FieldSource3D", "METRIC_", ["REPEL", "ATTRACT", "BLACK_HOLE"]],
		["FieldSource3D", "SHAPE_", ["SPHERE", "BOX"]],
		["FieldSource3D", "CURVE_", ["LINEAR", "POWER", "POLYNOMIAL", "EXPONENTIAL", "CUSTOM"]],
		["SceneSnapshot", "STATUS_", ["HIT", "ESCAPED", "ABSORBED", "EXHAUSTED"]],
		["FilmCamera3D", "VIEW_", ["BEAUTY", "POSITION", "NORMAL", "ALBEDO", "INSTANCE", "LENGTH"]],
	]
	for sequence in sequences:
		for number in sequence[2].size():
			var constant = sequence[1] + sequence[2][number]
			check_equal(ClassDB.class_get_integer_constant(sequence[0], constant), number, constant)
	check_equal([FieldSource3D.FLAG_INVERT_SIGN, FieldSource3D.FLAG_HOLLOW], [1, 2], "the flags")


func test_a_scene_survives_saving_as_text_and_as_binary():
	var original = _add_level()
	for file_name in ["level.tscn", "level.scn"]:
		_check_copy(load(save_scene(original, file_name)).instantiate(), original)


func test_a_scene_can_be_loaded_on_another_thread():
	var original = _add_level()
	var path = save_scene(original, "level.tscn")
	var scene = await load_threaded(path)
	_check_copy(scene.instantiate(), original)


func test_a_scene_can_be_instantiated_on_another_thread():
	var original = _add_level()
	var scene = load(save_scene(original, "level.tscn"))
	var thread = Thread.new()
	thread.start(func(): return scene.instantiate())
	await until(func(): return not thread.is_alive(), "the thread to end")
	_check_copy(thread.wait_to_finish(), original)


func test_a_duplicate_keeps_every_setting():
	var original = _add_level()
	_check_copy(original.duplicate(), original)


func test_a_live_film_saves_nothing_of_its_display():
	var level = _add_level()
	var film = level.get_node("Film")
	configure(film, {live = true, current = true})
	await live_frames(film)
	var state = load(save_scene(level, "level.tscn")).get_state()
	check_equal(state.get_node_count(), 1 + level.get_child_count(), "the nodes saved")
	check_equal(film.get_child_count(), 0, "the film's public children")


func _add_level():
	var level = add(Node3D.new(), {name = "Level"}, add_world())
	var curve = Curve.new()
	curve.add_point(Vector2(0, 1))
	curve.add_point(Vector2(1, 0.5))
	add_field(FIELD_SETTINGS.merged({name = "Field", custom_curve = curve}), level)
	add_film(FILM_SETTINGS.merged({name = "Film", position = Vector3(0, 1, 12)}), level)
	add_box(
		{name = "Box", material_override = material_of(Color.RED), scale = Vector3(4, 4, 4)}, level
	)
	add(FieldProbe3D.new(), {name = "Probe"}, level)
	for child in level.get_children():
		child.owner = level
	return level


func _check_copy(copy, original):
	add_world().add_child(copy)
	check_settings(copy.get_node("Field"), FIELD_SETTINGS)
	check_settings(copy.get_node("Film"), FILM_SETTINGS)
	check(copy.get_node("Probe") is FieldProbe3D, "a probe")
	var digest = SceneSnapshot.capture(original).get_hash()
	check_equal(SceneSnapshot.capture(copy).get_hash(), digest, "the hash")
	var expected = original.get_node("Film").render_now().get_data()
	check(copy.get_node("Film").render_now().get_data() == expected, "the same picture")
