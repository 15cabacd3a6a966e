extends "res://support/scene_case.gd"
## Matte shading, in linear light: albedo × (ambient + Σ colour × energy × max(n·l, 0)) + emission.

const CLAY = Color(0.8, 0.4, 0.2)
const DUSK = Color(0.3, 0.5, 0.7)
const CLOSE = 0.003

var _film


func _ready():
	_film = add_film({position = Vector3(0.1, 0.2, 5), film_size = Vector2i.ONE})
	_film.environment = plain_environment(Color.BLACK)


func test_the_albedo_view_is_linear_and_unlit():
	add_wall(4.0, {material_override = _matte(CLAY)})
	var albedo = Picture.center(render(_film, FilmCamera3D.VIEW_ALBEDO))
	check_near(Picture.xyz(albedo), linear(CLAY), CLOSE, "the albedo")


func test_an_unshaded_material_shows_its_albedo_whatever_the_light():
	add_wall(4.0, {material_override = unshaded(CLAY)})
	add(DirectionalLight3D.new(), {light_energy = 3.0})
	check_near(Picture.center(_film.render_now()), CLAY.srgb_to_linear(), CLOSE, "the opaque pixel")


func test_a_texture_is_upright_and_tinted_by_the_albedo_colour():
	var colors = [[Color8(200, 40, 40), Color8(40, 200, 40)], [Color8(40, 40, 200), Color.WHITE]]
	var material = unshaded(CLAY)
	material.albedo_texture = ImageTexture.create_from_image(Picture.blocks(colors))
	add_wall(4.0, {material_override = material})
	for row in 2:
		for column in 2:
			_film.position = Vector3(2 * column - 1, 1 - 2 * row, 5)
			var expected = linear(colors[row][column]) * linear(CLAY)
			check_near(_seen(), expected, CLOSE, "row %d, column %d" % [row, column])


func test_a_replaced_texture_shows_in_the_next_picture():
	var material = unshaded(Color.WHITE)
	add_wall(4.0, {material_override = material})
	for color in [Color.RED, Color.BLUE]:
		material.albedo_texture = ImageTexture.create_from_image(Picture.blocks([[color]]))
		check_near(_seen(), linear(color), CLOSE, "the texture")
	material.albedo_texture = null
	check_near(_seen(), Vector3.ONE, CLOSE, "the bare material")


func test_emission_needs_no_light_and_may_exceed_one():
	var material = _matte(Color.WHITE, {emission = CLAY, emission_energy_multiplier = 4.0})
	add_wall(4.0, {material_override = material})
	check_near(_seen(), Vector3.ZERO, CLOSE, "emission that is not enabled")
	material.emission_enabled = true
	check_near(_seen(), linear(CLAY) * 4.0, CLOSE, "the emission")


func test_ambient_light_is_scaled_by_its_energy_and_the_albedo():
	add_wall(4.0, {material_override = _matte(CLAY)})
	configure(_film.environment, {ambient_light_color = DUSK, ambient_light_energy = 2.0})
	check_near(_seen(), linear(CLAY) * linear(DUSK) * 2.0, CLOSE, "the wall")


func test_sunlight_follows_lamberts_law():
	add_wall(4.0, {material_override = _matte(CLAY)})
	var sun = add(DirectionalLight3D.new(), {light_color = DUSK, light_energy = 2.0})
	for angle in [0.0, 0.6, 1.3, 2.5]:
		sun.rotation.y = angle
		var expected = linear(CLAY) * linear(DUSK) * 2.0 * maxf(cos(angle), 0.0)
		check_near(_seen(), expected, CLOSE, "the wall lit from %s" % angle)


func test_suns_add_up_and_a_hidden_one_is_off():
	add_wall(4.0, {material_override = _matte(Color.WHITE)})
	add(DirectionalLight3D.new(), {light_color = Color.RED})
	add(DirectionalLight3D.new(), {light_color = Color.GREEN})
	add(DirectionalLight3D.new(), {light_color = Color.BLUE, visible = false})
	check_near(_seen(), Vector3(1, 1, 0), CLOSE, "the wall")


