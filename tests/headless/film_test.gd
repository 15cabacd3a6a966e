extends "res://support/optics_case.gd"
## The film's transport against closed forms and the reference tracer.


func test_the_film_agrees_with_trace_ray_round_a_black_hole():
	add_clutter()
	add_black_hole()
	_check_against_trace_ray(add_film({position = Vector3(0.3, 0.5, 8), fov = 55.0}))


func test_the_film_agrees_with_trace_ray_as_overlapping_fields_move():
	add_clutter()
	var fields = []
	for index in 5:
		var field = add_field({metric_model = index % 3, shape_type = index % 2, r_outer = 3.0})
		configure(field, {curve_type = index % 4, mode_flags = index % 4, r_inner = 0.5})
		fields.append(configure(field, {mass = 0.1, amp = 0.2, curve_a = 0.8}))
	var film = add_film({position = Vector3(0, 0.5, 8), size = 7.0})
	for projection in [Camera3D.PROJECTION_PERSPECTIVE, Camera3D.PROJECTION_ORTHOGONAL]:
		film.projection = projection
		for field in fields:
			var stretch = Basis.from_scale(Vector3.ONE + random_vector(0.3))
			field.transform = Transform3D(random_rotation() * stretch, random_vector(2.0))
		_check_against_trace_ray(film)


func test_the_shadow_is_a_disc_of_impact_parameter_three_root_three_masses():
	add_black_hole({r_outer = 5.0})
	var film = _add_orthogonal_film(3.0, {film_size = Vector2i(96, 96)})
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	# A ray keeps its direction on entering the field, where the index is already above 1.
	var edge = Optics.critical_impact(0.25) / Optics.black_hole_index(5.0, 0.25)
	var correct = []
	for pixel in Picture.pixels(image):
		var origin = Picture.ray(film, pixel).origin
		var miss = Vector2(origin.x, origin.y).length()
		var expected = (
			SceneSnapshot.STATUS_ABSORBED if miss < edge else SceneSnapshot.STATUS_ESCAPED
		)
		if absf(miss - edge) > 0.005 * edge:
			correct.append(int(image.get_pixelv(pixel).a) == expected)
	check_share(correct, 1.0, "of pixels on the right side of the edge")


func test_the_film_bends_light_as_bouguers_integral_says():
	add_black_hole({r_outer = 5.0})
	var film = _add_orthogonal_film(1.0, {film_size = Vector2i.ONE, tolerance = 0.0005})
	var index = Optics.black_hole_index.bind(0.25)
	for miss in [1.5, 2.0, 4.5]:
		film.position.x = miss
		var angle = Optics.deflection(index, 5.0, miss, Optics.photon_sphere_radius(0.25))
		var exit = Picture.xyz(Picture.center(render(film, FilmCamera3D.VIEW_POSITION)))
		check_near(exit, Optics.turned(angle), 0.002, "the exit for a miss of %s" % miss)


func test_a_field_that_covers_one_pixel_is_not_missed():
	var film = _add_orthogonal_film(32.0, {film_size = Vector2i(32, 32), tolerance = 0.0005})
	var pixel = Vector2i(13, 21)
	var place = Picture.ray(film, pixel).origin + Vector3(-0.02, 0, -50)
	var curve = FieldSource3D.CURVE_POLYNOMIAL
	add_field({position = place, r_outer = 0.05, amp = 4.0, curve_type = curve})
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var angle = Optics.deflection(func(r): return exp(4.0 * r), 0.05, 0.02, 0.0)
	check_near(Picture.xyz(image.get_pixelv(pixel)), Optics.turned(angle), 0.002, "the bent pixel")
	check_near(Picture.xyz(image.get_pixel(14, 21)), Vector3.FORWARD, 0.0001, "its neighbour")


