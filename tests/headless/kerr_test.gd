extends "res://support/optics_case.gd"
## Spinning holes, against the shadow's closed form and Hamilton's equations.

const Kerr = preload("res://support/kerr.gd")

## The fields' radius, in masses.
const REACH = 30.0

var _hole


func _ready():
	# An eye here measures other angles than the coordinates do. Parallel rays have no eye.
	ray_settings = {projection = Camera3D.PROJECTION_ORTHOGONAL, size = 0.001}


func reference_ray(film, pixel):
	return film.pick(Vector2(pixel) + Vector2.ONE / 2)


func test_the_shadow_has_its_edges_in_the_equator():
	var eye = Vector3(0, 0, 20)
	for spin in [0.3, -0.9, 0.998]:
		_replace_hole(spin, random.randf_range(0.2, 2.0), random_pose())
		for edge in [Kerr.shadow_edge(spin), -Kerr.shadow_edge(-spin)]:
			for side in [[0.99, ABSORBED], [1.01, ESCAPED]]:
				var origin = _to_world(eye)
				var direction = _hole.basis * _heading_with_impact(eye, edge * side[0], spin)
				var subject = "%s of the edge at %s with spin %s" % [side[0], edge, spin]
				_hole.spin = spin
				check_equal(capture().trace_ray(origin, direction).status, side[1], subject)
				_hole.spin = -spin
				var pixel = pixel_along(origin, direction, FilmCamera3D.VIEW_POSITION, ray_settings)
				check_equal(int(pixel.a), side[1], "the film's " + subject)


func test_rays_follow_hamiltons_equations_at_any_mass_and_orientation():
	for row in [
		[0.5, 0.01, Vector3(0, 0, 20), Vector3(4, 4, -20)],
		[0.998, 1.0, Vector3(0, 2, 20), Vector3(3.4, -1, -20)],
		[-0.9, 40.0, Vector3(9, 9, 9), Vector3(-9, -2, -12)],
	]:
		var pose = random_pose(row[1])
		_replace_hole(row[0], row[1], pose)
		_check_geodesic(row[2], row[3])


func test_rays_along_and_across_the_axis_are_exact():
	_replace_hole(0.95)
	_check_geodesic(Vector3(0, 15, 0), Vector3(0.45, -1, 0))
	_check_geodesic(Vector3(0, 3, 0), Vector3.UP)
	_check_geodesic(Vector3(0, 7, 10), Vector3.FORWARD)
	_check_geodesic(Vector3(0, -3, 0), Vector3.RIGHT)
	check_both(Vector3(0, 15, 0), Vector3.DOWN, {status = ABSORBED}, "a ray down the axis")


func test_rays_from_inside_the_photon_sphere_are_exact():
	_replace_hole(0.9)
	_check_geodesic(Vector3(0, 0, 1.2), Vector3(0.3, 0.2, 1))
	_check_geodesic(Vector3(0, 0, 1.2), Vector3.RIGHT)
	_check_geodesic(Vector3(0, 0.9, 0), Vector3(0.4, 1, 0))


func test_a_ray_keeps_its_direction_as_it_enters_the_field():
	_replace_hole(0.9)
	var entry = Vector3(5, 3, 0) + Vector3.BACK * sqrt(REACH * REACH - 34.0)
	var exit = Kerr.follow(entry * 0.999999, Vector3.FORWARD, 0.9, REACH).direction
	_check_forward_and_backward(Vector3(5, 3, 50), Vector3.FORWARD, escape(exit))


func test_a_stretched_or_mirrored_hole_has_stretched_rays():
	for stretch in [Vector3.ONE * 3.0, Vector3(1.5, 0.7, 1), Vector3(-1, 1, 1)]:
		_replace_hole(0.8, 0.5, random_pose().scaled_local(stretch))
		_check_geodesic(Vector3(0, 3, 15), Vector3(5, 0, -15))


