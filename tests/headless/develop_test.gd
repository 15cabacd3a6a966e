extends "res://support/scene_case.gd"
## Which Environment `develop` reads, and its bad input. The windowed test compares it with Godot.


func test_the_camera_s_environment_wins_over_the_world_s_and_that_over_the_fallback():
	var film = add_film()
	check_equal(_code(film, 0.1), 89, "0.1 with no environment")
	get_world_3d().fallback_environment = _graded({tonemap_exposure = 2.0})
	check_equal(_code(film, 0.1), 124, "0.2 by the fallback")
	add(WorldEnvironment.new(), {environment = _graded({tonemap_exposure = 4.0})})
	check_equal(_code(film, 0.1), 170, "0.4 by the world's")
	film.environment = _graded({tonemap_exposure = 8.0})
	check_equal(_code(film, 0.1), 231, "0.8 by the camera's")


func test_a_camera_outside_the_tree_develops_with_its_own_environment():
	var film = FilmCamera3D.new()
	check_equal(_code(film, 0.1), 89, "0.1 with no environment")
	film.environment = _graded({tonemap_mode = Environment.TONE_MAPPER_REINHARDT})
	film.environment.tonemap_white = 1000.0
	check_equal(_code(film, 1.0), 188, "1 / (1 + 1)")
	film.free()


func test_an_edited_gradient_is_read_again():
	var gradient = configure(Gradient.new(), {colors = [Color.WHITE, Color.BLACK]})
	var film = _corrected_by(configure(GradientTexture1D.new(), {gradient = gradient}))
	check_equal(_code(film, 0.0), 255, "black, inverted")
	gradient.set_color(0, Color8(40, 40, 40))
	await frames(1)
	check_equal(_code(film, 0.0), 40, "black, lifted")


func test_a_table_that_cannot_be_read_is_left_out_with_one_warning():
	var film = _corrected_by(PlaceholderTexture3D.new())
	film.environment.glow_enabled = true
	film.environment.glow_map = ImageTexture.new()
	for _again in 2:
		check_equal(_code(film, 0.1), 89, "0.1")
	check_logged_once(["colour correction", "PlaceholderTexture3D"])
	check_logged_once(["glow map", "ImageTexture"])


func test_settings_that_are_not_numbers_count_as_their_defaults():
	var wild = {tonemap_exposure = NAN, adjustment_enabled = true, adjustment_contrast = NAN}
	check_equal(_code(add_film({environment = _graded(wild)}), 0.1), 89, "0.1")


func test_only_the_film_s_own_kind_of_image_is_taken():
	var film = add_film()
	var shown = film.develop(film.render_now())
	check_equal([shown.get_format(), shown.get_size()], [Image.FORMAT_RGB8, film.film_size], "it")
	for image in [null, Image.new(), shown, Image.create(4, 4, true, Image.FORMAT_RGBAF)]:
		check(film.develop(image) == null, "no picture from %s" % image)
		check_logged_once(["FilmCamera3D.develop", "FORMAT_RGBAF"])


func _graded(settings):
	return configure(Environment.new(), settings)


func _corrected_by(texture):
	var settings = {adjustment_enabled = true, adjustment_color_correction = texture}
	return add_film({environment = _graded(settings)})


func _code(film, light):
	var image = Image.create(1, 1, false, Image.FORMAT_RGBAF)
	image.fill(Color(light, light, light))
	return Picture.center(film.develop(image)).g8
