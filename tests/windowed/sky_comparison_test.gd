extends "res://support/shading_case.gd"
## Skies, the light that they give, and fog are as in Forward+.

const RENDERERS = ["forward_plus"]
## Godot blurs a sky by random samples, in a small map.
const SKY_LIGHT = 2.5


func test_a_procedural_sky():
	var sky = _open_sky(ProceduralSkyMaterial.new())
	var changes = [
		{sky_top_color = Color(0.1, 0.3, 0.9), ground_horizon_color = Color(0.8, 0.5, 0.2)},
		{sky_curve = 0.5, ground_curve = 0.2},
		{sun_angle_max = 60.0, sun_curve = 0.4},
		{sky_energy_multiplier = 0.5, ground_energy_multiplier = 2.0},
		{
			sky_cover = texture_of(noise_image(4.0, true)),
			sky_cover_modulate = Color(1, 0.8, 0.6, 0.7)
		},
		{energy_multiplier = 0.5},
	]
	await check_changes(sky, changes)
	await check_changes(sun, [{light_angular_distance = 12.0, light_color = Color.ORANGE}])
	await _check_exposure()


func test_a_physical_sky():
	var sky = _open_sky(PhysicalSkyMaterial.new())
	var changes = [
		{energy_multiplier = 2.0, ground_color = Color(0.4, 0.3, 0.2)},
		{rayleigh_coefficient = 5.0, rayleigh_color = Color(0.2, 0.5, 0.7)},
		{turbidity = 60.0, mie_eccentricity = 0.6, mie_color = Color.ORANGE, sun_disk_scale = 8.0},
	]
	await check_changes(sky, changes)
	await check_changes(sun, [{rotation = Vector3(-0.05, 2.8, 0)}, {light_energy = 3.0}])
	await check_changes(sky, [{night_sky = texture_of(noise_image())}])
	await _check_exposure()


func test_a_panorama():
	var sky = _open_sky(PanoramaSkyMaterial.new())
	var changes = [
		{panorama = texture_of(noise_image())}, {energy_multiplier = 0.5}, {filter = false}
	]
	await check_changes(sky, changes)
	changes = [{sky_rotation = Vector3(0.4, 1.0, -0.3)}, {background_energy_multiplier = 2.0}]
	await check_changes(environment, changes)


func test_plain_backgrounds_and_their_light():
	open_shading_scene({roughness = 0.3, metallic = 0.5})
	ground.hide()
	var changes = [
		{ambient_light_color = Color(0.8, 0.4, 0.2), ambient_light_energy = 0.7},
		{ambient_light_source = Environment.AMBIENT_SOURCE_BG},
		{background_energy_multiplier = 2.0},
		{background_mode = Environment.BG_CLEAR_COLOR},
		{ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED},
	]
	await check_changes(environment, changes)
	await check_changes(screen.find_world_3d(), [{environment = null}])


func test_the_sources_of_ambient_and_reflected_light():
	open_shading_scene({roughness = 0.4, metallic = 0.5})
	sun.light_energy = 0.2
	use_sky(configure(ProceduralSkyMaterial.new(), {sky_top_color = Color(0.2, 0.5, 1)}))
	var changes = [
		# Godot works out a sky's light again only for a new sky, and not for a new energy.
		{background_energy_multiplier = 1.6, sky = environment.sky.duplicate()},
		{ambient_light_color = Color.RED, ambient_light_sky_contribution = 0.4},
		{ambient_light_energy = 2.0},
		{ambient_light_source = Environment.AMBIENT_SOURCE_COLOR},
		{reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED},
		{
			background_mode = Environment.BG_COLOR,
			ambient_light_source = Environment.AMBIENT_SOURCE_SKY
		},
		{reflected_light_source = Environment.REFLECTION_SOURCE_SKY},
	]
	await check_changes(environment, changes, SKY_LIGHT)
	await check_changes(material, [{disable_ambient_light = true}], SKY_LIGHT)


func test_reflections_at_each_roughness():
	open_shading_scene()
	sun.hide()
	use_sky(configure(PanoramaSkyMaterial.new(), {panorama = texture_of(noise_image())}))
	var changes = [
		{metallic = 1.0, roughness = 0.0},
		{roughness = 0.3},
		{roughness = 0.6},
		{roughness = 1.0},
		{metallic = 0.0, roughness = 0.1, albedo_color = Color(0.1, 0.1, 0.1)},
		{roughness = 1.0, albedo_color = Color.WHITE},
	]
	await check_changes(material, changes, SKY_LIGHT)


func test_exponential_and_height_fog():
	open_shading_scene()
	film.look_at(Vector3(0, 1.6, 0))
	sun.rotation = Vector3(-0.4, 2.9, 0)
	var changes = [
		{fog_enabled = true, fog_density = 0.15, fog_light_color = Color(0.4, 0.7, 0.6)},
		{fog_light_energy = 0.4},
		{fog_sun_scatter = 0.5},
		{fog_sky_affect = 0.3},
		{fog_density = 0.02, fog_height = 1.0, fog_height_density = 1.5},
		{fog_height_density = -1.5},
	]
	await check_changes(environment, changes)
	await check_changes(material, [{disable_fog = true}])


func test_depth_fog_and_aerial_perspective():
	open_shading_scene()
	film.look_at(Vector3(0, 1.6, 0))
	film.far = 30.0
	use_sky(configure(ProceduralSkyMaterial.new(), {ground_bottom_color = Color(0.7, 0.3, 0.1)}))
	configure(environment, {fog_mode = Environment.FOG_MODE_DEPTH, fog_light_color = Color.TEAL})
	var changes = [
		{fog_enabled = true, fog_depth_begin = 2.0, fog_depth_end = 7.0, fog_density = 0.9},
		{fog_depth_curve = 0.3},
		{fog_aerial_perspective = 0.8},
	]
	await check_changes(environment, changes, SKY_LIGHT)


func test_each_tone_mapper():
	open_shading_scene({albedo_texture = texture_of(noise_image())})
	sun.light_energy = 4.0
	var changes = [
		{tonemap_exposure = 0.6},
		{tonemap_mode = Environment.TONE_MAPPER_REINHARDT, tonemap_white = 4.0},
		{tonemap_mode = Environment.TONE_MAPPER_FILMIC},
		{tonemap_mode = Environment.TONE_MAPPER_ACES},
		{tonemap_mode = Environment.TONE_MAPPER_AGX},
		{glow_enabled = true, glow_bloom = 0.5, glow_intensity = 1.0},
	]
	await check_changes(environment, changes, 1.0)
	check_alike(await godot_image(), await live_image(), 1.0, "the live picture")


func _check_exposure():
	var attributes = configure(CameraAttributesPractical.new(), {exposure_multiplier = 0.4})
	await check_changes(film, [{attributes = attributes}])


## Nothing but the sky, with the horizon and the sun in view.
func _open_sky(sky_material):
	open_shading_scene()
	for node in [ball, cube, ground]:
		node.hide()
	configure(film, {fov = 100.0, rotation = Vector3(0.3, 0, 0)})
	sun.rotation = Vector3(-0.5, 2.8, 0)
	return use_sky(sky_material)
