extends "res://support/relativity_case.gd"
## Gas that glows and absorbs, against closed forms and published fluxes.

const INTENSITY = FilmCamera3D.VIEW_INTENSITY
const EYE = Vector3(0, 0, 10)
## From Gold et al. 2020: spin, absorption, spectral index, flatness, rotation, and janskys.
const MODELS = [
	[0.9, 0.0, -3.0, 0.0, 0.0, 1.6465],
	[0.0, 0.0, -2.0, 0.0, 1.0, 1.4360],
	[0.9, 0.0, 0.0, 10.0 / 3.0, 1.0, 0.4418],
	[0.9, 1e5, 0.0, 10.0 / 3.0, 1.0, 0.2710],
	[0.9, 1e6, 0.0, 100.0 / 3.0, 1.0, 0.0255],
]


func test_the_five_published_fluxes():
	var hole = add_unit_hole()
	var gas = _add_gas({radius = 60.0}, hole)
	var eye = Vector3(0, 0.5, sqrt(0.75)) * 999.0
	var film = add_ray_film(eye, -eye, {film_size = Vector2i(128, 128), tolerance = 0.002})
	film.fov = rad_to_deg(2.0 * atan(0.015))
	for model in MODELS:
		var density = (
			"1.8e-6 * exp(-0.5 * (RHO * RHO / 100.0 + pow(%f * cos(THETA), 2.0)))" % model[3]
		)
		hole.spin = model[0]
		gas.emission_formula = "%s * pow(FREQUENCY, %f)" % [density, -model[2]]
		gas.absorption_formula = (
			"%f * (%s) * pow(FREQUENCY, -2.5)" % [model[1], gas.emission_formula]
		)
		gas.angular_momentum_formula = (
			"%f * pow(RHO * sin(THETA), 1.5) / (1.0 + RHO * sin(THETA))" % model[4]
		)
		var flux = total(render(film, INTENSITY)).x * 56250.0 / (128 * 128)
		check_near(flux, model[5], 0.02 * model[5], "the flux of %s" % [model])


func test_an_even_ball_gives_its_chord_and_saturates_where_it_absorbs():
	var gas = _add_gas({radius = 2.0, emission_formula = "0.3"})
	for absorption in [0.0, 0.5, 400.0]:
		gas.absorption_formula = "%f" % absorption
		for x in [0.0, 1.0, 1.9, 2.1]:
			var chord = 2.0 * sqrt(maxf(4.0 - x * x, 0.0))
			var depth = (
				chord if absorption == 0.0 else (1.0 - exp(-absorption * chord)) / absorption
			)
			_check_intensity(Vector3(x, 0, 10), 0.3 * depth, "at %s with %s" % [x, absorption])
	gas.absorption_formula = "0.0"
	_check_intensity(Vector3(0, 0, 0.5), 0.75, "from inside")


func test_gas_glows_down_to_the_horizon():
	_add_gas({radius = 8.0, emission_formula = "pow(FREQUENCY, 3.0)"}, add_unit_hole())
	# The proper distance from the horizon.
	_check_intensity(EYE, sqrt(48.0) + 2.0 * log(sqrt(4.0) + sqrt(3.0)), "towards the hole")


func test_moving_gas_is_beamed():
	var gas = _add_gas(
		{radius = 2.0, emission_formula = "step(0.0, POSITION.z)", step_size = 0.002}
	)
	for row in [[0.6, 0.5], [-0.6, 2.0]]:
		gas.radial_speed_formula = "%f" % row[0]
		_check_intensity(EYE, 2.0 / row[1] ** 2, "with a radial speed of %s" % row[0])
	# A rigid rotation has the same speed towards the eye all along a ray.
	configure(gas, {radial_speed_formula = "0.0", step_size = 0.0})
	gas.angular_momentum_formula = "0.4 * dot(POSITION.xz, POSITION.xz)"
	gas.emission_formula = "FREQUENCY * FREQUENCY * FREQUENCY * sqrt(1.0 - 0.16 * RHO * RHO)"
	for x in [-1.0, 1.0]:
		_check_intensity(Vector3(x, 0, 10), sqrt(12.0) * (1.0 + 0.4 * x), "at %s" % x)


func test_a_moving_eye_sees_gas_shifted():
	_add_gas({radius = 2.0, emission_formula = "1.0"})
	var seen = pixel_along(
		EYE, Vector3.FORWARD, INTENSITY, {observer_velocity = Vector3.FORWARD * 0.6}
	)
	check_near(seen.r, 4.0 * 8.0, 0.01, "the intensity")


func test_thin_and_small_things_are_found_with_nothing_set():
	var gas = _add_gas({radius = 10.0})
	gas.emission_formula = "exp(-pow((RHO - 7.0) / 0.1, 2.0))"
	_check_intensity(EYE * 2.0, 0.2 * sqrt(PI), "a thin shell")
	gas.emission_formula = "exp(-dot(POSITION - vec3(5, 0, 0), POSITION - vec3(5, 0, 0)) / 0.09)"
	for z in [12.0, 12.3, 12.6]:
		_check_intensity(Vector3(5, 0, z), 0.3 * sqrt(PI), "a small ball")


