extends "res://support/shading_case.gd"
## Lights and their shadows fall as in Forward+.

const RENDERERS = ["forward_plus"]
const MATCHED = 0.95


func test_a_directional_light():
	open_shading_scene({roughness = 0.45})
	var changes = [
		{light_color = Color(1, 0.6, 0.3), light_energy = 1.4},
		{rotation = Vector3(-0.6, 2.9, 0)},
		{light_specular = 0.1},
		{light_negative = true, light_energy = 0.1},
		{light_negative = false, light_energy = 1.0, light_cull_mask = 2},
		{light_cull_mask = 1},
		{sky_mode = DirectionalLight3D.SKY_MODE_SKY_ONLY},
	]
	ball.layers = 2
	await check_changes(sun, changes)


func test_an_omni_light():
	var lamp = _open_with(OmniLight3D.new())
	var changes = [
		{light_color = Color(0.5, 0.8, 1), light_energy = 3.0},
		{omni_range = 3.2},
		{omni_range = 9.0, omni_attenuation = 2.0},
		{omni_attenuation = 0.3, light_energy = 1.0, position = Vector3(0, 1.5, -1.8)},
		{light_specular = 3.0},
		{light_size = 0.8},
		{distance_fade_enabled = true, distance_fade_begin = 3.0, distance_fade_length = 4.0},
	]
	await check_changes(lamp, changes)


func test_a_spot_light():
	var lamp = _open_with(SpotLight3D.new())
	var changes = [
		{light_color = Color(1, 0.8, 0.5), light_energy = 4.0},
		{spot_angle = 70.0},
		{spot_angle_attenuation = 4.0},
		{spot_angle_attenuation = 0.3},
		{spot_range = 12.0, spot_attenuation = 2.0},
		{scale = Vector3.ONE * 3.0, spot_angle = 30.0},
	]
	await check_changes(lamp, changes)


func test_many_lights_add_up():
	var first = _open_with(OmniLight3D.new())
	for i in 20:
		var place = Vector3(0, 1.5, -1) + random_vector(3.0) * Vector3(1, 0.3, 1)
		var shine = {light_energy = 0.4, light_color = Color.from_hsv(i / 20.0, 0.8, 1)}
		add(OmniLight3D.new(), shine.merged({omni_range = 2.5}), first).global_position = place
	await check_changes(first, [{visible = false}, {visible = true}])


func test_the_shadows_of_a_directional_light():
	open_shading_scene()
	sun.rotation = Vector3(-0.7, 2.2, 0)
	sun.directional_shadow_max_distance = 15.0
	await _check_shadows_of(sun)
	await check_changes(sun, [{shadow_opacity = 0.5}], 1.0)


func test_the_shadows_of_an_omni_light():
	await _check_shadows_of(_open_with(OmniLight3D.new(), Vector3(0.5, 3, -2)))


func test_the_shadows_of_a_spot_light():
	await _check_shadows_of(_open_with(SpotLight3D.new(), Vector3(0.5, 3, -2)))


func test_what_casts_and_takes_shadows():
	open_shading_scene()
	configure(
		sun,
		{
			rotation = Vector3(-0.6, 2.9, 0),
			shadow_enabled = true,
			directional_shadow_max_distance = 15.0
		}
	)
	var changes = [
		{cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF},
		{cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY},
	]
	await check_changes(cube, changes, 1.2)
	ball.layers = 2
	await check_changes(sun, [{shadow_caster_mask = 1}], 1.2)
	await check_changes(material, [{disable_receive_shadows = true}])


func test_an_alpha_scissor_quad_casts_its_pattern():
	open_shading_scene()
	sun.directional_shadow_max_distance = 15.0
	var cutout = {
		transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
		albedo_texture = texture_of(noise_image(3.0, true))
	}
	var card = configure(PlaneMesh.new(), {size = Vector2(6, 6)})
	add_prop(
		card, {position = Vector3(3, 3.2, 2), material_override = material_of(Color.WHITE, cutout)}
	)
	await _check_shadows_of(sun)


func test_the_exposure_of_camera_attributes():
	open_shading_scene({emission_enabled = true, emission = Color(0.3, 0, 0)})
	add(OmniLight3D.new(), {position = Vector3(0, 1, 2)}, screen)
	var attributes = configure(CameraAttributesPractical.new(), {exposure_multiplier = 0.4})
	await check_changes(film, [{attributes = attributes}])
	use_sky(ProceduralSkyMaterial.new())
	await check_changes(attributes, [{exposure_multiplier = 1.5}], 1.5)


func _open_with(lamp, place = Vector3(0.3, 2.6, 1.4)):
	open_shading_scene({roughness = 0.45})
	sun.hide()
	add(lamp, {light_energy = 2.0}, screen).look_at_from_position(place, Vector3.ZERO)
	lamp.set_param(Light3D.PARAM_RANGE, 8.0)
	return lamp


func _check_shadows_of(light):
	await check_shadows(func(are_on): light.shadow_enabled = are_on, MATCHED)