func test_a_hit_lies_on_the_geodesic():
	_replace_hole(0.9)
	var origin = Vector3(0, 2, 15)
	var direction = Vector3(4.5, 0, -15)
	var end = Kerr.follow(origin, direction, 0.9, 18.0)
	add_wall(3.0, {transform = aim(end.position, end.direction)})
	_check_forward_and_backward(origin, direction, hit(end.position).merged({length = 30.0}))


func test_the_picture_is_flattened_on_the_side_that_turns_toward_the_viewer():
	_replace_hole(0.0)
	var eye = Vector3(0, 0, 20)
	var film = add_film({position = eye, film_size = Vector2i(200, 1), fov = 50.0})
	film.keep_aspect = Camera3D.KEEP_WIDTH
	for spin in [0.9, -0.9]:
		_hole.spin = spin
		var statuses = Picture.statuses(render(film, FilmCamera3D.VIEW_POSITION))
		# Light that goes right-handed about +Y reaches an eye at +Z from the left.
		var edges = [-Kerr.shadow_edge(spin), Kerr.shadow_edge(-spin)]
		var columns = [statuses.find(ABSORBED), statuses.rfind(ABSORBED) + 1]
		for side in 2:
			var heading = _heading_with_impact(eye, edges[side], -spin)
			var column = 100.0 + 100.0 * heading.x / -heading.z / tan(deg_to_rad(25.0))
			check_near(columns[side], column, 0.7, "edge %d with spin %s" % [side, spin])


func test_pick_finds_what_each_pixel_shows():
	add_clutter()
	_replace_hole(0.95, 0.3, Transform3D(random_rotation()))
	var film = add_film({position = Vector3(0, 0.5, 8), fov = 50.0, tolerance = FINE})
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var agreeing = []
	for pixel in Picture.pixels(image):
		agreeing.append(
			agrees(image.get_pixelv(pixel), film.pick(Vector2(pixel) + Vector2.ONE / 2))
		)
	check_share(agreeing, 0.98, "of pixels in agreement")


func test_the_view_down_the_axis_is_round_and_has_no_seam():
	_replace_hole(0.998)
	var film = add_ray_film(
		Vector3(0, 12, 0), Vector3.DOWN, {film_size = Vector2i(33, 33), fov = 80.0}
	)
	film.tolerance = 0.002
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var matching = []
	for pixel in Picture.pixels(image):
		var ending = image.get_pixelv(pixel)
		var turned = Picture.xyz(ending).rotated(Vector3.UP, PI / 2.0)
		var expected = Color(turned.x, turned.y, turned.z, ending.a)
		matching.append(
			Picture.same_ray_result(image.get_pixel(pixel.y, 32 - pixel.x), expected, 0.01)
		)
	check_share(matching, 0.99, "of pixels like those a quarter turn on")
	var statuses = check_film_agrees(film, "down the axis", 0.97, 4)
	check_equal(statuses.count(EXHAUSTED), 0, "the exhausted rays")
	check_equal(int(Picture.center(image).a), ABSORBED, "the status in the middle")


func test_the_view_away_from_the_hole_is_all_sky():
	_replace_hole(0.998)
	for place in [Vector3(0, 4, 0), Vector3(0, -25, 0), Vector3(4, 0, 0), Vector3(1, 2, 2)]:
		var film = add_ray_film(place, place, {film_size = Vector2i(15, 15), fov = 80.0})
		var statuses = check_film_agrees(film, "from %s" % place, 1.0, 2)
		check_equal(statuses.count(ESCAPED), 225, "the escapes from %s" % place)


func test_no_ray_stalls_from_inside_the_photon_sphere():
	for spin in [0.6, 0.998]:
		_replace_hole(spin)
		for place in [Vector3(0, 0.9, 0), Vector3(0, 0, 1.25), Vector3(0.7, -0.9, 0)]:
			for direction in [place, -place, Vector3(0.6, 0, -0.1), Vector3(-1, 0.1, 0)]:
				var film = add_ray_film(
					place, direction, {film_size = Vector2i(11, 11), fov = 100.0}
				)
				film.tolerance = 0.002
				var subject = "from %s along %s with spin %s" % [place, direction, spin]
				var statuses = check_film_agrees(film, subject, 0.9, 10)
				check_equal(statuses.count(EXHAUSTED), 0, "the exhausted rays " + subject)


