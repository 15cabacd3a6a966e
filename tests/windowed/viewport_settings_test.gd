extends "res://support/comparison_case.gd"
## Under any setting of its viewport, the live picture shows where and how Godot's own does.

const RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]
const SIZE = Vector2i(96, 64)
const CLAY = Color(0.8, 0.4, 0.2)
const CANVAS = Color(0.1, 0.5, 0.3)

var environment


func test_2d_settings_leave_the_picture_as_it_is():
	_open()
	add(CanvasModulate.new(), {color = Color.RED}, screen)
	_add_rect(Rect2(0, 0, 20, 20), Color.BLUE, -500).visibility_layer = 3
	var changes = [
		{canvas_cull_mask = 2},
		{canvas_cull_mask = 0},
		{canvas_cull_mask = 1, size_2d_override = Vector2i(40, 50)},
		{size_2d_override_stretch = true},
		{global_canvas_transform = Transform2D(0.4, Vector2(0.5, 2), 0.0, Vector2(9, -3))},
		{snap_2d_transforms_to_pixel = true, snap_2d_vertices_to_pixel = true, use_hdr_2d = true},
		{disable_3d = true},
		{disable_3d = false},
	]
	for change in changes:
		configure(screen, change)
		await _check_like_godot(str(change))


func test_a_stretched_window_keeps_the_picture_s_shape():
	var window = get_window()
	var size = window.size
	window.size = SIZE
	_open(window, self)
	var stretch = {content_scale_size = Vector2i(40, 48)}
	var changes = [
		stretch.merged({content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS}),
		{content_scale_aspect = Window.CONTENT_SCALE_ASPECT_IGNORE},
		{content_scale_aspect = Window.CONTENT_SCALE_ASPECT_EXPAND, content_scale_factor = 1.5},
		{content_scale_mode = Window.CONTENT_SCALE_MODE_VIEWPORT, content_scale_factor = 0.5},
	]
	var before = {size = size}
	for change in changes:
		change.keys().map(func(key): before.get_or_add(key, window[key]))
		configure(window, change)
		await _check_like_godot(str(change))
		check_equal(
			film.render_now().get_size(), (await godot_image()).get_size(), "a still's size"
		)
	configure(window, before)


func test_an_embedded_window_of_a_stretched_game_is_as_sharp_as_godot_s():
	var game = add_viewport(SIZE * 2)
	configure(game, {size_2d_override = SIZE, size_2d_override_stretch = true})
	game.gui_embed_subwindows = true
	_open(add(Window.new(), {size = SIZE / 2, position = Vector2i(9, 9), borderless = true}, game))
	await _check_like_godot("an embedded window")


func test_a_transparent_viewport_is_clear_where_godot_s_is():
	_open()
	screen.transparent_bg = true
	_add_glass()
	var changes = [
		{},
		{fog_enabled = true},
		{fog_enabled = false, background_mode = Environment.BG_SKY, sky = Sky.new()},
		{tonemap_exposure = 1.5},
	]
	for change in changes:
		configure(environment, change)
		await _check_like_godot(str(change))


func test_a_transparent_viewport_has_no_ambient_light_from_the_clear_colour():
	open_viewport(SIZE, {})
	screen.transparent_bg = true
	add_box({position = Vector3(0, 0, -1)}, screen)
	await _check_like_godot("with no environment")
	film.environment = Environment.new()
	await _check_like_godot("with a new one")


func test_the_picture_lies_between_a_canvas_background_and_the_layers_above_it():
	_open_canvas()
	_add_glass()
	_add_rect(Rect2(30, 20, 10, 30), Color.BLUE, 4)
	var changes = [{}, {tonemap_mode = Environment.TONE_MAPPER_FILMIC}]
	changes += [{background_canvas_max_layer = 4}, {background_canvas_max_layer = -9}]
	for change in changes:
		configure(environment, change)
		await _check_like_godot(str(change))


