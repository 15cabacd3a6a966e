extends "res://support/optics_case.gd"
## Light through and past the mouths of one world.

const ELLIS = Wormhole3D.CHART_ELLIS
const PORTAL = Wormhole3D.CHART_PORTAL
const FAR = Vector3(60, 0, 0)
const FLIP = Vector3(1, 1, -1)


func test_an_ellis_mouth_bends_by_the_gradient_of_its_index_and_a_portal_not_at_all():
	var mouths = add_mouths({throat_radius = 2.0, r_outer = 6.0}, {position = FAR, r_outer = 6.0})
	var outward = Vector3(2, -3, 6) / 7.0
	for r in [1.1, 3.0, 5.9]:
		var expected = -outward * 2.0 / (r * r * r + r)
		check_near(capture().accel_at(outward * r), expected, 0.0001, "the bend at %s" % r)
		check(capture().kmax_at(outward * r) >= expected.length(), "kmax to bound it")
	check_equal(capture().accel_at(outward * 6.01), Vector3.ZERO, "the bend outside")
	mouths[0].chart = PORTAL
	check_equal(capture().accel_at(outward * 3.0), Vector3.ZERO, "a portal's bend")


func test_a_ray_that_misses_an_ellis_throat_bends_round_it():
	var pose = _add_pair(ELLIS, 2.0, 2.0)[0].transform
	var index = func(r): return 1.0 + 1.0 / (r * r)
	for miss in [2.05, 3.0, 7.0]:
		var exit = pose.basis * Optics.turned(Optics.deflection(index, 8.0, miss, 1.0))
		check_both(pose * Vector3(miss, 0, 12), -pose.basis.z, escape(exit), "a miss of %s" % miss)


func test_a_ray_through_an_ellis_throat_sweeps_the_angle_of_its_integral():
	for radii in [[2.0, 2.0], [1.0, 3.0], [2.0, 0.1]]:
		var mouths = _add_pair(ELLIS, radii[0], radii[1])
		for order in [mouths, [mouths[1], mouths[0]]]:
			for share in [0.0, 0.3, 0.93]:
				_check_ellis_crossing(order[0], order[1], share)
		_free(mouths)


func test_a_portal_moves_a_ray_to_the_far_side_of_its_partner():
	for radii in [[2.0, 2.0], [1.0, 3.0], [2.0, 0.5]]:
		var mouths = _add_pair(PORTAL, radii[0], radii[1])
		var direction = random_vector(1.0).normalized()
		var side = direction.cross(Vector3.UP).normalized()
		var wall = add_wall(
			9.0, {transform = mouths[1].transform * aim(direction * 4.0, direction)}
		)
		for share in [0.0, 0.5, 0.98]:
			var origin = mouths[0].transform * (side * share * radii[0] / 2.0 - direction * 5.0)
			var place = mouths[1].transform * (side * share * radii[1] / 2.0 + direction * 4.0)
			var length = 9.0 - (radii[0] + radii[1]) / 2.0 * sqrt(1.0 - share * share)
			var heading = mouths[0].basis * direction
			check_both(origin, heading, hit(place).merged({length = length}), "%s across" % share)
			check_near(capture().trace_ray(origin, heading).length, length, 0.002, "the length")
			var seen = pixel_along(origin, heading, FilmCamera3D.VIEW_LENGTH)
			check_near(seen.r, length, 0.002 * length, "the film's length")
		var past = mouths[0].transform * (side * 0.51 * radii[0] - direction * 5.0)
		var onward = mouths[0].basis * direction
		check_both(past, onward, escape(onward), "a ray that misses")
		_free(mouths + [wall])


func test_a_scaled_mouth_is_a_larger_mouth():
	var mouths = add_mouths({r_outer = 4.0}, {position = FAR, throat_radius = 3.0, r_outer = 12.0})
	var origin = Vector3(0.3, 0.2, 6)
	add_wall(90.0, {position = FAR + Vector3(0, 0, -15)})
	for chart in [ELLIS, PORTAL]:
		mouths[0].chart = chart
		configure(
			mouths[1], {chart = chart, throat_radius = 3.0, r_outer = 12.0, scale = Vector3.ONE}
		)
		var expected = capture().trace_ray(origin, Vector3.FORWARD)
		check_equal(expected.status, HIT, "the status")
		configure(mouths[1], {throat_radius = 1.0, r_outer = 4.0, scale = Vector3.ONE * 3.0})
		check_both(origin, Vector3.FORWARD, expected, "chart %d" % chart)