func test_a_shadow_leaves_only_ambient_light():
	_film.environment.ambient_light_color = DUSK
	add_wall(4.0, {material_override = _matte(Color.WHITE)})
	var sun = add(
		DirectionalLight3D.new(), {rotation = Vector3(0, PI / 4, 0), shadow_enabled = true}
	)
	var blocker = add_box({position = Vector3(2, 0, 2)})
	var lit = linear(DUSK) + Vector3.ONE * cos(PI / 4)
	check_near(_seen(), linear(DUSK), CLOSE, "the shadow")
	blocker.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	check_near(_seen(), lit, CLOSE, "the wall behind a box that casts no shadow")
	blocker.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_ON
	sun.shadow_enabled = false
	check_near(_seen(), lit, CLOSE, "the wall under a sun without shadows")


func test_a_shadows_only_mesh_darkens_but_is_not_seen():
	add_wall(4.0, {material_override = _matte(Color.WHITE)})
	add(DirectionalLight3D.new(), {shadow_enabled = true})
	var box = add_box({position = Vector3(0, 0, 2), material_override = unshaded(Color.RED)})
	box.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	check_near(_seen(), Vector3.ZERO, CLOSE, "the shadow")


func test_a_surface_under_curved_light_does_not_shadow_itself():
	add_wall(200.0, {material_override = _matte(Color.WHITE)})
	add_field({position = Vector3(0.5, 0, 1), metric_model = FieldSource3D.METRIC_ATTRACT})
	add(DirectionalLight3D.new(), {rotation = Vector3(0, 1.2, 0), shadow_enabled = true})
	_film.film_size = Vector2i(48, 48)
	var image = _film.render_now()
	var is_lit = func(pixel): return absf(image.get_pixelv(pixel).r - cos(1.2)) < CLOSE
	check_share(Picture.pixels(image).map(is_lit), 1.0, "of pixels lit")


func test_the_clear_colour_stands_in_for_a_missing_environment():
	_film.environment = null
	var clear = ProjectSettings.get_setting("rendering/environment/defaults/default_clear_color")
	check_near(_seen(), linear(clear), CLOSE, "the background")
	add_wall(4.0, {material_override = _matte(CLAY)})
	check_near(_seen(), linear(clear) * linear(CLAY), CLOSE, "the wall")


func test_the_cameras_environment_overrides_the_worlds():
	add(WorldEnvironment.new(), {environment = plain_environment(DUSK)})
	_film.environment = plain_environment(CLAY)
	check_near(_seen(), linear(CLAY), CLOSE, "the camera's background")
	_film.environment = null
	check_near(_seen(), linear(DUSK), CLOSE, "the world's background")


func test_a_procedural_sky_has_its_top_above_and_its_ground_below():
	var sky = configure(ProceduralSkyMaterial.new(), {sky_top_color = DUSK})
	sky.ground_bottom_color = CLAY
	_film.environment = sky_of(sky)
	_film.rotation.x = PI / 2.0
	check_near(_seen(), linear(DUSK), 0.01, "the zenith")
	_film.rotation.x = -PI / 2.0
	check_near(_seen(), linear(CLAY), 0.01, "the nadir")


func test_the_sky_is_seen_where_the_bent_ray_heads():
	var panorama = ImageTexture.create_from_image(Picture.blocks([[Color.BLUE], [Color.RED]], 64))
	_film.environment = sky_of(configure(PanoramaSkyMaterial.new(), {panorama = panorama}))
	_film.position = Vector3(0, 1.2, 8)
	_film.rotation.x = 0.1
	check_near(_seen(), linear(Color.BLUE), CLOSE, "the upper sky")
	add_black_hole()
	check_near(_seen(), linear(Color.RED), CLOSE, "the lower sky, over the top of the hole")


func test_a_black_hole_is_black():
	_film.environment = plain_environment(Color.WHITE, Color.WHITE)
	add_black_hole()
	check_equal(Picture.center(_film.render_now()), Color.BLACK, "the pixel")


func test_to_srgb_encodes_and_clamps_for_display():
	var values = [Color.BLACK, CLAY.srgb_to_linear(), Color(9, 9, 9), Color(0.002, 0.002, 0.002)]
	var image = Image.create(values.size(), 1, false, Image.FORMAT_RGBAF)
	for x in values.size():
		image.set_pixel(x, 0, values[x])
	var encoded = FilmCamera3D.to_srgb(image)
	check_equal(encoded.get_format(), Image.FORMAT_RGB8, "the format")
	for x in values.size():
		check_near(
			encoded.get_pixel(x, 0), values[x].clamp().linear_to_srgb(), 0.007, "pixel %d" % x
		)


func _matte(color, properties = {}):
	var plain = {diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT, metallic_specular = 0.0}
	return material_of(color, properties.merged(plain))


func _seen():
	return Picture.xyz(Picture.center(_film.render_now()))
