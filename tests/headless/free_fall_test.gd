extends "res://support/relativity_case.gd"
## Falling bodies, and what their cameras see.

var _hole


func _ready():
	_hole = add_unit_hole()


func test_the_shadow_of_a_fall_from_rest_on_both_sides_of_the_horizon():
	for row in [[10, 6, 30.060], [10, 2, 46.567], [10, 1, 56.870]]:
		var body = _add_body({start_position = at_radius(row[0])})
		var eta = acos(2.0 * row[1] / row[0] - 1.0)
		body.proper_time = sqrt(row[0] ** 3 / 8.0) * (eta + sin(eta))
		check_near(body.get_radius(), row[1], 0.0001, "the radius")
		check_near(
			shadow_edges({}, body), Vector2(-1, 1) * row[2], 0.08, "the edges at %s" % row[1]
		)


func test_the_shadow_of_a_fall_from_far_away():
	var body = _add_body({start_position = at_radius(8.0), start_velocity = Vector3.FORWARD * 0.5})
	for row in [[6.0, 24.203], [2.0, 42.103]]:
		body.proper_time = sqrt(2.0) / 3.0 * (8.0 ** 1.5 - row[0] ** 1.5)
		check_near(shadow_edges({}, body).y, row[1], 0.06, "the half-angle at %s" % row[0])
	var film = add_ray_film(Vector3.ZERO, Vector3.BACK)
	film.reparent(body, false)
	check_near(Picture.center(render(film, FilmCamera3D.VIEW_REDSHIFT)).r, 0.5, 0.0001, "the shift")
	check_near(film.pick(Vector2(1.5, 1.5)).redshift, 0.5, 0.0001, "the picked shift")


func test_pick_finds_the_meshes_that_are_seen_from_inside_a_spinning_hole():
	configure(_hole, {spin = 0.8, transform = random_pose()})
	var room = configure(BoxMesh.new(), {size = Vector3.ONE * 40.0, flip_faces = true})
	add_mesh(room)
	var body = _add_body({start_position = _hole.position + Vector3(2, 3, 4)})
	while body.get_radius() > 1.2:
		body.proper_time += 0.05
	var film = add_film({film_projection = PANORAMA, tolerance = FINE}, body)
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var agreeing = Picture.pixels(image).map(
		func(pixel):
			return agrees(
				image.get_pixelv(pixel), film.pick(Vector2(pixel) + Vector2.ONE / 2), 0.005
			)
	)
	check_share(agreeing, 0.97, "of pixels in agreement")
	check(Picture.statuses(image).count(HIT) > 400, "the room in most of the picture")
	check_finite(film)


func test_it_plays_to_the_end_and_stops_there():
	var body = _add_body({start_position = at_radius(4.0), playing = true, time_scale = 60.0})
	var endings = []
	body.ended.connect(func(): endings.append(body.proper_time))
	await frames(20)
	check_equal(endings.size(), 1, "the signals")
	check_near(body.proper_time, PI * sqrt(8.0), 0.01, "the last time")
	check(body.has_ended() and body.get_radius() > 0.0, "an end before the singularity")
	check_equal(body.get_coordinate_time(), INF, "the distant clock")
	check_finite(add_film({fov = 150.0}, body))
	body.proper_time = 0.0
	check_near(body.position, at_radius(4.0), 0.00001, "the position after scrubbing back")


func test_a_scaled_and_turned_hole_has_the_same_orbit_in_its_own_space():
	var places = []
	for pose in [Transform3D.IDENTITY, random_pose().scaled_local(Vector3.ONE * 3.0)]:
		configure(_hole, {spin = 0.7, transform = pose})
		var size = pose.basis.get_scale().x
		var body = _add_body({start_position = pose * Vector3(0, 3, 9)})
		body.start_velocity = pose.basis * Vector3(0.35, 0.1, 0) / size
		body.proper_time = 400.0 * size
		places.append([_hole.to_local(body.global_position), body.get_radius() / size])
	check_near(places[1][0], places[0][0], 0.01, "the place")
	check_near(places[1][1], places[0][1], 0.01, "the radius")


func test_its_axes_start_as_its_own_precess_and_are_saved():
	var own = random_rotation()
	var body = _add_body({basis = own, start_position = at_radius(12.0)})
	body.start_velocity = body.get_circular_velocity()
	check_near(body.start_velocity, Vector3.RIGHT / sqrt(10.0), 0.00001, "the circular velocity")
	body.proper_time = TAU * 12.0 ** 1.5 * sqrt(0.75)
	body.owner = _hole
	var copy = add(load(save_scene(_hole, "orbit.tscn")).instantiate()).get_child(0)
	for node in [body, copy]:
		var expected = own.rotated(Vector3.UP, TAU * (1.0 - sqrt(0.75)))
		check_near(node.basis.x, expected.x, 0.0001, "X after an orbit")
		node.proper_time = 0.0
		check_near(node.basis.x, own.x, 0.0001, "X at the start")


func test_a_camera_s_own_velocity_is_measured_by_the_body():
	var body = _add_body({start_position = at_radius(6.0), start_velocity = Vector3.FORWARD * 0.5})
	var edges = shadow_edges({observer_velocity = Vector3.BACK * 0.5}, body)
	check_near(edges, Vector2(-45, 45), 0.08, "the edges")


func test_bad_starts_and_times_are_refused():
	var body = _add_body({start_position = at_radius(10.0)})
	check_refused(body, "start_position", [Vector3.ZERO, Vector3.UP * 0.5], ["horizon"])
	check_refused(body, "start_position", [Vector3.INF])
	check_refused(body, "start_velocity", [Vector3.UP, Vector3(NAN, 0, 0)], ["speed of light"])
	check_refused(body, "proper_time", [-1.0, NAN, INF])
	body.start_velocity = body.get_circular_velocity()
	check_refused(body, "proper_time", [1e14], ["smaller jumps"])


func test_a_hole_that_grows_over_the_start_or_is_missing_is_reported_once():
	var body = _add_body({start_position = at_radius(10.0)})
	for row in [[30.0, "horizon"], [0.0, "no black hole"]]:
		_hole.mass = row[0]
		check(is_nan(body.get_radius()), "no radius")
		await frames(2)
		check_logged_once([row[1]])
		check_warned(body, "a mass of %s" % row[0], row[1])
	_hole.mass = 1.0
	check_no_warning(body, "a good hole")


func _add_body(properties):
	return add(FreeFall3D.new(), properties.merged({playing = false}), _hole)