func test_meshes_hide_gas_and_show_through_it():
	var gas = _add_gas({radius = 2.0, emission_formula = "0.25", absorption_formula = "0.5"})
	gas.color = Color.BLUE
	var wall = add_wall(9.0, {position = Vector3(0, 0, 1), material_override = unshaded(Color.RED)})
	_check_intensity(EYE, 0.5 * (1.0 - exp(-0.5)), "in front of a wall")
	var near = _color()
	check_near(near.r, exp(-0.5), 0.002, "the wall through the gas")
	wall.position.z = 3.0
	check_near(_color(), Color.RED, 0.001, "a wall in front")
	wall.hide()
	var whole = _color()
	configure(wall, {visible = true, position = Vector3(0, 0, 1)})
	wall.material_override.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	wall.material_override.albedo_color.a = 0.25
	check_near(_color(), whole.lerp(near, 0.25), 0.003, "a pane in the gas")


func test_a_mirror_shows_gas():
	_add_gas({radius = 1.0, emission_formula = "0.2", position = Vector3(0, 0, 20)})
	add_wall(9.0, {material_override = material_of(Color.WHITE, {metallic = 1.0, roughness = 0.0})})
	# Godot warns unless the renderer is Forward+.
	messages.tolerate_engine()
	var environment = configure(plain_environment(Color.BLACK), {ssr_enabled = true})
	var seen = pixel_along(
		EYE, Vector3.FORWARD, FilmCamera3D.VIEW_BEAUTY, {environment = environment}
	)
	check_near(seen.get_luminance(), 0.4, 0.03, "the luminance")


func test_rays_cross_gas_along_their_curves_and_beyond_wormholes():
	# An Eaton lens turns the ray back, on the other side of its centre.
	var lens = add_field({metric_model = FieldSource3D.METRIC_EATON, r_outer = 2.0})
	var gas = _add_gas({radius = 0.5, emission_formula = "1.0", position = Vector3(-1, 0, 5)})
	_check_intensity(Vector3(1, 0, 10), 1.0, "after a lens")
	lens.free()
	var world = add_world()
	gas.reparent(world)
	gas.position = Vector3(0, 0, -5)
	add_mouths({chart = Wormhole3D.CHART_PORTAL}, {chart = Wormhole3D.CHART_PORTAL}, world)
	_check_intensity(EYE, 1.0, "in another world")


func test_overlapping_gases_add_and_hidden_ones_do_not():
	_add_gas({radius = 2.0, emission_formula = "1.0"})
	var smoke = _add_gas({radius = 2.0, emission_formula = "0.0", absorption_formula = "0.5"})
	_check_intensity(EYE, 2.0 * (1.0 - exp(-2.0)), "both")
	smoke.layers = 1 << 25
	_check_intensity(EYE, 4.0, "one on another layer")
	configure(smoke, {layers = 1, visible = false})
	_check_intensity(EYE, 4.0, "one hidden")


func test_a_grid_or_a_texture_gives_the_density():
	var gas = _add_gas({radius = 2.0, emission_formula = "1.0", densities = [1.0, 3.0]})
	check_warned(gas, "no size", "2 densities")
	gas.density_grid_size = Vector3i(2, 1, 1)
	_check_intensity(Vector3(0.5, 0, 10), 2.5 * sqrt(15.0), "a ramp")
	var noise = configure(FastNoiseLite.new(), {frequency = 0.3})
	gas.density_texture = configure(
		NoiseTexture3D.new(), {width = 1, height = 1, depth = 8, noise = noise}
	)
	var mean = 0.0
	for layer in noise.get_image_3d(1, 1, 8):
		mean += layer.get_pixel(0, 0).r / 8.0
	_check_intensity(EYE, 4.0 * mean, "a texture")


func test_its_colour_follows_its_temperature_and_it_covers_a_clear_background():
	var gas = _add_gas({radius = 2.0, emission_formula = "0.1", brightness = 2.0})
	for row in [["3000.0", true], ["20000.0", false]]:
		gas.temperature_formula = row[0]
		check_near(_color().get_luminance(), 0.8, 0.01, "the luminance")
		check_equal(_color().r > _color().b, row[1], "whether it is red")
	configure(gas, {absorption_formula = "0.25", brightness = 0.0})
	var viewport = add(SubViewport.new(), {transparent_bg = true})
	var film = add_film({position = EYE, film_size = Vector2i.ONE}, viewport)
	check_near(Picture.center(film.render_now()).a, 1.0 - exp(-1.0), 0.002, "the alpha")


