extends "res://support/scene_case.gd"
## The alpha of stills from a viewport with `transparent_bg`.

const CLAY = Color(0.8, 0.4, 0.2)
const CLEAR = Color(0, 0, 0, 0)

var viewport
var film


func test_every_kind_of_background_is_clear_and_still_gives_light():
	_open()
	add_wall(1.0, {position = Vector3(0, 0, -2)}, viewport)
	var foggy = configure(plain_environment(Color.BLUE, Color.WHITE), {fog_enabled = true})
	for environment in [
		plain_environment(Color.RED, Color.WHITE), sky_of(ProceduralSkyMaterial.new()), foggy
	]:
		film.environment = environment
		viewport.transparent_bg = false
		var opaque = film.render_now()
		check_equal(film.develop(opaque).get_format(), Image.FORMAT_RGB8, "the opaque format")
		check_equal(opaque.get_pixel(0, 0).a, 1.0, "the opaque corner's alpha")
		viewport.transparent_bg = true
		var image = film.render_now()
		check_equal(image.get_pixel(0, 0), CLEAR, "the corner")
		check_equal(Picture.center(image), Picture.center(opaque), "the wall")
		check_equal(film.develop(image).get_pixel(0, 0), CLEAR, "the developed corner")


func test_an_edge_is_premultiplied_in_a_still_and_straight_once_developed():
	_open()
	# It covers a quarter of the ninth column.
	add_wall(8.5, {position = Vector3(-4.0, 0, -2), material_override = unshaded(CLAY)}, viewport)
	configure(film, {size = 9.0, film_size = Vector2i(16, 9)})
	for change in [{samples = 64}, {samples = 1, adaptive_samples = 63}]:
		var image = configure(film, change).render_now()
		var edge = image.get_pixel(8, 4)
		check_near(edge.a, 0.25, 0.04, "the edge's alpha with %s" % change)
		check_near(edge, CLAY.srgb_to_linear() * edge.a, 0.001, "the edge")
		check_near(film.develop(image).get_pixel(8, 4), Color(CLAY, edge.a), 0.01, "its print")


func test_the_edge_of_a_black_shape_gets_adaptive_samples():
	_open()
	var black = unshaded(Color.BLACK)
	add_wall(8.5, {position = Vector3(-4.0, 0, -2), material_override = black}, viewport)
	configure(film, {size = 9.0, film_size = Vector2i(16, 9), adaptive_samples = 63})
	check_near(film.render_now().get_pixel(8, 4).a, 0.25, 0.04, "the edge's alpha")


func test_glass_covers_by_its_alpha_and_added_light_is_not_lost():
	_open()
	var glass = unshaded(Color(CLAY, 0.5))
	glass.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	add_wall(9.0, {position = Vector3(0, 0, -2), material_override = glass}, viewport)
	check_near(_developed(), Color(CLAY, 0.5), 0.01, "one pane")
	var second = add_wall(9.0, {position = Vector3(0, 0, -3), material_override = glass}, viewport)
	check_near(_developed(), Color(CLAY, 0.75), 0.01, "two panes")
	second.hide()
	glass.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	var added = _developed().srgb_to_linear()
	var light = Picture.xyz(CLAY.srgb_to_linear()) * 0.5
	check_near(Picture.xyz(added) * added.a, light, 0.01, "the added light")


func test_a_black_hole_s_shadow_is_opaque_and_the_sky_round_it_is_clear():
	_open()
	add_black_hole({position = Vector3(0, 0, -8), mass = 0.1, r_outer = 4.0}, viewport)
	var image = film.render_now()
	check_equal(Picture.center(image), Color.BLACK, "the shadow")
	check_equal(image.get_pixel(0, 0), CLEAR, "the bent sky")


func test_the_sky_of_a_world_beyond_a_wormhole_is_opaque():
	_open()
	var beyond = add(SubViewport.new(), {own_world_3d = true}, viewport)
	add(WorldEnvironment.new(), {environment = plain_environment(Color.RED)}, beyond)
	var settings = {chart = Wormhole3D.CHART_PORTAL, throat_radius = 1.0}
	var far = add(Wormhole3D.new(), settings, beyond)
	var near = add(Wormhole3D.new(), settings.merged({position = Vector3(0, 0, -8)}), viewport)
	near.other_mouth = near.get_path_to(far)
	far.other_mouth = far.get_path_to(near)
	var image = film.render_now()
	check_near(Picture.center(image), Color.RED, 0.001, "the other sky")
	check_equal(image.get_pixel(0, 0), CLEAR, "the own sky")


func test_a_dome_is_clear_outside_its_circle():
	_open()
	add_wall(90.0, {position = Vector3(0, 0, -1)}, viewport)
	configure(film, {film_projection = FilmCamera3D.FILM_PROJECTION_DOME, dome_fov_deg = 90.0})
	var image = film.develop(film.render_now())
	check_equal([Picture.center(image).a, image.get_pixel(0, 0).a], [1.0, 0.0], "the alphas")


func _open():
	viewport = add_world({transparent_bg = true})
	film = add_film({projection = Camera3D.PROJECTION_ORTHOGONAL, size = 4.0}, viewport)


func _developed():
	return Picture.center(film.develop(film.render_now()))
