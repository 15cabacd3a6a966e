extends "res://support/window_case.gd"
## The live picture appears in the viewport of a current film, and nowhere else.
##
## A black hole tells the two renderers apart: the film shows its shadow in the middle of the
## picture, where the rasteriser shows the sky.

const RENDERERS = ["gl_compatibility", "forward_plus", "mobile"]
const SKY = Color(0.3, 0.5, 0.7)
const CLAY = Color(0.8, 0.4, 0.2)
const CLOSE = 0.03


func test_the_window_shows_the_live_picture_upright_and_in_its_colours():
	var film = _add_scene(self)
	await live_frames(film)
	_check_film_is_shown(await screenshot(get_viewport()))


func test_a_small_film_is_stretched_over_its_own_viewport_only():
	var screen = add_viewport(Vector2i(200, 150))
	var film = _add_scene(screen)
	film.film_size = Vector2i(40, 30)
	await live_frames(film)
	_check_film_is_shown(await screenshot(screen))
	var clear = ProjectSettings.get_setting("rendering/environment/defaults/default_clear_color")
	check_near(await middle_pixel(get_viewport()), clear, CLOSE, "the window")


func test_the_picture_is_shown_only_while_the_film_is_current():
	var film = _add_scene(self)
	var plain = add(Camera3D.new(), {environment = film.environment})
	await live_frames(film)
	plain.make_current()
	check_near(await middle_pixel(get_viewport()), SKY, CLOSE, "the plain camera's view")
	film.make_current()
	await live_frames(film)
	check_near(await middle_pixel(get_viewport()), Color.BLACK, CLOSE, "the film's view")
	film.free()
	check_near(await middle_pixel(get_viewport()), SKY, CLOSE, "the view once the film is freed")


func test_a_film_that_stops_being_live_hands_back_to_the_rasteriser():
	var film = _add_scene(self)
	await live_frames(film)
	film.live = false
	var image = await screenshot(get_viewport())
	check_near(Picture.center(image), SKY, CLOSE, "the middle")
	check_near(_at(image, 0.05, 0.05), CLAY, CLOSE, "the wall")


func test_the_picture_follows_the_scene():
	var film = _add_scene(self)
	await live_frames(film)
	get_node("Hole").hide()
	get_node("Wall").material_override.albedo_color = Color.GREEN
	await live_frames(film)
	var image = await screenshot(get_viewport())
	check_near(Picture.center(image), SKY, CLOSE, "the middle")
	check_near(_at(image, 0.05, 0.05), Color.GREEN, CLOSE, "the wall")


func test_the_picture_fills_a_resized_viewport():
	var screen = add_viewport(Vector2i(80, 60))
	var film = _add_scene(screen)
	await live_frames(film)
	screen.size = Vector2i(160, 120)
	await live_frames(film)
	check_equal(film.get_texture().get_size(), Vector2(160, 120), "the texture's size")
	_check_film_is_shown(await screenshot(screen))


func test_controls_are_drawn_over_the_picture():
	add(ColorRect.new(), {color = Color.MAGENTA, size = Vector2(10, 10)})
	await live_frames(_add_scene(self))
	var image = await screenshot(get_viewport())
	check_near(image.get_pixel(4, 4), Color.MAGENTA, CLOSE, "the control")
	check_near(Picture.center(image), Color.BLACK, CLOSE, "the shadow")


## The hole fills the middle; a wall, whose light passes no field, fills the top left corner.
func _add_scene(parent):
	add_black_hole({name = "Hole", position = Vector3(0, 0, -8), r_outer = 3.0}, parent)
	var wall = add_wall(4.0, {name = "Wall", position = Vector3(-4, 3.5, -4)}, parent)
	wall.material_override = unshaded(CLAY)
	var settings = {live = true, current = true, film_size = Vector2i.ZERO}
	return add_film(settings.merged({environment = plain_environment(SKY)}), parent)


func _check_film_is_shown(image):
	check_near(Picture.center(image), Color.BLACK, CLOSE, "the shadow")
	check_near(_at(image, 0.05, 0.05), CLAY, CLOSE, "the top left")
	for corner in [Vector2(0.95, 0.05), Vector2(0.05, 0.95), Vector2(0.95, 0.95)]:
		check_near(_at(image, corner.x, corner.y), SKY, CLOSE, "the corner at %s" % corner)


func _at(image, across, down):
	return image.get_pixel(int(across * image.get_width()), int(down * image.get_height()))