func test_each_preset_s_interpolated_picture_matches_a_fine_one_on_any_threads():
	var hole = add_black_hole({mass = 2.0, spin = 0.9})
	var gas = _add_gas({}, hole)
	add_box({position = Vector3(14, 3, 16), scale = Vector3.ONE * 6.0})
	var film = add_ray_film(Vector3(0, 30, 110), Vector3(0, -30, -110), {fov = 35.0})
	film.film_size = Vector2i(320, 192)
	for preset in [GasVolume3D.PRESET_TORUS, GasVolume3D.PRESET_JET, GasVolume3D.PRESET_HOT_SPOT]:
		gas.preset = preset
		check_equal(gas.preset, preset, "the preset")
		configure(film, {tolerance = 0.0001, thread_count = 2})
		var fine = render(film, INTENSITY).get_data().to_vector4_array()
		film.tolerance = 0.002
		var usual = render(film, INTENSITY).get_data()
		film.thread_count = 1
		check(usual == film.render_now().get_data(), "the same bytes on one thread")
		var peak = Array(fine).map(func(pixel): return pixel.x).max()
		var pixels = usual.to_vector4_array()
		var is_close = func(at):
			return absf(pixels[at].x - fine[at].x) < 0.02 * (fine[at].x + 0.05 * peak)
		check_share(range(fine.size()).map(is_close), 0.995, "of close pixels in %s" % preset)
		check(peak > 0.1 and peak < 10.0, "a peak near 1 in %s, not %s" % [preset, peak])


func test_nan_negative_and_too_fast_count_as_no_gas():
	var gas = _add_gas({radius = 2.0, step_size = 0.002})
	for text in ["sign(POSITION.z)", "sqrt(POSITION.z) * 0.0 + sqrt(sign(POSITION.z))"]:
		configure(gas, {emission_formula = text, absorption_formula = "-1.0 - sqrt(-RHO)"})
		_check_intensity(EYE, 2.0, text)
	configure(gas, {emission_formula = "1.0", angular_momentum_formula = "log(-RHO)"})
	gas.radial_speed_formula = "2.0 * step(0.0, POSITION.z)"
	_check_intensity(EYE, 2.0, "faster than light")
	for text in ["1.0 / (RHO - RHO)", "1e38", "exp(RHO * 100.0)"]:
		configure(
			gas, {emission_formula = text, temperature_formula = text, absorption_formula = text}
		)
		check_finite(add_ray_film(EYE, Vector3.FORWARD))


func test_any_sizes_and_any_eye_give_a_finite_picture():
	var hole = add_unit_hole()
	var gas = _add_gas({}, hole)
	var body = add(FreeFall3D.new(), {playing = false, start_position = Vector3.ONE * 1e6}, hole)
	var film = add_film({film_size = Vector2i(20, 17)})
	add(StarField3D.new(), {count = 300})
	for _case in 60:
		var mass = random_item([1e-5, 0.25, 1.0, 3e4])
		configure(hole, {mass = mass, spin = random_item([0.0, 0.5, -0.998])})
		hole.transform = random_pose(mass).scaled_local(
			random_item([Vector3.ONE, Vector3(2, -1, 1)])
		)
		configure(gas, {preset = random.randi_range(1, 3), time = random_item([0.0, 1e15])})
		gas.radius *= random_item([0.1, 1.0, 1e4])
		body.start_position = hole.transform * (Vector3(1, 2, 3) * mass)
		body.proper_time = random.randf_range(0.0, 14.0) * mass
		film.free_fall = random_item([null, null, body])
		film.position = random_vector(mass * random_item([0.0, 1.0, 20.0, 1e4]))
		if film.free_fall != null:
			film.position = body.global_position
		film.observer_velocity = random_vector(1.0).normalized() * random_item([0.0, 0.9999])
		configure(
			film,
			{film_projection = random.randi_range(0, 2), projection = random.randi_range(0, 1)}
		)
		for view in [FilmCamera3D.VIEW_BEAUTY, INTENSITY, FilmCamera3D.VIEW_TIME]:
			check(Picture.is_all_finite(render(film, view)), "finite pixels in view %d" % view)


func test_bad_formulas_and_values_are_refused():
	var gas = _add_gas({emission_formula = "RHO"})
	check_refused(gas, "emission_formula", ["2.0 * RADIUS"], ["column 7", "RADIUS"])
	check_refused(gas, "absorption_formula", ["", "1.0 +", "vec3(1.0)", "RHO ^ 2"], ["error at"])
	check_refused(gas, "angular_momentum_formula", ["FREQUENCY"], ["FREQUENCY"])
	check_refused(gas, "radius", [0.0, NAN, INF])
	check_refused(gas, "preset", [4, -1])
	check_refused(gas, "density_grid_size", [Vector3i(513, 1, 1)])
	gas.black_hole = ^"Nowhere"
	check_warned(gas, "a missing hole", "black_hole")
	_check_intensity(EYE, 0.0, "with a missing hole")
	check_logged_once(["black_hole"])


func _add_gas(properties, parent = self):
	return add(GasVolume3D.new(), properties.merged({playing = false}), parent)


func _check_intensity(eye, expected, subject):
	var seen = pixel_along(eye, Vector3.FORWARD, INTENSITY, {tolerance = 0.002}).r
	check_near(seen, expected, 0.01 * expected, "the intensity " + subject)


func _color():
	var settings = {environment = plain_environment(Color.BLACK)}
	return pixel_along(EYE, Vector3.FORWARD, FilmCamera3D.VIEW_BEAUTY, settings)
