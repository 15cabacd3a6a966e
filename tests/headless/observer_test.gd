extends "res://support/relativity_case.gd"
## What an eye measures: standing near a spinning hole, and moving.

const Kerr = preload("res://support/kerr.gd")


func test_a_star_at_a_right_angle_is_seen_at_60_degrees_at_half_the_speed_of_light():
	var seen = Vector3.FORWARD.rotated(Vector3.UP, -PI / 3.0)
	for projection in [
		{},
		{projection = Camera3D.PROJECTION_ORTHOGONAL},
		{film_projection = PANORAMA},
		{film_projection = FilmCamera3D.FILM_PROJECTION_DOME},
	]:
		var settings = projection.merged({observer_velocity = Vector3.FORWARD * 0.5})
		var film = add_ray_film(Vector3.ZERO, seen, settings)
		var heading = Picture.xyz(Picture.center(render(film, FilmCamera3D.VIEW_POSITION)))
		check_near(heading, Vector3.RIGHT, 0.00001, "the film's ray with %s" % projection)
		var shift = Picture.center(render(film, FilmCamera3D.VIEW_REDSHIFT)).r
		check_near(shift, 1.0 / sqrt(0.75), 0.00001, "the film's shift with %s" % projection)
		var ray = film.pick(Vector2(1.5, 1.5))
		check_near(ray.direction, Vector3.RIGHT, 0.00001, "the picked ray with %s" % projection)
		check_near(ray.redshift, 1.0 / sqrt(0.75), 0.00001, "the picked shift with %s" % projection)


func test_the_sky_and_surfaces_are_beamed_with_nothing_else_set():
	var settings = {
		observer_velocity = Vector3.FORWARD * 0.6, environment = plain_environment(Color.WHITE)
	}
	for has_walls in [false, true]:
		for row in [[Vector3.FORWARD, 2.0], [Vector3.BACK, 0.5]]:
			if has_walls:
				add_wall(
					9.0,
					{transform = aim(row[0], row[0]), material_override = unshaded(Color.WHITE)}
				)
			var color = pixel_along(Vector3.ZERO, row[0], FilmCamera3D.VIEW_BEAUTY, settings)
			var expected = Optics.glow(6500.0 * row[1]) / Optics.glow(6500.0)
			check_near(color.get_luminance(), expected, 0.04 * expected, "the luminance")
			check_equal(color.b > color.r, row[1] > 1.0, "whether it is blue")


func test_parallel_rays_see_a_passing_rod_contracted():
	add_wall(2.0, {position = Vector3(0, 0, -0.001)})
	var settings = {film_size = Vector2i(400, 1), keep_aspect = Camera3D.KEEP_WIDTH, size = 4.0}
	var film = add_film(settings.merged({observer_velocity = Vector3.RIGHT * 0.8}))
	film.set_orthogonal(4.0, 0.0001, 10.0)
	check_near(
		Picture.statuses(render(film, FilmCamera3D.VIEW_POSITION)).count(HIT), 120, 1, "pixels"
	)


func test_the_shadow_at_six_masses_at_rest_and_on_the_circular_orbit():
	add_unit_hole()
	check_near(shadow_edges({position = at_radius(6.0)}), Vector2(-45, 45), 0.08, "at rest")
	var edges = shadow_edges({position = at_radius(6.0), observer_velocity = Vector3.RIGHT * 0.5})
	check_near((edges.y - edges.x) / 2.0, 40.893, 0.05, "the half-angle in orbit")
	check_near((edges.y + edges.x) / 2.0, 22.208, 0.05, "how far ahead its centre is")


func test_a_standing_eye_and_one_with_no_angular_momentum_measure_their_own_angles():
	var spin = 0.9
	var impact = Kerr.shadow_edge(spin)
	add_unit_hole(spin)
	for rho in [30.0, 4.0, 2.5, 1.9]:
		var delta = rho * rho - 2.0 * rho + spin * spin
		var big = (rho * rho + spin * spin) ** 2 - delta * spin * spin
		var sine = impact * rho * rho * sqrt(delta) / (big - 2.0 * spin * rho * impact)
		var eye = {position = at_radius(rho, spin)}
		var edge = shadow_edges(eye.merged({observer_velocity = Vector3.ZERO})).x
		check_near(edge, -rad_to_deg(asin(sine)), 0.08, "the ZAMO's edge at %s" % rho)
		if rho > 2.0:
			sine = (impact * (1.0 - 2.0 / rho) + 2.0 * spin / rho) / sqrt(delta)
			check_near(shadow_edges(eye).x, -rad_to_deg(asin(sine)), 0.08, "the edge at %s" % rho)


func test_a_speed_of_one_or_more_is_refused():
	var film = add_film({observer_velocity = Vector3.UP * 0.3})
	var values = [
		Vector3.UP, Vector3(0.6, 0.8, 0), Vector3.ONE * 9, Vector3.INF, Vector3(NAN, 0, 0)
	]
	check_refused(film, "observer_velocity", values, ["speed of light"])
	film.observer_velocity = Vector3.UP * 0.99999
	check_finite(film)


func test_whether_the_eye_moves_is_saved_and_copied():
	for settings in [{}, {observer_velocity = Vector3.ZERO}, {observer_velocity = Vector3.UP / 2}]:
		var film = add_film(settings)
		for copy in [
			film.duplicate(), load(save_scene(film, "%s.tscn" % film.get_index())).instantiate()
		]:
			check_equal(copy.uses_observer_velocity, not settings.is_empty(), "whether it moves")
			check_equal(copy.observer_velocity, film.observer_velocity, "the velocity")
			copy.free()


func test_live_frames_follow_a_change_of_velocity_even_if_hybrid_is_on():
	add_clutter()
	var film = add_film(
		{position = Vector3(0, 1, 8), film_size = Vector2i(320, 240), hybrid = true}
	)
	film.live = true
	for speed in [0.2, 0.21]:
		film.observer_velocity = Vector3.FORWARD * speed
		await live_frames(film, 2)
		check_equal(film.get_stats().reused_rays, 0, "the reused rays")
		check_equal(film.get_stats().rays, 320 * 240, "the rays")
