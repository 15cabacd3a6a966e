extends "res://support/window_case.gd"
## With no fields, the film draws what Godot's rasteriser draws.

const SIZE = Vector2i(192, 128)
const AGREEMENT = 0.995


func test_the_perspective_outline_agrees_when_the_height_is_kept():
	await _check_outline({fov = 45.0, keep_aspect = Camera3D.KEEP_HEIGHT})


func test_the_perspective_outline_agrees_when_the_width_is_kept():
	await _check_outline({fov = 70.0, keep_aspect = Camera3D.KEEP_WIDTH})


func test_the_orthogonal_outline_agrees_when_the_height_is_kept():
	var projection = Camera3D.PROJECTION_ORTHOGONAL
	await _check_outline({projection = projection, size = 9.0, keep_aspect = Camera3D.KEEP_HEIGHT})


func test_the_orthogonal_outline_agrees_when_the_width_is_kept():
	var projection = Camera3D.PROJECTION_ORTHOGONAL
	await _check_outline({projection = projection, size = 13.0, keep_aspect = Camera3D.KEEP_WIDTH})


func test_the_outline_agrees_for_an_offset_frustum():
	var lens = {projection = Camera3D.PROJECTION_FRUSTUM, near = 1.0, size = 0.8}
	await _check_outline(
		lens.merged({frustum_offset = Vector2(0.1, -0.05), h_offset = -0.7, v_offset = 0.4})
	)


func test_mirrored_one_sided_walls_are_culled_alike():
	var screen = add_viewport(SIZE)
	var stretches = [Vector3.ONE, Vector3(-1, 1, 1), Vector3(1, 1, -1), Vector3(-1, 1, -1)]
	var modes = [BaseMaterial3D.CULL_BACK, BaseMaterial3D.CULL_FRONT, BaseMaterial3D.CULL_DISABLED]
	for column in stretches.size():
		for row in modes.size():
			var place = Vector3(2.5 * column - 3.75, 2.5 * row - 2.5, 0)
			var wall = add_wall(2.0, {material_override = unshaded(Color.WHITE)}, screen)
			wall.transform = Transform3D(Basis.from_scale(stretches[column]), place)
			wall.material_override.cull_mode = modes[row]
	await _compare_outlines(screen, {fov = 45.0})


func test_a_panorama_faces_the_same_way():
	var screen = add_viewport(Vector2i(16, 16))
	var rows = [
		[Color.RED, Color.GREEN, Color.BLUE, Color.WHITE],
		[Color.CYAN, Color.MAGENTA, Color.YELLOW, Color.BLACK],
	]
	var panorama = ImageTexture.create_from_image(Picture.blocks(rows))
	var sky = sky_of(configure(PanoramaSkyMaterial.new(), {panorama = panorama}))
	var camera = add(Camera3D.new(), {environment = sky, current = true}, screen)
	var film = add_film({environment = sky}, camera)
	for pitch in [0.6, -0.6]:
		for quarter in 4:
			camera.rotation = Vector3(pitch, (quarter + 0.5) * PI / 2.0, 0)
			var drawn = Picture.center(await screenshot(screen))
			var traced = Picture.center(film.render_now()).linear_to_srgb()
			check_near(traced, drawn, 0.05, "the sky toward %s" % camera.rotation)


func test_a_procedural_sky_has_the_same_colours():
	var screen = add_viewport(Vector2i(17, 17))
	var colors = {
		sky_top_color = Color.BLUE,
		sky_horizon_color = Color.WHITE,
		ground_horizon_color = Color.YELLOW,
		ground_bottom_color = Color.RED,
	}
	var sky = sky_of(configure(ProceduralSkyMaterial.new(), colors.merged({sky_curve = 0.3})))
	sky.sky_rotation = Vector3(0.3, 0.0, 0.2)
	var camera = add(Camera3D.new(), {environment = sky, current = true, fov = 5.0}, screen)
	var film = add_film({environment = sky, fov = 5.0}, camera)
	for pitch in [-1.0, -0.1, 0.1, 0.45, 0.7, 1.3]:
		camera.rotation = Vector3(pitch, 0.4, 0)
		var drawn = Picture.center(await screenshot(screen))
		var traced = Picture.center(film.render_now())
		# Compatibility blends the gradient in sRGB. With pure colours, its shares read the same.
		if RenderingServer.get_current_rendering_method() != "gl_compatibility":
			traced = traced.linear_to_srgb()
		check_near(traced, drawn, 0.05, "the sky toward %s" % camera.rotation)


func test_an_edit_to_a_texture_shows_in_the_next_picture():
	var texture = ImageTexture.create_from_image(Picture.blocks([[Color.RED]]))
	var material = configure(unshaded(Color.WHITE), {albedo_texture = texture})
	add_wall(4.0, {material_override = material})
	var film = add_film({position = Vector3(0, 0, 3)})
	check_near(Picture.center(film.render_now()), Color.RED, 0.001, "the first image")
	texture.update(Picture.blocks([[Color.GREEN]]))
	check_near(Picture.center(film.render_now()), Color.GREEN, 0.001, "the updated image")
	texture.set_image(Picture.blocks([[Color.BLUE]], 8))
	check_near(Picture.center(film.render_now()), Color.BLUE, 0.001, "the replaced image")


func _check_outline(lens):
	var screen = add_viewport(SIZE)
	for node in add_clutter(screen):
		node.material_override = unshaded(Color.WHITE)
	await _compare_outlines(screen, lens)


func _compare_outlines(screen, lens):
	var camera = add(
		Camera3D.new(), lens.merged({environment = plain_environment(Color.BLACK)}), screen
	)
	camera.look_at_from_position(Vector3(2, 2, 11), Vector3.ZERO)
	camera.make_current()
	var drawn = await screenshot(screen)
	var film = add_film(lens.merged({film_size = SIZE}), camera)
	var traced = render(film, FilmCamera3D.VIEW_POSITION)
	var covered = []
	var agreeing = []
	for pixel in Picture.pixels(drawn):
		covered.append(drawn.get_pixelv(pixel).r > 0.5)
		var hit = int(traced.get_pixelv(pixel).a) == SceneSnapshot.STATUS_HIT
		agreeing.append(hit == covered.back())
	check_share(covered, 0.15, "of pixels covered")
	check_share(covered.map(func(is_covered): return not is_covered), 0.15, "of pixels clear")
	check_share(agreeing, AGREEMENT, "of pixels in agreement")
