extends "res://support/shading_case.gd"
## Decals, projectors, fog and camera effects change the film as they change Forward+'s picture.

const RENDERERS = ["forward_plus"]
## For what Godot blurs or samples with noise.
const BLURRED = 2.0


func test_a_decal():
	open_shading_scene({roughness = 0.5})
	var decal = add(Decal.new(), {size = Vector3(4, 3, 4), rotation = Vector3(0.2, 0.4, 0)}, screen)
	var changes = [
		{texture_albedo = texture_of(noise_image(3.0, true))},
		{modulate = Color(0.2, 0.6, 1.0, 0.9)},
		{upper_fade = 3.0, lower_fade = 0.0},
		{upper_fade = 0.0, normal_fade = 0.7},
		{albedo_mix = 0.2},
		{texture_normal = normal_map(), texture_orm = texture_of(noise_image(2.0))},
		{texture_emission = texture_of(noise_image(2.0)), emission_energy = 1.5},
		{distance_fade_enabled = true, distance_fade_begin = 1.0, distance_fade_length = 5.0},
		{cull_mask = 2},
	]
	await check_changes(decal, changes, 1.0)


func test_the_projectors_of_spot_and_omni_lights():
	open_shading_scene()
	sun.hide()
	for node in [ball, cube, ground]:
		node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	for lamp in [SpotLight3D.new(), OmniLight3D.new()]:
		add(lamp, {light_energy = 3.0, shadow_enabled = true}, screen)
		lamp.look_at_from_position(Vector3(0.3, 3, 1.4), Vector3.ZERO)
		lamp.set_param(Light3D.PARAM_RANGE, 8.0)
		await check_changes(lamp, [{light_projector = texture_of(noise_image())}], 1.5)
		lamp.free()


func test_soft_shadows_at_one_sample():
	open_shading_scene()
	sun.hide()
	var lamp = {position = Vector3(0.5, 3, -2), light_energy = 4.0, omni_range = 10.0}
	lamp = add(OmniLight3D.new(), lamp.merged({shadow_enabled = true}), screen)
	var hard = film_image()
	lamp.light_size = 0.8
	var soft = film_image()
	film.samples = 32
	var exact = film_image()
	var error = check_alike(exact, soft, 1.5, "one sample")
	check(ImageDiff.difference(exact, hard) > LEAST_EFFECT * error, "the shadows to be soft")


func test_ambient_occlusion_darkens_where_godot_does():
	open_shading_scene()
	sun.hide()
	screen.size = 3 * SIZE
	environment.ambient_light_color = Color.WHITE
	var plain = await godot_image()
	environment.ssao_enabled = true
	var expected = await godot_image()
	var error = check_alike(expected, film_image(), 1.5 * BLURRED, "the picture")
	check(error < 0.7 * ImageDiff.difference(expected, plain), "it to be nearer than with none")


func test_volumetric_fog():
	_open_in_fog()
	var changes = [
		{volumetric_fog_enabled = true},
		{volumetric_fog_density = 0.15, volumetric_fog_albedo = Color(0.4, 0.7, 1.0)},
		{volumetric_fog_emission = Color(0.4, 0.1, 0)},
		{volumetric_fog_ambient_inject = 1.0, ambient_light_sky_contribution = 0.2},
		{volumetric_fog_sky_affect = 0.2},
	]
	await check_changes(environment, changes, BLURRED)
	await check_changes(sun, [{light_volumetric_fog_energy = 6.0}], BLURRED)


func test_volumetric_fog_takes_the_sky_s_light():
	_open_in_fog()
	sun.hide()
	use_sky(ProceduralSkyMaterial.new())
	await frames(3)
	configure(environment, {volumetric_fog_enabled = true, volumetric_fog_density = 0.2})
	await check_changes(environment, [{volumetric_fog_ambient_inject = 1.0}], 2.0 * BLURRED)


func test_fog_volumes():
	_open_in_fog()
	configure(environment, {volumetric_fog_enabled = true, volumetric_fog_density = 0.0})
	var mist = configure(FogMaterial.new(), {density = 0.0, emission = Color(0.1, 0.6, 0.2)})
	var volume = {size = Vector3(3, 2.5, 3), position = Vector3(0, 1, 0), material = mist}
	volume = add(FogVolume.new(), volume, screen)
	await check_changes(mist, [{density = 0.8}, {height_falloff = 1.0}], BLURRED)
	mist.height_falloff = 0.0
	var shapes = [
		RenderingServer.FOG_VOLUME_SHAPE_ELLIPSOID,
		RenderingServer.FOG_VOLUME_SHAPE_WORLD,
		RenderingServer.FOG_VOLUME_SHAPE_CONE,
		RenderingServer.FOG_VOLUME_SHAPE_CYLINDER,
	]
	await check_changes(volume, shapes.map(func(shape): return {shape = shape}), BLURRED)


func test_a_fog_shader():
	_open_in_fog()
	configure(environment, {volumetric_fog_enabled = true, volumetric_fog_density = 0.0})
	var code = "void fog() { DENSITY = UVW.x; ALBEDO = vec3(0.5); EMISSION = UVW * 0.5; }"
	var volume = {size = Vector3(3, 2.5, 3), position = Vector3(0, 1, 0), visible = false}
	volume = add(
		FogVolume.new(), volume.merged({material = shader_material(code, {}, "fog")}), screen
	)
	await check_changes(volume, [{visible = true}], BLURRED)


func test_depth_of_field():
	open_shading_scene({albedo_texture = texture_of(noise_image(12.0))})
	film.attributes = configure(CameraAttributesPractical.new(), {dof_blur_amount = 0.08})
	var changes = [
		{dof_blur_far_enabled = true, dof_blur_far_distance = 2.5, dof_blur_far_transition = 1.0},
		{dof_blur_far_enabled = false},
		{dof_blur_near_enabled = true, dof_blur_near_distance = 6.0},
	]
	await check_changes(film.attributes, changes, 2.0 * BLURRED)


func test_auto_exposure_settles_where_godot_s_does():
	open_shading_scene()
	film.attributes = configure(CameraAttributesPractical.new(), {auto_exposure_speed = 64.0})
	film.attributes.auto_exposure_scale = 0.15
	for energy in [0.3, 3.0]:
		sun.light_energy = energy
		film.attributes.auto_exposure_enabled = false
		var fixed = film_image()
		film.attributes.auto_exposure_enabled = true
		await frames(10)
		var expected = await godot_image()
		var error = check_alike(expected, film_image(), 2.0 * BLURRED, "a sun of %s" % energy)
		check(
			ImageDiff.difference(expected, fixed) > LEAST_EFFECT * error, "the exposure to change"
		)


func _open_in_fog():
	open_shading_scene()
	environment.volumetric_fog_temporal_reprojection_enabled = false
	environment.volumetric_fog_length = 16.0