func test_the_path_says_where_the_ray_came_out():
	add_mouths({chart = PORTAL}, {chart = PORTAL, position = FAR})
	var ray = capture().trace_ray(Vector3(0, 0, 3), Vector3.FORWARD, 6.0)
	check_equal(Array(ray.crossing_scene_ids), [0], "the worlds entered")
	if check_equal(ray.crossings.size(), 1, "the crossings"):
		check_near(ray.path[ray.crossings[0] - 1], Vector3(0, 0, 0.5), 0.001, "the way in")
		check_near(ray.path[ray.crossings[0]], FAR + Vector3(0, 0, -0.5), 0.001, "the way out")
	check_near(ray.position, FAR + Vector3(0, 0, -4), 0.001, "the end of the greatest length")


func test_a_reversed_ray_comes_back_through():
	for chart in [ELLIS, PORTAL]:
		var mouths = _add_pair(chart, 2.0, 3.0)
		var start = mouths[0].transform * Vector3(0.5, 0.3, 4)
		var out = capture().trace_ray(start, -mouths[0].basis.z, 8.0)
		var back = capture().trace_ray(out.position, -out.direction, 8.0)
		check_equal(back.crossings.size(), 1, "the crossings")
		check_near(back.position, start, 16.0 * TRACE_ERROR, "the return in chart %d" % chart)
		_free(mouths)


func test_a_mesh_hides_a_throat_but_not_from_inside_it():
	for chart in [ELLIS, PORTAL]:
		var nodes = add_mouths({chart = chart}, {chart = chart, position = FAR})
		nodes.append(add_wall(0.2, {position = Vector3(0, 0, 0.51)}))
		check_both(Vector3(0, 0, 3), Vector3.FORWARD, hit(nodes[2].position), "a wall before it")
		nodes[2].position.z = 0.49
		check_both(Vector3(0, 0, 3), Vector3.FORWARD, escape(Vector3.FORWARD), "a wall within it")
		nodes[2].position = FAR + Vector3(0, 0, -0.51)
		var beyond = hit(nodes[2].position).merged({length = 2.5})
		check_both(Vector3(0, 0, 3), Vector3.FORWARD, beyond, "a wall just beyond it")
		_free(nodes)


func test_the_film_agrees_with_trace_ray_among_meshes_and_fields():
	add_clutter()
	add_clutter(add(Node3D.new(), {position = FAR + Vector3(0, 0, -3)}))
	add_field({position = Vector3(1, 0, 2), r_outer = 2.0})
	add_black_hole({position = FAR + Vector3(1, 1, -3), mass = 0.1, spin = 0.7})
	var mouths = add_mouths({throat_radius = 2.0}, {position = FAR, throat_radius = 2.5})
	var film = add_film({position = Vector3(0.2, 0.3, 5), fov = 50.0, tolerance = FINE})
	for chart in [ELLIS, PORTAL]:
		mouths[0].chart = chart
		mouths[1].chart = chart
		check_film_agrees(film, "in chart %d" % chart, 0.98)
		film.thread_count = 1
		var expected = film.render_now().get_data()
		film.thread_count = 3
		check(film.render_now().get_data() == expected, "the same bytes on three threads")


func test_a_cycle_of_mouths_exhausts_a_ray_at_the_limit():
	check_equal(Wormhole3D.MAX_CROSSINGS, 32, "the limit")
	for chart in [ELLIS, PORTAL]:
		var settings = {chart = chart, r_outer = 2.0}
		var mouths = add_mouths(settings, settings.merged({position = Vector3(0, 0, 8)}))
		check_both(Vector3(0, 0, 4), Vector3.FORWARD, {status = EXHAUSTED}, "chart %d" % chart)
		var ray = capture().trace_ray(Vector3(0, 0, 4), Vector3.FORWARD)
		check_equal(ray.crossings.size(), 32, "the crossings")
		check_finite(add_ray_film(Vector3(0, 0, 4), Vector3.FORWARD))
		_free(mouths)


