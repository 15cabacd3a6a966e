extends "res://support/scene_case.gd"
## The equirectangular and dome projections, against their closed forms.

const PANORAMA = {
	film_projection = FilmCamera3D.FILM_PROJECTION_EQUIRECTANGULAR, film_size = Vector2i(96, 48)
}
const DOME = {film_projection = FilmCamera3D.FILM_PROJECTION_DOME, film_size = Vector2i(64, 64)}
## Radians. Rays between a tile's samples are interpolated, to the film's tolerance.
const CLOSE = 0.002


func test_a_panorama_s_pixels_are_longitude_and_latitude():
	var film = add_film(PANORAMA.merged({basis = random_rotation()}))
	for size in [Vector2i(96, 48), Vector2i(37, 41), Vector2i(4, 2)]:
		film.film_size = size
		_check_directions(film)


func test_a_dome_s_radius_is_the_angle_from_its_axis():
	var film = add_film(DOME.merged({basis = random_rotation()}))
	for angle in [180.0, 40.0, 270.0, 360.0]:
		film.dome_fov_deg = angle
		_check_directions(film)


func test_a_dome_is_the_largest_circle_that_fits_with_black_around_it():
	var film = add_film(DOME.merged({environment = plain_environment(Color.WHITE)}))
	for size in [Vector2i(80, 40), Vector2i(30, 70)]:
		film.film_size = size
		_check_directions(film)
		var image = render(film, FilmCamera3D.VIEW_BEAUTY)
		var is_right = func(pixel):
			var expected = Vector3.ZERO if _direction(film, pixel) == null else Vector3.ONE
			return Picture.xyz(image.get_pixelv(pixel)).is_equal_approx(expected)
		check_share(Picture.pixels(image).map(is_right), 1.0, "of pixels lit only inside")
		check(film.pick(Vector2(1, 1)).get("node") == null, "nothing picked in a corner")
		messages.claim(["no ray"])


func test_a_panorama_of_a_panorama_sky_is_that_sky():
	var rows = [
		[Color.RED, Color.GREEN, Color.BLUE, Color.WHITE],
		[Color.CYAN, Color.MAGENTA, Color.YELLOW, Color.BLACK],
	]
	var panorama = ImageTexture.create_from_image(Picture.blocks(rows, 64))
	var sky = sky_of(configure(PanoramaSkyMaterial.new(), {panorama = panorama}))
	# The middle of Godot's panoramas lies along +Z.
	var image = (
		add_film(PANORAMA.merged({environment = sky, rotation = Vector3(0, PI, 0)})).render_now()
	)
	for y in 2:
		for x in 4:
			check_near(image.get_pixel(24 * x + 12, 24 * y + 12), rows[y][x], 0.01, "a block")


func test_the_camera_s_own_lens_plays_no_part():
	add_clutter()
	for settings in [PANORAMA, DOME]:
		var film = add_film(settings)
		var expected = render(film, FilmCamera3D.VIEW_POSITION).get_data()
		configure(film, {fov = 20.0, projection = Camera3D.PROJECTION_ORTHOGONAL, size = 9.0})
		check(film.render_now().get_data() == expected, "the same picture")


func test_bent_rays_end_where_trace_ray_and_pick_say_all_round():
	add_clutter()
	add_black_hole({position = Vector3(0.5, 0, 2), mass = 0.1, r_outer = 1.8})
	add_field({position = Vector3(-1, 1, -1), r_outer = 3.0, amp = 0.15})
	var snapshot = capture()
	for settings in [PANORAMA, DOME.merged({dome_fov_deg = 300.0})]:
		var film = add_film(settings.merged({near = 0.001}))
		var image = render(film, FilmCamera3D.VIEW_POSITION)
		var traced = []
		var picked = []
		for pixel in Picture.pixels(image).filter(func(_pixel): return random.randf() < 0.15):
			var direction = _direction(film, pixel)
			if direction != null:
				var texel = image.get_pixelv(pixel)
				traced.append(_ends_as(texel, snapshot.trace_ray(Vector3.ZERO, direction)))
				picked.append(_ends_as(texel, film.pick(Vector2(pixel) + Vector2(0.5, 0.5))))
		check_share(traced, 0.99, "of pixels that agree with trace_ray")
		check_share(picked, 0.99, "of pixels that agree with pick")


func test_inside_a_room_every_ray_hits_its_wall_even_at_the_poles_and_the_seam():
	var room = configure(BoxMesh.new(), {size = Vector3.ONE * 4.0, flip_faces = true})
	add_mesh(room)
	for settings in [PANORAMA, DOME.merged({dome_fov_deg = 360.0})]:
		var film = add_film(settings.merged({basis = random_rotation()}))
		var image = render(film, FilmCamera3D.VIEW_POSITION)
		var outcomes = []
		for pixel in Picture.pixels(image):
			var direction = _direction(film, pixel)
			if direction != null:
				var wall = direction * 2.0 / absf(direction[direction.abs().max_axis_index()])
				outcomes.append(Picture.xyz(image.get_pixelv(pixel)).distance_to(wall) < 0.02)
		check_share(outcomes, 1.0, "of rays on the wall")


func _check_directions(film):
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var is_right = func(pixel):
		var expected = _direction(film, pixel)
		var texel = image.get_pixelv(pixel)
		if expected == null:
			return texel.a == SceneSnapshot.STATUS_EXHAUSTED
		var is_near = Picture.xyz(texel).distance_to(expected) < CLOSE
		return texel.a == SceneSnapshot.STATUS_ESCAPED and is_near
	var subject = "of directions at %s and %s°" % [film.film_size, film.dome_fov_deg]
	check_share(Picture.pixels(image).map(is_right), 1.0, subject)


## Null outside a dome.
func _direction(film, pixel):
	var size = Vector2(film.film_size)
	var offset = Vector2(pixel) + Vector2(0.5, 0.5) - size / 2.0
	if film.film_projection == FilmCamera3D.FILM_PROJECTION_EQUIRECTANGULAR:
		var raised = Vector3.FORWARD.rotated(Vector3.RIGHT, -PI * offset.y / size.y)
		return film.basis * raised.rotated(Vector3.UP, -TAU * offset.x / size.x)
	var radius = 2.0 * offset.length() / minf(size.x, size.y)
	if radius > 1.0:
		return null
	var angle = radius * deg_to_rad(film.dome_fov_deg) / 2.0
	var outward = Vector3(offset.x, -offset.y, 0).normalized()
	return film.basis * (Vector3.FORWARD * cos(angle) + outward * sin(angle))


func _ends_as(texel, ray):
	var end = ray.direction if ray.status == SceneSnapshot.STATUS_ESCAPED else ray.position
	return Picture.same_ray_result(texel, Color(end.x, end.y, end.z, ray.status), 0.02)
