extends "res://support/optics_case.gd"
## Impossible optics get a warning or an exhausted ray: no hang, NaN or stream of messages.

const FAR = Vector3(60, 0, 0)
const EYE = Vector3(0, 0, 4)


func test_a_spin_beyond_one_is_refused_with_a_warning_until_the_next_good_value():
	var hole = add_black_hole({name = "Hole", spin = 0.5})
	for spin in [1.01, -2.0, INF]:
		check_no_warning(hole, "a good spin")
		check_refused(hole, "spin", [spin])
		check_warned(hole, "a spin of %s" % spin, "spin")
		hole.spin = 0.5
	check_refused(hole, "spin", [NAN])


func test_a_spin_near_one_acts_as_the_greatest_with_a_warning():
	var hole = add_black_hole()
	add(AccretionDisk3D.new(), {}, hole)
	var film = add_film({position = Vector3(0, 1, 4), film_size = Vector2i(12, 9)})
	for sense in [1.0, -1.0]:
		hole.spin = 0.998 * sense
		check_no_warning(hole, "the greatest spin")
		var expected = capture().trace_ray(Vector3(sense, 0.1, 4), Vector3.FORWARD)
		hole.spin = sense
		check_equal(hole.spin, sense, "the spin")
		check_warned(hole, "a spin of %s" % sense, "spin")
		check_traced(Vector3(sense, 0.1, 4), Vector3.FORWARD, expected, "a spin of %s" % sense)
		check_finite(film)


func test_an_eye_in_the_ergosphere_sees_black():
	add_black_hole({mass = 1.0, spin = 0.9})
	# The horizon is at 0.22. In the equator the ergosphere reaches 0.95.
	for place in [Vector3(0.9, 0, 0), Vector3(0, 0.1, 0.3)]:
		check_both(place, place, {status = EXHAUSTED}, "a start at %s" % place)
		var film = add_ray_film(
			place, place, {environment = plain_environment(Color.WHITE), fov = 120.0}
		)
		check_equal(Picture.center(film.render_now()), Color.BLACK, "the colour")
		check_finite(film)
	check_both(Vector3(0.1, 0, 0), Vector3.RIGHT, {status = ABSORBED}, "a start in the horizon")
	check_both(Vector3(0, 0.4, 0), Vector3.UP, escape(Vector3.UP), "a start over the pole")


func test_a_spinning_hole_of_no_mass_bends_nothing():
	add(AccretionDisk3D.new(), {}, add_black_hole({mass = 0.0, spin = 0.9}))
	check_both(Vector3(1, 0, 4), Vector3.FORWARD, escape(Vector3.FORWARD), "no mass")
	check_finite(add_ray_film(EYE, Vector3.FORWARD))


func test_rays_are_exhausted_where_a_mirages_index_is_not_positive():
	var air = add_field({metric_model = FieldSource3D.METRIC_MIRAGE, amp = 0.99})
	check_no_warning(air, "a positive index")
	for amp in [1.0, 3.0]:
		air.amp = amp
		check_warned(air, "an amp of %s" % amp)
		check_both(Vector3(0, 4, 0), Vector3.DOWN, {status = EXHAUSTED}, "an amp of %s" % amp)
		check_finite(add_ray_film(Vector3(0, 4, 0), Vector3.DOWN))
		check_finite(add_ray_film(Vector3(0, -1, 0), Vector3.UP))


func test_rays_are_exhausted_in_the_corners_of_a_luneburg_box():
	var lens = add_field({metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 1.0})
	check_no_warning(lens, "a sphere")
	lens.shape_type = FieldSource3D.SHAPE_BOX
	check_warned(lens, "a box")
	check_both(Vector3(0.9, 0.9, 4), Vector3.FORWARD, {status = EXHAUSTED}, "a corner")
	check_both(EYE, Vector3.FORWARD, escape(Vector3.FORWARD), "the middle")
	check_finite(add_film({position = EYE, fov = 40.0}))


func test_a_mirage_of_no_height_bends_nothing():
	var air = add_field({metric_model = FieldSource3D.METRIC_MIRAGE})
	for height in [0.0, -1.0]:
		air.curve_a = height
		check_warned(air, "a height of %s" % height, "curve_a")
		var slant = Vector3(0, -1, -4)
		check_both(Vector3(0, 1, 4), slant, escape(slant), "a height of %s" % height)


