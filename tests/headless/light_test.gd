extends "res://support/single_pixel_case.gd"
## Lights fall on a white matte wall as Godot's manual says.

const DUSK = Color(0.3, 0.5, 0.7)
const UNITS = "rendering/lights_and_shadows/use_physical_light_units"

var _wall


func _ready():
	super()
	_wall = add_wall(40.0, {material_override = matte()})


func _exit_tree():
	ProjectSettings.set_setting(UNITS, false)


func test_an_omni_light_falls_off_with_distance_and_ends_at_its_range():
	var light = _add_lamp(OmniLight3D.new(), {light_color = DUSK, light_energy = 3.0})
	for decay in [0.0, 1.0, 2.0]:
		configure(light, {omni_range = 5.0, omni_attenuation = decay})
		var expected = linear(DUSK) * 3.0 * pow(1.0 - pow(2.0 / 5.0, 4), 2) / pow(2.0, decay)
		check_near(seen(0, 0.001), expected, CLOSE, "the wall with a decay of %s" % decay)
	check_near(seen(4.7, 0), Vector3.ZERO, 0.0001, "the wall out of range")


func test_a_spot_light_shines_along_minus_z_within_its_angle():
	var light = _add_lamp(SpotLight3D.new(), {spot_angle = 30.0, spot_attenuation = 0.0})
	configure(light, {spot_range = 1000.0, spot_angle_attenuation = 0.5})
	check_near(seen(0, 0.001).x, 1.0, CLOSE, "the middle")
	var across = (1.0 - cos(PI / 9)) / (1.0 - cos(PI / 6))
	check_near(
		seen(2.0 * tan(PI / 9), 0).x, cos(PI / 9) * (1.0 - across * across), CLOSE, "20° out"
	)
	check_near(seen(1.2, 0).x, 0.0, 0.001, "the wall beyond its edge")


func test_masks_and_opacity_decide_what_is_lit_and_shadowed():
	var light = add(DirectionalLight3D.new(), {rotation = Vector3(0, PI / 3, 0)})
	add_box({position = Vector3(sin(PI / 3), 0, cos(PI / 3)) * 4.0, layers = 2})
	configure(light, {shadow_enabled = true, shadow_opacity = 0.6})
	check_near(seen().x, 0.5 * 0.4, CLOSE, "a faint shadow")
	light.shadow_caster_mask = 1
	check_near(seen().x, 0.5, CLOSE, "the wall behind a box that is no caster")
	_wall.layers = 4
	light.light_cull_mask = 3
	check_near(seen().x, 0.0, CLOSE, "a wall on a layer that is not lit")


func test_a_light_is_off_for_a_film_that_does_not_see_its_layers():
	add(DirectionalLight3D.new(), {layers = 2, light_color = Color.RED})
	var lamp = _add_lamp(OmniLight3D.new(), {layers = 4, light_color = Color.BLUE})
	configure(lamp, {omni_range = 1000.0, omni_attenuation = 0.0})
	for pair in [[7, RED + BLUE], [3, RED], [5, BLUE]]:
		film.cull_mask = pair[0]
		check_near(seen(0, 0.001), pair[1], CLOSE, "the wall with a mask of %d" % pair[0])


func test_a_negative_light_darkens_and_some_lights_are_off():
	add(DirectionalLight3D.new())
	add(DirectionalLight3D.new(), {light_negative = true, light_energy = 0.25})
	add(DirectionalLight3D.new(), {sky_mode = DirectionalLight3D.SKY_MODE_SKY_ONLY})
	add(DirectionalLight3D.new(), {editor_only = true})
	_add_lamp(OmniLight3D.new(), {editor_only = true})
	check_near(seen().x, 0.75, CLOSE, "the wall")


func test_a_lamp_fades_with_its_distance_from_the_film():
	var light = _add_lamp(OmniLight3D.new(), {omni_range = 1000.0, omni_attenuation = 0.0})
	configure(light, {distance_fade_enabled = true, distance_fade_length = 4.0})
	for pair in [[9.0, 1.0], [6.0, 0.5], [3.0, 0.0]]:
		light.distance_fade_begin = pair[0]
		check_near(seen(0, 0.001).x, pair[1], CLOSE, "the wall with a fade from %s" % pair[0])


func test_exposure_scales_light_and_the_cameras_overrides_the_worlds():
	add(DirectionalLight3D.new())
	get_world_3d().camera_attributes = _exposed(2.0)
	check_near(seen().x, 2.0, CLOSE, "the world's exposure")
	film.attributes = _exposed(0.25)
	check_near(seen().x, 0.25, CLOSE, "the camera's")


func test_physical_units_are_lux_lumens_and_kelvins():
	ProjectSettings.set_setting(UNITS, true)
	var sun = add(
		DirectionalLight3D.new(), {light_intensity_lux = 10.0, light_temperature = 3000.0}
	)
	check_near(seen(), linear(sun.get_correlated_color()) * 10.0 / PI, CLOSE, "the sunlit wall")
	sun.free()
	var bulb = _add_lamp(OmniLight3D.new(), {omni_range = 1000.0, omni_attenuation = 2.0})
	bulb.light_intensity_lumens = 800.0
	var lux = 800.0 / (4.0 * PI * 2.0 * 2.0)
	check_near(seen(0, 0.001).x, lux / PI, 0.02, "the wall under a bulb")


func test_a_sun_is_exposed_in_the_sky_and_the_whole_sky_again():
	ProjectSettings.set_setting(UNITS, true)
	var exposure = 100.0 / 3072007.0
	var sun = add(DirectionalLight3D.new(), {rotation = Vector3(-0.5, PI, 0)})
	sun.light_angular_distance = 5.0
	film.rotation.x = 0.5
	film.attributes = CameraAttributesPractical.new()
	for type in ["ProceduralSkyMaterial", "PhysicalSkyMaterial"]:
		film.environment = sky_of(ClassDB.instantiate(type))
		var seen_by = []
		# Half the exposure, on a sun and a sky that are twice as bright, is the same picture.
		for gain in [1.0, 2.0]:
			film.attributes.exposure_multiplier = 1.0 / gain
			sun.light_energy = gain
			film.environment.background_intensity = 30000.0 * gain
			seen_by.append(seen(50))
		check_near(seen_by[1], seen_by[0], 0.001, "the sun in a " + type)
		if type == "ProceduralSkyMaterial":
			var expected = linear(sun.get_correlated_color()) * 1e5 * exposure * 30000.0 * exposure
			check_near(seen_by[0], expected, CLOSE, "the sun's disc")


func test_values_that_are_nan_leave_the_picture_finite():
	messages.tolerate_engine()
	_wall.material_override = material_of(DUSK)
	for type in ["DirectionalLight3D", "OmniLight3D", "SpotLight3D"]:
		for parameter in Light3D.PARAM_MAX:
			for bad in [NAN, INF, -1e30]:
				var light = _add_lamp(ClassDB.instantiate(type), {shadow_enabled = true})
				light.set_param(parameter, bad)
				check(
					seen().is_finite(), "a finite pixel with %s in %s %d" % [bad, type, parameter]
				)
				light.free()


func _add_lamp(light, properties):
	return add(light, properties.merged({position = Vector3(0, 0, 2)}))


func _exposed(multiplier):
	return configure(CameraAttributesPractical.new(), {exposure_multiplier = multiplier})