func test_a_ray_may_use_every_crossing_and_no_more():
	# Each link leads one lane to the right, where the ray meets the next.
	for lane in 33:
		var way_in = {chart = PORTAL, position = Vector3(3 * lane, 0, 0)}
		var way_out = {chart = PORTAL, position = Vector3(3 * lane + 3, 0, 4)}
		add_mouths(way_in, way_out)
	check_both(Vector3(3, 0.1, 2), Vector3.FORWARD, escape(Vector3.FORWARD), "32 crossings")
	check_both(Vector3(0, 0.1, 2), Vector3.FORWARD, {status = EXHAUSTED}, "33 crossings")


func test_links_may_be_one_way():
	var mouths = range(3).map(func(at): return add(Wormhole3D.new(), {position = FAR * at}))
	for index in 3:
		link_mouth(mouths[index], mouths[(index + 1) % 3])
		add_wall(1.0, {position = FAR * index + Vector3(0, 0, -3)})
	for index in 3:
		check_equal(mouths[index].get_partner(), mouths[(index + 1) % 3], "the partner")
		var expected = hit(FAR * ((index + 1) % 3) + Vector3(0, 0, -3)).merged({length = 5.0})
		check_both(FAR * index + Vector3(0, 0, 3), Vector3.FORWARD, expected, "mouth %d" % index)


func test_a_hidden_pair_is_off():
	for mouth in add_mouths({}, {position = FAR}):
		mouth.hide()
	check_equal(capture().get_wormhole_paths().size(), 0, "the mouths")
	check_both(Vector3(0.2, 0, 3), Vector3.FORWARD, escape(Vector3.FORWARD), "hidden mouths")


func test_a_pose_at_the_throat_is_taken_through_as_a_ray_is():
	var entry = Vector3(2, -3, 6) / 7.0
	var mouths = _add_pair(ELLIS, 2.0, 3.0)
	var pose = Transform3D(random_rotation().scaled(Vector3.ONE * 2.0), entry)
	var taken = mouths[0].transform_through(mouths[0].transform * pose)
	var local = mouths[1].transform.affine_inverse() * taken
	check_near(local.origin, entry * FLIP * 1.5, 0.0001, "the place")
	for axis in 3:
		check_near(local.basis[axis], pose.basis[axis].bounce(entry) * FLIP, 0.0001, "an axis")


func test_a_pose_taken_there_and_back_is_unchanged():
	for chart in [ELLIS, PORTAL]:
		var mouths = _add_pair(chart, 2.0, 3.0)
		var pose = mouths[0].transform * random_pose(0.5)
		var there = mouths[0].transform_through(pose)
		check(there.origin.distance_to(mouths[1].position) < 20.0, "a place by the other mouth")
		var back = mouths[1].transform_through(there)
		for point in [Vector3.ZERO, Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
			check_near(back * point, pose * point, 0.0005, "%s in chart %d" % [point, chart])
		_free(mouths)


func _add_pair(chart, near_radius, far_radius):
	var near = {chart = chart, r_outer = 8.0, transform = random_pose()}
	var far = {chart = chart, r_outer = 7.0, transform = random_pose().translated(FAR)}
	return add_mouths(
		near.merged({throat_radius = near_radius}), far.merged({throat_radius = far_radius})
	)


func _free(nodes):
	for node in nodes:
		node.free()


## Sends a ray in along some direction, with an impact parameter of `share` times `b`.
func _check_ellis_crossing(near, far, share):
	var outward = random_vector(1.0).normalized()
	var across = outward.cross(Vector3.UP).normalized()
	var swept = 0.0
	var slants = []
	for mouth in [near, far]:
		var b = mouth.throat_radius
		swept += Optics.ellis_sweep(share, b, mouth.r_outer)
		slants.append(asin(share * b / (mouth.r_outer + b * b / (4.0 * mouth.r_outer))))
	var heading = across * sin(slants[0]) - outward * cos(slants[0])
	var exit = outward * cos(swept + slants[1]) + across * sin(swept + slants[1])
	var origin = near.transform * (outward * near.r_outer - heading)
	var subject = "%s of b = %s into b = %s" % [share, near.throat_radius, far.throat_radius]
	check_both(origin, near.basis * heading, escape(far.basis * (exit * FLIP)), subject)