func test_an_object_that_covers_one_pixel_is_not_missed():
	add_black_hole()
	var film = add_film({position = Vector3(0, 0, 8), tolerance = 0.0005})
	var pixel = Vector2i(11, 9)
	var ray = Picture.ray(film, pixel)
	var place = capture().trace_ray(ray.origin, ray.direction, 9.0).position
	add_box({position = place, scale = Vector3.ONE * 0.08})
	var ending = render(film, FilmCamera3D.VIEW_POSITION).get_pixelv(pixel)
	check_equal(int(ending.a), SceneSnapshot.STATUS_HIT, "the status")


func test_no_curved_ray_leaks_out_of_a_closed_shell():
	var shell = configure(SphereMesh.new(), {radius = 4.0, height = 8.0, flip_faces = true})
	add_mesh(shell, {basis = random_rotation()})
	add_black_hole({position = Vector3(0.2, 0, -1), r_outer = 8.0})
	add_field({position = Vector3(-2, 1, -2), amp = 0.8})
	var film = add_film({position = Vector3(0, 0, 3), film_size = Vector2i(160, 120), fov = 110.0})
	for tolerance in [0.002, 0.1]:
		film.tolerance = tolerance
		var statuses = Picture.statuses(render(film, FilmCamera3D.VIEW_POSITION))
		check_equal(statuses.count(SceneSnapshot.STATUS_ESCAPED), 0, "the leaks at %s" % tolerance)
		check(SceneSnapshot.STATUS_HIT in statuses, "hits on the shell")


func test_no_straight_ray_leaks_through_the_edges_it_is_aimed_at():
	var wall = add_wall(32.0)
	configure(wall.mesh, {subdivide_width = 63, subdivide_depth = 63})
	# Every pixel's centre lies on a vertex.
	var film = _add_orthogonal_film(16.0, {film_size = Vector2i(16, 16)})
	var statuses = Picture.statuses(render(film, FilmCamera3D.VIEW_POSITION))
	check_equal(statuses.count(SceneSnapshot.STATUS_HIT), 256, "the hits")


func test_the_picture_is_the_same_for_any_thread_count():
	add_clutter()
	add_black_hole()
	add(DirectionalLight3D.new(), {rotation = Vector3(-1, 0.5, 0), shadow_enabled = true})
	var film = add_film({position = Vector3(0, 0.5, 8), film_size = Vector2i(101, 67), samples = 2})
	for view in [FilmCamera3D.VIEW_BEAUTY, FilmCamera3D.VIEW_POSITION]:
		film.thread_count = 1
		var expected = render(film, view).get_data()
		for count in [2, 3, 8, 0]:
			film.thread_count = count
			check(film.render_now().get_data() == expected, "the same bytes on %d threads" % count)


func test_earlier_frames_leave_no_trace_in_a_picture():
	add_clutter()
	var hole = add_black_hole()
	var film = add_film({position = Vector3(0, 0.5, 8)})
	var expected = render(film, FilmCamera3D.VIEW_POSITION).get_data()
	hole.position.x = 2.0
	film.film_size = Vector2i(70, 50)
	render(film, FilmCamera3D.VIEW_BEAUTY)
	hole.position.x = 0.0
	film.film_size = Vector2i(32, 24)
	check(render(film, FilmCamera3D.VIEW_POSITION).get_data() == expected, "the same bytes")


func test_pick_finds_what_each_pixel_shows():
	add_clutter()
	add_black_hole()
	var film = add_film({position = Vector3(0, 0.5, 8), tolerance = 0.0005, fov = 55.0})
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var agreeing = []
	for pixel in Picture.pixels(image):
		agreeing.append(
			agrees(image.get_pixelv(pixel), film.pick(Vector2(pixel) + Vector2(0.5, 0.5)))
		)
	check_share(agreeing, 0.99, "of pixels in agreement")


func _add_orthogonal_film(height, properties):
	var film = add_film({projection = Camera3D.PROJECTION_ORTHOGONAL, size = height})
	return configure(film, properties.merged({position = Vector3(0, 0, 10)}))


func _check_against_trace_ray(film):
	film.tolerance = 0.0005
	var statuses = check_film_agrees(film, "with trace_ray")
	check(SceneSnapshot.STATUS_HIT in statuses, "some hits")
	check(SceneSnapshot.STATUS_ESCAPED in statuses, "some escapes")
