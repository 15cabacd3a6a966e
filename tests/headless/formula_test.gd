extends "res://support/optics_case.gd"
## Fields whose index is a formula, and refraction at a field's surface.

const LUNEBURG = "sqrt(2.0 - dot(POSITION, POSITION))"


func test_a_formula_is_a_luneburg_lens():
	var field = _add_formula(LUNEBURG)
	field.transform = random_pose().scaled_local(Vector3.ONE * 3.0)
	check_no_warning(field, "a good formula")
	for height in [0.1, 0.6, 0.9]:
		var exit = field.basis * Vector3(-height, 0, -sqrt(1.0 - height * height))
		check_both(
			field.transform * Vector3(height, 0, 2), -field.basis.z, escape(exit), str(height)
		)


func test_a_ball_refracts_by_snell_s_law():
	var field = _add_formula("1.5")
	for model in [FieldSource3D.METRIC_FORMULA, FieldSource3D.METRIC_SAMPLED]:
		configure(field, {metric_model = model, index_grid_size = Vector3i.ONE, indices = [1.5]})
		for height in [0.0, 0.5, 0.95]:
			var exit = Vector3.FORWARD.rotated(
				Vector3.UP, 2.0 * (asin(height) - asin(height / 1.5))
			)
			check_both(Vector3(height, 0, 5), Vector3.FORWARD, escape(exit), str(height))


func test_light_is_totally_reflected_on_either_side():
	var field = _add_formula("0.5")
	var mirrored = Vector3.FORWARD.bounce(Vector3(0.8, 0, 0.6))
	check_both(Vector3(0.8, 0, 5), Vector3.FORWARD, escape(mirrored), "a bubble")
	configure(field, {index_formula = "1.5", shape_type = FieldSource3D.SHAPE_BOX})
	check_both(Vector3(0, 0, 1.8), Vector3(0.6, 0, -0.8), escape(Vector3(-0.6, 0, -0.8)), "a block")


func test_a_field_that_fades_out_has_no_surface():
	_add_formula("1.5").edge_fade = 0.1
	check_both(Vector3(0.5, 0, 5), Vector3.FORWARD, escape(Vector3.FORWARD), "an even index")


func test_an_error_is_a_warning_with_its_column_and_the_last_good_formula_stays():
	var field = _add_formula(LUNEBURG)
	field.index_formula = "1.0 + radius"
	check_warned(field, "an unknown name", "column 7: `radius`")
	check_equal(field.index_formula, "1.0 + radius", "the text")
	check_both(Vector3(0.6, 0, 2), Vector3.FORWARD, escape(Vector3(-0.6, 0, -0.8)), "the lens")
	field.index_formula = "1"
	check_no_warning(field, "a mended formula")


func test_rays_end_where_a_formula_has_no_value():
	var field = _add_formula("sqrt(dot(POSITION, POSITION) - 0.25)")
	check_warned(field, "a root of a negative number", "not a positive number")
	check_equal(capture().trace_ray(Vector3.BACK * 3, Vector3.FORWARD).status, EXHAUSTED, "the ray")
	for text in [
		field.index_formula, "1.0 / POSITION.x", "-1.0", "0.0 / 0.0", "exp(POSITION.y * 1e9)"
	]:
		field.index_formula = text
		check_finite(add_film({position = Vector3(0, 0, 3)}))


func test_a_formula_may_change_with_time():
	_add_formula("exp(POSITION.x * sin(TIME) * 0.1)")
	var before = capture()
	var bend = before.accel_at(Vector3.ZERO)
	await frames(20)
	check(capture().accel_at(Vector3.ZERO).distance_to(bend) > 0.001, "another bend")
	check_equal(before.accel_at(Vector3.ZERO), bend, "the old snapshot's bend")


func test_the_film_agrees_with_trace_ray_through_a_narrow_feature():
	add_clutter()
	_add_formula("1.0 + 0.05 * exp(-pow((POSITION.z - 0.3 * POSITION.x) / 0.1, 2.0))").r_outer = 4.0
	var film = add_film({position = Vector3(0, 0.5, 9), fov = 50.0, tolerance = FINE})
	check_film_agrees(film, "through a sheet", 0.98, 2)


func test_a_formula_is_saved_with_its_scene():
	var copy = load(save_scene(_add_formula(LUNEBURG), "lens.tscn")).instantiate()
	var bend = capture().accel_at(Vector3(0.5, 0, 0))
	add(copy, {position = Vector3(10, 0, 0)})
	check_near(capture().accel_at(Vector3(10.5, 0, 0)), bend, 0.0001, "the copy's bend")
	check_near(bend, Vector3(-0.5 / 1.75, 0, 0), 0.0001, "the bend")


func _add_formula(text):
	var model = FieldSource3D.METRIC_FORMULA
	return add_field({metric_model = model, r_outer = 1.0, index_formula = text})
