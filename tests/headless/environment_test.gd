extends "res://support/single_pixel_case.gd"
## The background, ambient light and fog come from where Forward+ takes them.

const CLAY = Color(0.8, 0.4, 0.2)
const DUSK = Color(0.3, 0.5, 0.7)


func test_ambient_light_comes_from_the_chosen_source():
	add_wall(2.0, {material_override = matte()})
	film.environment = _even_sky(DUSK)
	configure(film.environment, {background_color = Color.GREEN, ambient_light_color = CLAY})
	film.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var cases = [
		[Environment.BG_SKY, Environment.AMBIENT_SOURCE_BG, linear(DUSK)],
		[Environment.BG_SKY, Environment.AMBIENT_SOURCE_COLOR, linear(CLAY)],
		[Environment.BG_SKY, Environment.AMBIENT_SOURCE_DISABLED, Vector3.ZERO],
		[Environment.BG_COLOR, Environment.AMBIENT_SOURCE_BG, GREEN],
		[Environment.BG_COLOR, Environment.AMBIENT_SOURCE_SKY, linear(DUSK)],
	]
	for case in cases:
		configure(film.environment, {background_mode = case[0], ambient_light_source = case[1]})
		check_near(seen(), case[2], CLOSE, "the wall with mode %d and source %d" % case.slice(0, 2))
	check_near(seen(5), GREEN, CLOSE, "the colour in front of a sky that only gives light")


func test_ambient_energy_scales_the_colour_and_not_the_sky():
	add_wall(2.0, {material_override = matte()})
	film.environment = _even_sky(DUSK)
	configure(film.environment, {ambient_light_color = CLAY, ambient_light_energy = 2.0})
	film.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	film.environment.ambient_light_sky_contribution = 0.25
	check_near(seen(), linear(CLAY) * 2.0 * 0.75 + linear(DUSK) * 0.25, CLOSE, "the wall")


func test_background_energy_scales_a_sky_in_linear_light_and_a_colour_in_srgb():
	film.environment = configure(plain_environment(DUSK), {background_energy_multiplier = 0.5})
	check_near(seen(), linear(DUSK * 0.5), 0.001, "the colour")
	film.environment = configure(_even_sky(DUSK), {background_energy_multiplier = 0.5})
	check_near(seen(), linear(DUSK) * 0.5, 0.002, "the sky")


func test_a_mirror_shows_the_sky_unless_reflections_are_off():
	add_wall(2.0, {material_override = material_of(Color.WHITE, {metallic = 1.0, roughness = 0.0})})
	film.environment = _even_sky(DUSK)
	check_near(seen(), linear(DUSK), 0.03, "the mirror")
	film.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	check_near(seen(), Vector3.ZERO, CLOSE, "the mirror with none")


func test_a_sky_cover_is_added_above_the_horizon():
	var sky = configure(ProceduralSkyMaterial.new(), {sky_top_color = Color.BLUE})
	configure(
		sky, {sky_cover = texture_of([[Color.YELLOW]]), sky_cover_modulate = Color(1, 0, 0, 0.5)}
	)
	film.environment = sky_of(sky)
	film.rotation.x = PI / 2
	check_near(seen(), Vector3(0.5, 0, 1), CLOSE, "the zenith")


func test_a_physical_sky_is_blue_by_day_and_shows_its_night_sky_with_no_sun():
	var night = texture_of([[CLAY]])
	film.environment = sky_of(configure(PhysicalSkyMaterial.new(), {night_sky = night}))
	film.rotation.x = 1.0
	check_near(seen(), linear(CLAY), CLOSE, "the night")
	film.environment.sky.sky_material.night_sky = null
	add(DirectionalLight3D.new(), {rotation = Vector3(-1, 0, 0)})
	check(seen().z > seen().x and seen().x > 0.0, "a blue day, not %s" % seen())


func test_a_missing_sky_is_black():
	for environment in [sky_of(null), sky_of(PanoramaSkyMaterial.new())]:
		film.environment = environment
		check_equal(seen(), Vector3.ZERO, "a sky with no picture")
	film.environment.sky = null
	check_equal(seen(), Vector3.ZERO, "no sky")


func test_fog_thickens_exponentially_or_between_two_depths():
	add_wall(2.0, {material_override = unshaded(Color.RED)})
	configure(
		film.environment, {fog_enabled = true, fog_light_color = Color.BLUE, fog_density = 0.1}
	)
	check_near(seen(), RED.lerp(BLUE, 1.0 - exp(-1.0)), CLOSE, "exponential fog")
	configure(film.environment, {fog_mode = Environment.FOG_MODE_DEPTH, fog_density = 0.8})
	configure(film.environment, {fog_depth_begin = 5.0, fog_depth_end = 15.0})
	check_near(seen(), RED.lerp(BLUE, 0.4), CLOSE, "depth fog")


func test_fog_glows_round_the_suns_of_the_sky_over_the_sky_and_round_the_others_over_surfaces():
	add_wall(2.0, {material_override = unshaded(Color.BLACK)})
	configure(film.environment, {fog_enabled = true, fog_light_color = Color.BLACK})
	configure(film.environment, {fog_density = 10.0, fog_sun_scatter = 0.1})
	var modes = [DirectionalLight3D.SKY_MODE_SKY_ONLY, DirectionalLight3D.SKY_MODE_LIGHT_ONLY]
	for pair in [[modes[0], Color.RED], [modes[1], Color.BLUE]]:
		var sun = {rotation = Vector3(0, PI, 0), sky_mode = pair[0], light_color = pair[1]}
		add(DirectionalLight3D.new(), sun)
	check_near(seen(5), RED * 0.1 * PI, CLOSE, "the sky")
	check_near(seen(), BLUE * 0.1 * PI, CLOSE, "the wall")


func test_fog_darkens_a_plain_background_as_it_does_in_forward_plus():
	film.environment = configure(
		plain_environment(DUSK), {fog_enabled = true, fog_sky_affect = 0.2}
	)
	# The values that Godot 4.6.3 draws.
	check_near(seen(), linear(Color.html("40527c")), 0.005, "the background")


func test_values_that_are_nan_leave_the_picture_finite():
	messages.tolerate_engine()
	add(DirectionalLight3D.new(), {rotation = Vector3(-0.5, 0, 0)})
	add_wall(2.0)
	var bad = {TYPE_FLOAT: NAN, TYPE_COLOR: Color(NAN, INF, -INF, NAN), TYPE_VECTOR3: Vector3.INF}
	for type in ["ProceduralSkyMaterial", "PhysicalSkyMaterial"]:
		film.environment = configure(sky_of(ClassDB.instantiate(type)), {fog_enabled = true})
		for owner in [film.environment, film.environment.sky.sky_material]:
			for property in owner.get_property_list().filter(func(it): return it.type in bad):
				var before = owner[property.name]
				owner[property.name] = bad[property.type]
				check(seen().is_finite() and seen(5).is_finite(), "no harm from " + property.name)
				owner[property.name] = before
	messages.claim(["sky_custom_fov"])


func _even_sky(color):
	return sky_of(configure(PanoramaSkyMaterial.new(), {panorama = texture_of([[color]])}))