func test_a_ray_through_the_centre_of_an_eaton_lens_is_exhausted():
	add_field({metric_model = FieldSource3D.METRIC_EATON, r_outer = 2.0})
	check_both(EYE, Vector3.FORWARD, {status = EXHAUSTED}, "the centre")
	for place in [EYE, Vector3(0.000001, 0, 4), Vector3.ZERO]:
		check_finite(add_ray_film(place, Vector3.FORWARD))
		check(capture().trace_ray(place, Vector3.FORWARD).direction.is_finite(), "a direction")


func test_a_ray_on_a_closed_orbit_is_exhausted():
	# Every great circle of a fish-eye's rim is an orbit, and this one lies inside the box.
	var lens = add_field({metric_model = FieldSource3D.METRIC_FISHEYE})
	lens.shape_type = FieldSource3D.SHAPE_BOX
	var start = Vector3(1, 1, 1).normalized() * 5.0
	check_both(start, Vector3(1, -1, 0), {status = EXHAUSTED}, "an orbit")
	check_finite(add_ray_film(start, Vector3(1, -1, 0)))


func test_extreme_models_give_a_finite_picture():
	add_box({position = Vector3(1, 0, -2)})
	var film = add_ray_film(Vector3(0.1, 0.2, 0), Vector3.FORWARD)
	for properties in [
		{metric_model = FieldSource3D.METRIC_ROD, amp = 1.0e9},
		{metric_model = FieldSource3D.METRIC_MIRAGE, amp = -1.0e9, curve_a = 1.0e-9},
		{metric_model = FieldSource3D.METRIC_FISHEYE, r_outer = 1.0e9},
		{metric_model = FieldSource3D.METRIC_EATON, r_outer = 0.000001, position = film.position},
		{metric_model = FieldSource3D.METRIC_TURBULENCE, amp = 1.0e9, turbulence_time = 1.0e9},
		{metric_model = FieldSource3D.METRIC_TURBULENCE, turbulence_size = 0.000001},
		{metric_model = FieldSource3D.METRIC_BLACK_HOLE, spin = 0.9, mass = 1.0e9},
		{metric_model = FieldSource3D.METRIC_BLACK_HOLE, spin = 0.9, mass = 1.0e-30},
	]:
		var field = add_field(properties)
		check_finite(film)
		var ray = film.pick(Vector2(1.5, 1.5))
		check(
			ray.position.is_finite() and is_finite(ray.redshift), "a finite pick: %s" % properties
		)
		field.free()


func test_a_mouth_without_a_proper_partner_is_closed():
	var box = add_box({position = FAR})
	var film = add_ray_film(EYE, Vector3.FORWARD)
	var faults = {
		"no path": func(near, _far): near.other_mouth = NodePath(),
		"a missing node": func(near, _far): near.other_mouth = ^"../Nowhere",
		"a freed partner": func(_near, far): far.free(),
		"a hidden partner": func(_near, far): far.hide(),
		"another class": func(near, _far): link_mouth(near, box),
		"itself": func(near, _far): link_mouth(near, near),
		"overlapping throats": func(_near, far): far.position = Vector3(0, 0, -0.9),
	}
	for fault in faults:
		for chart in [Wormhole3D.CHART_ELLIS, Wormhole3D.CHART_PORTAL]:
			var group = add(Node3D.new(), {name = "Beyond"})
			var mouths = add_mouths(
				{name = "A", chart = chart}, {name = "B", chart = chart, position = FAR}, group
			)
			check_no_warning(mouths[0], "a good pair")
			faults[fault].callv(mouths)
			check_warned(mouths[0], fault)
			check_equal(capture().get_wormholes()[0].scene_id, -1, "the scene id for " + fault)
			check_both(EYE, Vector3.FORWARD, {status = EXHAUSTED}, fault)
			check_finite(film)
			mouths[0].free()
			group.free()


func test_mouths_that_only_disagree_stay_open_with_a_warning():
	var mouths = add_mouths({}, {position = Vector3(0, 0, -8)})
	check_warned(mouths[0], "strong bends that overlap, with no boundary")
	configure(mouths[0], {r_outer = 10.0})
	configure(mouths[1], {r_outer = 10.0, position = Vector3(0, 0, -12)})
	check_warned(mouths[0], "fields that overlap")
	check_equal(capture().trace_ray(EYE, Vector3.FORWARD).crossings.size(), 1, "the crossings")

	mouths[1].position = FAR
	mouths[0].r_outer = 0.4
	check_warned(mouths[0], "a field inside the throat", "r_outer")
	check_both(Vector3(0.6, 0, 4), Vector3.FORWARD, escape(Vector3.FORWARD), "no field")
	check_equal(capture().trace_ray(EYE, Vector3.FORWARD).crossings.size(), 1, "the crossings")

	mouths[1].chart = Wormhole3D.CHART_PORTAL
	mouths[0].r_outer = 0.5
	check_warned(mouths[1], "two charts", "chart")
	var turned = Vector3.FORWARD.bounce(Vector3(0.6, 0, 0.8)) * Vector3(1, 1, -1)
	check_both(Vector3(0.3, 0, 4), Vector3.FORWARD, escape(turned), "the Ellis mouth")
	check_both(FAR + Vector3(0.3, 0, 4), Vector3.FORWARD, escape(Vector3.FORWARD), "the portal")


