extends "res://support/optics_case.gd"
## The gravitational shift between things at rest, as a number and as a colour.

const Kerr = preload("res://support/kerr.gd")

const CLAY = Color(0.8, 0.4, 0.2)


func test_there_is_no_shift_without_a_hole():
	add_field({metric_model = FieldSource3D.METRIC_LUNEBURG})
	_check_shift(Vector3(1, 0, 3), Vector3.FORWARD, 1.0, "the sky")
	add_wall(9.0, {material_override = unshaded(CLAY)})
	_check_shift(Vector3(1, 0, 3), Vector3.FORWARD, 1.0, "a wall")
	check_near(_color(Vector3(1, 0, 3), true), CLAY.srgb_to_linear(), 0.005, "the wall's colour")


func test_light_that_climbs_is_reddened_and_light_that_falls_is_blued():
	add_black_hole({mass = 1.0, r_outer = 30.0})
	add_wall(1.0, {position = Vector3(0, 0, 2)})
	add_wall(1.0, {transform = aim(Vector3(0, 0, 12), Vector3.BACK)})
	var eye = Vector3(0, 0, 5)
	var here = Optics.lapse(5.0, 1.0)
	_check_shift(eye, Vector3.FORWARD, Optics.lapse(2.0, 1.0) / here, "the lower wall")
	_check_shift(eye, Vector3.BACK, Optics.lapse(12.0, 1.0) / here, "the upper wall")
	_check_shift(eye, Vector3.RIGHT, 1.0 / here, "the sky")


func test_a_ray_sent_forward_is_received_at_its_end():
	add_black_hole({mass = 1.0, r_outer = 30.0})
	add_wall(1.0, {position = Vector3(0, 0, 2)})
	var ray = capture().trace_ray(Vector3(0, 0, 5), Vector3.FORWARD)
	check_near(ray.redshift, Optics.lapse(5.0, 1.0) / Optics.lapse(2.0, 1.0), 0.0002, "the fall")
	ray = capture().trace_ray(Vector3(0, 0, 5), Vector3.BACK)
	check_near(ray.redshift, Optics.lapse(5.0, 1.0), 0.0002, "the climb to the sky")


func test_the_shifts_of_two_holes_multiply_even_outside_their_fields():
	add_black_hole({mass = 0.5, r_outer = 2.0, position = Vector3(0, 4, 0)})
	add_black_hole(
		{mass = 0.2, r_outer = 1.0, position = Vector3(3, 0, 0), scale = Vector3.ONE * 2}
	)
	var here = Optics.lapse(4.0, 0.5) * Optics.lapse(3.0, 0.4)
	_check_shift(Vector3.ZERO, Vector3.FORWARD, 1.0 / here, "the sky")
	add_wall(1.0, {position = Vector3(0, 0, -3)})
	var there = Optics.lapse(5.0, 0.5) * Optics.lapse(sqrt(18.0), 0.4)
	_check_shift(Vector3.ZERO, Vector3.FORWARD, there / here, "a wall")


func test_the_shift_near_a_spinning_hole_depends_on_the_latitude():
	var hole = add_black_hole({mass = 1.0, spin = 0.95, r_outer = 30.0, transform = random_pose()})
	for place in [Vector3(0, 1.5, 0), Vector3(1.5, 0, 0), Vector3(0, -1.2, 0.9)]:
		var expected = 1.0 / Kerr.lapse(place, 0.95)
		_check_shift(hole.transform * place, hole.basis * place, expected, "the sky at %s" % place)


func test_the_shift_is_zero_where_no_light_comes_from_rest():
	add_black_hole({mass = 1.0, spin = 0.9, r_outer = 30.0})
	var eye = Vector3(0, 0, 6)
	_check_shift(eye, Vector3.FORWARD, 0.0, "the shadow")
	# Between the horizon at 0.22 and the edge of the ergosphere at 0.95.
	var shell = add_mesh(configure(SphereMesh.new(), {radius = 0.7, height = 1.4}))
	check_equal(capture().trace_ray(eye, Vector3.FORWARD).node, shell, "the node hit")
	_check_shift(eye, Vector3.FORWARD, 0.0, "a surface in the ergosphere")
	check_finite(add_ray_film(eye, Vector3.FORWARD, {redshift_colors = true}))


func test_a_surface_near_a_hole_dims_and_reddens_as_daylight_would():
	add_black_hole({mass = 1.0, r_outer = 30.0})
	add_wall(1.0, {position = Vector3(0, 0, 3), material_override = unshaded(Color.WHITE)})
	var eye = Vector3(0, 0, 20)
	check_near(_color(eye, false), Color.WHITE, 0.001, "the colour by default")
	var seen = _color(eye, true)
	check(seen.r > 1.1 * seen.g and seen.g > 1.1 * seen.b, "a red tint, not %s" % seen)
	_check_luminance(seen, Optics.lapse(3.0, 1.0) / Optics.lapse(20.0, 1.0))


func test_the_sky_brightens_and_turns_blue_near_a_hole():
	add_black_hole({mass = 1.0, r_outer = 30.0})
	var seen = _color(Vector3(0, 0, -3), true)
	check(seen.b > 1.1 * seen.g and seen.g > 1.05 * seen.r, "a blue tint, not %s" % seen)
	_check_luminance(seen, 1.0 / Optics.lapse(3.0, 1.0))


func test_colours_stay_finite_just_outside_the_horizon():
	add_black_hole({mass = 1.0})
	for height in [0.51, 0.50001]:
		var film = add_ray_film(Vector3(0, 0, height), Vector3.BACK, {redshift_colors = true})
		film.environment = plain_environment(Color.WHITE)
		check_finite(film)


func _check_shift(eye, direction, expected, subject):
	var ray = capture().trace_ray(eye, direction, INF, 1, [], true)
	check_near(ray.redshift, expected, TRACE_ERROR, "trace_ray's shift for " + subject)
	var pixel = pixel_along(eye, direction, FilmCamera3D.VIEW_REDSHIFT)
	check_near(pixel.r, expected, FILM_ERROR, "the film's shift for " + subject)


func _color(eye, is_shifted):
	var settings = {redshift_colors = is_shifted, environment = plain_environment(Color.WHITE)}
	return pixel_along(eye, Vector3.FORWARD, FilmCamera3D.VIEW_BEAUTY, settings)


func _check_luminance(color, shift):
	var expected = Optics.glow(6500.0 * shift) / Optics.glow(6500.0)
	check_near(color.get_luminance(), expected, 0.03 * expected, "the luminance")