func test_a_kept_background_holds_the_trail_of_what_moves():
	_open()
	await godot_image()
	environment.background_mode = Environment.BG_KEEP
	film.live = true
	for x in [2.0, -2.0]:
		film.position.x = x
		await live_frames(film, 2)
	var image = await godot_image()
	# Compatibility draws straight into the viewport, which is cleared.
	if RenderingServer.get_current_rendering_method() != "gl_compatibility":
		check_near(image.get_pixel(24, 27), CLAY, 0.03, "the ball's old place")
	check_near(image.get_pixel(58, 27), CLAY, 0.03, "its new place")


func test_false_colour_over_a_canvas_background_is_not_tone_mapped():
	_open_canvas()
	configure(environment, {background_canvas_max_layer = 3, tonemap_exposure = 0.2})
	film.view = FilmCamera3D.VIEW_ALBEDO
	check_near(Picture.center(await live_image()), CLAY, 0.03, "the albedo")


func test_a_lens_leaves_the_background_where_it_has_moved_an_object_away():
	_open_canvas()
	var hole = {position = Vector3(0, 0, -2), mass = 0.03, r_outer = 1.6}
	add_black_hole(hole, screen)
	film.view = FilmCamera3D.VIEW_POSITION
	var endings = film.render_now()
	film.view = FilmCamera3D.VIEW_BEAUTY
	for background in [CANVAS, Color(0, 0, 0, 0)]:
		if background != CANVAS:
			screen.transparent_bg = true
			screen.find_children("", "ColorRect", true, false)[0].hide()
			environment.background_mode = Environment.BG_CLEAR_COLOR
		var colors = [CLAY, background, Color.BLACK]
		for is_hybrid in [false, true]:
			film.hybrid = is_hybrid
			var image = await live_image()
			var is_right = func(pixel):
				return _distance(image.get_pixelv(pixel), colors[endings.get_pixelv(pixel).a]) < 0.1
			save_comparison(endings, image, "hybrid %s" % is_hybrid)
			var subject = "of the pixels right over %s, hybrid %s" % [background, is_hybrid]
			check_share(Picture.pixels(image).map(is_right), 0.98, subject)
	# A still has no canvas, and says so.
	check_logged_once(["Canvas"])


func test_a_viewport_that_is_drawn_once_shows_the_film():
	_open()
	screen.render_target_update_mode = SubViewport.UPDATE_ONCE
	add_black_hole({position = Vector3(0, 0, -2), r_outer = 1.5}, screen)
	film.live = true
	check_near(Picture.center(await godot_image()), Color.BLACK, 0.01, "the shadow")


func _open(viewport = add_viewport(SIZE), parent = viewport):
	screen = viewport
	film = add_film({current = true, film_size = Vector2i.ZERO}, parent)
	environment = plain_environment(Color(0.3, 0.4, 0.6))
	add(WorldEnvironment.new(), {environment = environment}, parent)
	var ball = configure(SphereMesh.new(), {radius = 1.5, height = 3.0, material = unshaded(CLAY)})
	add_mesh(ball, {position = Vector3(-0.8, 0.6, -5)}, parent)


func _open_canvas():
	_open()
	configure(environment, {background_mode = Environment.BG_CANVAS})
	environment.background_canvas_max_layer = -1
	_add_rect(Rect2(Vector2.ZERO, SIZE), CANVAS, -1)


## Compatibility blends in sRGB and Mobile has two bits of alpha, where the film follows Forward+.
func _add_glass():
	if RenderingServer.get_current_rendering_method() == "forward_plus":
		var glass = unshaded(Color(0.9, 0.9, 0.2, 0.4))
		glass.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		add_wall(2.0, {position = Vector3(0.8, -0.5, -3), material_override = glass}, screen)


func _add_rect(rect, color, layer):
	var canvas = add(CanvasLayer.new(), {layer = layer}, screen)
	return add(ColorRect.new(), {color = color, position = rect.position, size = rect.size}, canvas)


func _check_like_godot(subject):
	var expected = await godot_image()
	var actual = await live_image()
	save_comparison(expected, actual, subject)
	var is_alike = func(pixel):
		return _distance(expected.get_pixelv(pixel), actual.get_pixelv(pixel)) < 0.03
	check_share(Picture.pixels(expected).map(is_alike), 0.99, "of pixels alike with " + subject)
