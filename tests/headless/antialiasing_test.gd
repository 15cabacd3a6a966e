extends "res://support/scene_case.gd"
## Adaptive samples, and the mip levels that keep textures from sparkling round an Einstein ring.
##
## The reference is a picture with many samples of a texture that is never filtered.

const SIZE = Vector2i(64, 48)
const PIXELS = SIZE.x * SIZE.y
const RING_FILM = {film_size = Vector2i(64, 64), fov = 40.0, position = Vector3(0, 0, 10)}
## The pixels between these radii lie from just outside the shadow to beyond the ring.
const RING_BAND = Vector2(11.0, 26.0)


func test_adaptive_samples_smooth_edges_for_a_share_of_the_rays():
	var film = _add_shapes()
	var plain = film.render_now()
	film.adaptive_samples = 15
	var adaptive = film.render_now()
	var rays = film.get_stats().rays
	var truth = configure(film, {adaptive_samples = 0, samples = 128}).render_now()
	var errors = [Picture.distance(plain, truth), Picture.distance(adaptive, truth)]
	check(errors[1] < 0.35 * errors[0], "a third of the error, not %s" % [errors])
	check(rays > PIXELS and rays < 8 * PIXELS, "under half of 16 rays a pixel, not %d" % rays)


func test_a_flat_picture_takes_no_extra_rays():
	var film = add_film(
		{film_size = SIZE, adaptive_samples = 64, environment = plain_environment(Color.GRAY)}
	)
	film.render_now()
	check_equal(film.get_stats().rays, PIXELS, "the rays")


func test_an_edge_that_lies_between_two_tiles_is_smoothed():
	# One metre is one pixel. The wall covers the first 31.75 columns.
	var lens = {projection = Camera3D.PROJECTION_ORTHOGONAL, size = float(SIZE.y)}
	add_wall(100.0, {position = Vector3(-50.25, 0, -5), material_override = unshaded(Color.WHITE)})
	var settings = {
		film_size = SIZE, adaptive_samples = 63, environment = plain_environment(Color.BLACK)
	}
	var image = add_film(lens.merged(settings)).render_now()
	for y in [0, 15, 16, 47]:
		check_near(image.get_pixel(31, y).r, 0.75, 0.06, "the share covered in row %d" % y)


func test_adaptive_pictures_are_the_same_on_any_number_of_threads_and_every_time():
	var film = _add_shapes()
	add_black_hole({mass = 0.2, r_outer = 3.0})
	configure(film, {adaptive_samples = 7, samples = 2, thread_count = 1})
	var expected = film.render_now().get_data()
	for count in [1, 2, 5]:
		film.thread_count = count
		check(film.render_now().get_data() == expected, "the same bytes on %d threads" % count)


func test_views_of_data_are_not_averaged():
	var film = _add_shapes()
	for view in [FilmCamera3D.VIEW_POSITION, FilmCamera3D.VIEW_INSTANCE]:
		film.adaptive_samples = 0
		var expected = render(film, view).get_data()
		film.adaptive_samples = 8
		check(film.render_now().get_data() == expected, "view %d to be unchanged" % view)


func test_live_frames_take_adaptive_samples_too():
	var film = configure(_add_shapes(), {adaptive_samples = 4, live = true})
	await live_frames(film)
	check(film.get_stats().rays > PIXELS, "extra rays")


func test_stars_do_not_sparkle_round_a_ring():
	var stars = Image.create_empty(1024, 512, false, Image.FORMAT_RGB8)
	for _star in 20_000:
		stars.set_pixel(random.randi() % 1024, random.randi() % 512, Color.WHITE)
	var sky = configure(PanoramaSkyMaterial.new(), {panorama = _mipmapped(stars)})
	_check_ring_has_no_aliasing(
		add_film(RING_FILM.merged({environment = sky_of(sky)})), sky, {filter = false}
	)


