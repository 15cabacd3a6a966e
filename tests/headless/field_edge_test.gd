extends "res://support/optics_case.gd"
## Holes and wormholes have no boundary until they are given one, and any field may fade at its own.

const HOLE = FieldSource3D.METRIC_BLACK_HOLE


func test_a_hole_with_only_a_mass_bends_light_as_einstein_says_from_any_distance():
	for mass in [0.001, 0.25, 100.0]:
		var hole = add(FieldSource3D.new(), {metric_model = HOLE, mass = mass})
		for impact in [100.0, 2000.0, 20000.0]:
			var ray = capture().trace_ray(Vector3(impact, 0, 1e6) * mass, Vector3.FORWARD)
			var expected = 4.0 / impact + 11.781 / impact ** 2 + 42.667 / impact ** 3
			check_near(-ray.direction.x / expected, 1.0, 0.001, "the bend at %s masses" % impact)
		hole.free()


func test_the_film_shows_the_einstein_ring_from_near_and_far():
	add(FieldSource3D.new(), {metric_model = HOLE, mass = 1.0})
	for distance in [1e4, 1e6]:
		var ring = sqrt(4.0 / distance) + 1.4726 / distance
		var seen = pixel_along(
			Vector3.BACK * distance, Vector3(ring, 0, -1), FilmCamera3D.VIEW_POSITION
		)
		check_near(seen.r / ring, 0.0, 0.01, "the source of the ring from %s masses" % distance)


func test_a_wormhole_with_no_boundary_bends_light_far_from_its_throat():
	add(Wormhole3D.new(), {throat_radius = 2.0})
	for impact in [20.0, 100.0]:
		var ray = capture().trace_ray(Vector3(impact, 0, 1e6), Vector3.FORWARD)
		var square = (2.0 / impact) ** 2
		var expected = PI * square / 4.0 * (1.0 + 9.0 * square / 16.0)
		check_near(-ray.direction.x / expected, 1.0, 0.001, "the bend at %s m" % impact)


func test_a_ray_that_escapes_ends_where_it_is_as_good_as_straight():
	add(FieldSource3D.new(), {metric_model = HOLE, mass = 1.0})
	var ray = capture().trace_ray(Vector3(10, 0, 50), Vector3.FORWARD)
	check(ray.position.length() < 1e5, "an end near the hole, not %s" % ray.position)
	check_equal(ray.path[-1], ray.position, "the path's last point")
	check_near(ray.length / ray.position.length(), 1.0, 0.05, "the length over the distance")
	var onward = capture().trace_ray(ray.position, ray.direction)
	check_near(onward.direction, ray.direction, 0.000002, "the direction from there on")


func test_a_radius_that_was_set_is_kept_even_if_it_is_the_default():
	for type in ["FieldSource3D", "Wormhole3D"]:
		var node = ClassDB.instantiate(type)
		node.set("metric_model", HOLE)
		var default_radius = node.r_outer
		_check_copies(node, false, type + " with nothing set")
		node.r_outer = default_radius
		_check_copies(node, true, type + " set to its default")
		node.r_outer = 7.0
		_check_copies(node, true, type + " set to 7")
		node.bounded = false
		_check_copies(node, false, type + " unset again")
		node.bounded = true
		check_equal(node.r_outer, 7.0, "the radius that comes back")
		node.free()


func test_a_refused_radius_gives_no_boundary():
	var hole = add(FieldSource3D.new(), {metric_model = HOLE})
	check_refused(hole, "r_outer", [-1.0, NAN])
	check_refused(hole, "edge_fade", [-0.1, 1.1, NAN])
	check_equal(capture().get_field_params()[1], INF, "the radius in the parameters")


func test_a_fade_takes_the_bend_smoothly_to_zero_and_leaves_the_inside_alone():
	for type in ["FieldSource3D", "Wormhole3D"]:
		var node = add(ClassDB.instantiate(type), {r_outer = 4.0})
		node.set("metric_model", HOLE)
		var sharp = capture()
		node.edge_fade = 0.5
		var faded = capture()
		check(faded.get_hash() != sharp.get_hash(), "another hash")
		for pair in [[1.5, 1.0], [2.0, 1.0], [2.5, 0.84375], [3.0, 0.5], [4.0, 0.0]]:
			var point = Vector3.UP * pair[0]
			var expected = sharp.accel_at(point) * pair[1]
			check_near(faded.accel_at(point), expected, 1e-6, "the bend at %s m" % pair[0])
		var rim = [sharp, faded].map(
			func(it): return it.trace_ray(Vector3(3.9, 0, 9), Vector3.FORWARD).direction.x
		)
		check(absf(rim[1]) < 0.01 * absf(rim[0]), "next to no bend at the rim, not %s" % [rim])
		check_film_agrees(add_ray_film(Vector3(3, 0, 9), Vector3.FORWARD), "through a fade")
		node.free()


func _check_copies(node, is_bounded, subject):
	var scene = PackedScene.new()
	scene.pack(node)
	for copy in [node.duplicate(), scene.instantiate()]:
		add(copy)
		var bend = capture().accel_at(Vector3.UP * 20.0)
		check_equal([copy.bounded, bend == Vector3.ZERO], [is_bounded, is_bounded], subject)
		copy.free()