func test_a_mouth_with_a_bad_transform_is_left_out_with_one_error():
	messages.tolerate_engine()
	var mouths = add_mouths({}, {name = "Flat", basis = Basis.from_scale(Vector3(1, 0, 1))})
	mouths[1].position = FAR
	var film = add_ray_film(EYE, Vector3.FORWARD, {live = true})
	await live_frames(film, 3)
	check_logged_once(["Flat"])
	check_finite(film)
	check_equal(film.pick(Vector2(1.5, 1.5)).status, EXHAUSTED, "the status at its partner")


func test_a_disc_with_no_hole_or_no_room_is_not_drawn():
	var hole = add_black_hole()
	var disk = add(AccretionDisk3D.new(), {}, hole)
	var film = add_ray_film(Vector3(0, 4, 4), Vector3(0, -1, -1))
	check_no_warning(disk, "a good disc")
	for edit in [
		[hole, "metric_model", FieldSource3D.METRIC_LUNEBURG],
		[disk, "black_hole", ^"../Nowhere"],
		[disk, "black_hole", disk.get_path_to(film)],
		[disk, "outer_radius", 5.0],
		[disk, "inner_radius", 20.0],
	]:
		var old = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		check_warned(disk, "%s of %s" % edit.slice(1))
		check_equal(capture().get_instance_paths().size(), 0, "the instances")
		check(is_finite(disk.get_inner_radius_in_use() + disk.get_temperature_at(8.0)), "numbers")
		check_finite(film)
		edit[0].set(edit[1], old)
	disk.reparent(self)
	disk.black_hole = disk.get_path_to(hole)
	hole.hide()
	check_no_warning(disk, "a hidden hole")
	check_equal(capture().get_instance_paths().size(), 0, "the instances with a hidden hole")


func test_a_field_refuses_values_out_of_range():
	var field = add_field({name = "Field"})
	check_refused(field, "metric_model", [11])
	check_refused(field, "turbulence_size", [0.0, 2.0e9, NAN])
	for property in ["index_offset", "index_scale", "turbulence_time"]:
		check_refused(field, property, [-2.0e9, INF, NAN])
	check_refused(field, "turbulence_velocity", [Vector3(0, NAN, 0), Vector3(0, 0, 2.0e9)])
	check_refused(field, "index_grid_size", [Vector3i(1, 257, 1), Vector3i(-1, 1, 1)])
	check_refused(add_film({name = "Film"}), "view", [10])


func test_mouths_and_discs_refuse_values_out_of_range():
	var mouth = add(Wormhole3D.new(), {name = "Mouth"})
	for property in ["throat_radius", "r_outer"]:
		check_refused(mouth, property, [0.0, -1.0, 2.0e9, NAN])
	check_refused(mouth, "chart", [-1, 2])
	var disk = add(AccretionDisk3D.new(), {name = "Disk"})
	for property in ["inner_radius", "outer_radius", "brightness"]:
		check_refused(disk, property, [-1.0, INF, NAN])
	check_refused(disk, "temperature", [999.0, 100001.0, NAN])
	check_refused(disk, "banding", [-0.1, 1.1, NAN])


func test_nodes_outside_the_tree_give_harmless_answers():
	messages.tolerate_engine()
	var nodes = [Wormhole3D.new(), AccretionDisk3D.new(), RayBeam3D.new()]
	check(nodes[0].get_partner() == null, "no partner")
	check(nodes[0].transform_through(Transform3D()).is_finite(), "a finite pose")
	check(is_finite(nodes[1].get_inner_radius_in_use()), "a finite radius")
	nodes[2].force_update()
	check(nodes[2].get_results().is_empty(), "no results")
	check_equal(messages.claim(["panic"]), 0, "the panics")
	messages.claim([])
	for node in nodes:
		node.free()