func test_a_fine_checker_does_not_sparkle_round_a_ring():
	var material = _add_checkered_room(_mipmapped(_checker()))
	var unfiltered = {texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST}
	_check_ring_has_no_aliasing(add_film(RING_FILM), material, unfiltered)


func test_a_texture_with_no_mipmaps_is_filtered_where_a_lens_squeezes_it():
	# Its squares are two pixels wide in the unbent picture.
	_add_checkered_room(ImageTexture.create_from_image(_checker())).uv1_scale = Vector3(60, 40, 1)
	add_black_hole({r_outer = 9.0, mass = 0.2})
	var film = add_film(RING_FILM)
	var image = film.render_now()
	var spread = Picture.distance(image, _grey(image), _band(image, Vector2(9.5, 12.0)))
	# Point samples of this checker lie about 0.8 from its mean.
	check(spread < 0.4, "near grey beside the shadow, not %.2f from it" % spread)


func test_the_ring_itself_is_not_blurred_away():
	var halves = _mipmapped(Picture.blocks([[Color.WHITE], [Color.BLACK]], 256))
	var sky = configure(PanoramaSkyMaterial.new(), {panorama = halves})
	add_black_hole({r_outer = 9.0, mass = 0.2})
	var film = add_film(RING_FILM.merged({environment = sky_of(sky)}))
	var image = film.render_now()
	sky.filter = false
	film.samples = 64
	var error = Picture.distance(image, film.render_now(), _band(image, RING_BAND))
	check(error < 0.2, "the two halves to stay apart, not an error of %.2f" % error)


## `unfiltered` holds the properties that turn filtering off in `material`.
func _check_ring_has_no_aliasing(film, material, unfiltered):
	add_black_hole({r_outer = 9.0, mass = 0.2})
	var image = film.render_now()
	var band = _band(image, RING_BAND)
	film.position.x += 0.01
	var flicker = Picture.distance(image, film.render_now(), band)
	film.position.x = 0.0

	# What point samples would give: the texture as it is at each ray's end.
	configure(material, unfiltered)
	var truth = configure(film, {samples = 256}).render_now()
	var mean = Picture.distance(truth, _grey(truth, 0.0), band) / sqrt(3.0)
	var point_error = sqrt(3.0 * mean * (1.0 - mean))
	var error = Picture.distance(image, truth, band)
	check(mean > 0.02, "a lit ring, not a mean of %.3f" % mean)
	check(error < 0.3 * point_error, "far less error than %.3f, not %.3f" % [point_error, error])
	check(
		flicker < 0.05 * point_error,
		"far less flicker than %.3f, not %.3f" % [point_error, flicker]
	)


func _add_shapes():
	for node in add_clutter():
		node.material_override = unshaded(Color.WHITE)
	return add_film(
		{
			film_size = SIZE,
			position = Vector3(0, 0.5, 8),
			environment = plain_environment(Color.BLACK)
		}
	)


func _add_checkered_room(texture):
	var material = configure(
		unshaded(Color.WHITE), {albedo_texture = texture, uv1_scale = Vector3(300, 200, 1)}
	)
	add_mesh(
		configure(
			BoxMesh.new(), {size = Vector3.ONE * 30.0, flip_faces = true, material = material}
		)
	)
	return material


func _checker():
	var image = Picture.blocks([[Color.WHITE, Color.BLACK], [Color.BLACK, Color.WHITE]], 8)
	# Mip levels are means of what is stored, so only linear texels give the true mean.
	image.convert(Image.FORMAT_RGBF)
	return image


func _mipmapped(image):
	image.convert(Image.FORMAT_RGBF)
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


func _grey(like, level = 0.5):
	var image = like.duplicate()
	image.fill(Color(level, level, level))
	return image


func _band(image, radii):
	var middle = Vector2(image.get_size()) / 2.0 - Vector2(0.5, 0.5)
	var is_within = func(pixel):
		return middle.distance_to(pixel) > radii.x and middle.distance_to(pixel) < radii.y
	return Picture.pixels(image).filter(is_within)