func test_a_slight_spin_is_close_to_none_even_among_other_fields():
	_replace_hole(0.0, 0.2)
	add_field({metric_model = FieldSource3D.METRIC_FISHEYE, position = Vector3(3, 1, 0)})
	add_black_hole({position = Vector3(-2, 3, 1), mass = 0.1})
	for origin in [Vector3(2, 1, 9), Vector3(-3, -1, 9)]:
		_hole.spin = 0.0
		var expected = capture().trace_ray(origin, Vector3.FORWARD)
		_hole.spin = 0.00001
		check_both(origin, Vector3.FORWARD, expected, str(origin))


func test_the_film_agrees_with_trace_ray_round_two_spinning_holes_and_a_lens():
	add_clutter()
	_replace_hole(0.9, 0.2, Transform3D(random_rotation(), Vector3(1.5, 0, 0)))
	add_black_hole({spin = -0.6, mass = 0.1, position = Vector3(-2, 1, 0), rotation = Vector3.ONE})
	add_field(
		{metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 1.5, position = Vector3.BACK}
	)
	var film = add_film({position = Vector3(0, 0.5, 8), fov = 55.0, tolerance = FINE})
	check_film_agrees(film, "in the mixture", 0.97, 2)
	film.thread_count = 1
	var expected = film.render_now().get_data()
	film.thread_count = 3
	check(film.render_now().get_data() == expected, "the same bytes on three threads")


func test_a_reversed_ray_retraces_its_path_only_backward_in_time():
	_replace_hole(0.9)
	var start = Vector3(5, 2, 8)
	var out = capture().trace_ray(start, Vector3.FORWARD, 16.0)
	var back = capture().trace_ray(out.position, -out.direction, 16.0, 1, [], true)
	check_near(back.position, start, 32.0 * TRACE_ERROR, "the return backward in time")
	var forward = capture().trace_ray(out.position, -out.direction, 16.0)
	check(forward.position.distance_to(start) > 0.5, "another path forward in time")


func test_accel_at_gives_the_bend_without_spin():
	_replace_hole(0.9)
	var point = Vector3(2, 1, -2)
	check_near(capture().accel_at(point), Optics.black_hole_accel(point, 1.0), 0.0001, "the bend")
	check_equal(capture().kmax_at(Vector3.ZERO), INF, "kmax at the centre")


func _replace_hole(spin, mass = 1.0, pose = Transform3D.IDENTITY):
	if _hole:
		_hole.free()
	_hole = add_black_hole({spin = spin, mass = mass, r_outer = REACH * mass, transform = pose})


func _to_world(masses):
	return _hole.transform * (masses * _hole.mass)


## `start` is in masses, and both are in the hole's own space.
func _check_geodesic(start, heading):
	var exit = Kerr.follow(start, heading, _hole.spin, REACH).direction
	_check_forward_and_backward(_to_world(start), _hole.basis * heading, escape(_hole.basis * exit))


## Going backward in time is going forward round a hole of the opposite spin.
func _check_forward_and_backward(origin, direction, expected):
	var subject = "%s along %s with spin %s" % [origin, direction, _hole.spin]
	check_traced(origin, direction, expected, subject)
	_hole.spin = -_hole.spin
	check_film_ray(origin, direction, expected, subject)
	_hole.spin = -_hole.spin


## The inward direction in the equator, from an eye on +Z, of light with this L/E.
func _heading_with_impact(eye, impact, spin):
	var angles = [-1.0, 1.0]
	for _halving in 30:
		var middle = (angles[0] + angles[1]) / 2.0
		angles[int(Kerr.impact(eye, Optics.turned(-middle), spin) > impact)] = middle
	return Optics.turned(-angles[0])
