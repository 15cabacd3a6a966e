extends "res://support/scene_case.gd"
## The reference tracer against straight lines, circles and Bouguer's integral.

const Optics = preload("res://support/optics.gd")

const ACCURACY = 0.0002


func test_a_hit_reports_where_what_and_how_far():
	var wall = add_wall(10.0, {position = Vector3(0, 0, -4)})
	var ray = capture().trace_ray(Vector3.ZERO, Vector3(3, 0, -4))
	check_equal(ray.status, SceneSnapshot.STATUS_HIT, "the status")
	check_equal(ray.node, wall, "the node")
	check_near(ray.position, Vector3(3, 0, -4), ACCURACY, "the position")
	check_near(ray.direction, Vector3(0.6, 0, -0.8), ACCURACY, "the direction")
	check_near(ray.normal, Vector3.BACK, 0.001, "the normal")
	check_near(ray.length, 5.0, ACCURACY, "the length")
	check(ray.scene_id is int, "a scene id")
	check_near(ray.path[0], Vector3.ZERO, ACCURACY, "the start of the path")
	check_near(ray.path[-1], ray.position, ACCURACY, "the end of the path")


func test_a_ray_that_meets_nothing_escapes_unbent():
	add_box({position = Vector3(0, 0, 9)})
	add_field({position = Vector3(6, 0, -9)})
	var ray = capture().trace_ray(Vector3.ZERO, Vector3.FORWARD)
	check_equal(ray.status, SceneSnapshot.STATUS_ESCAPED, "the status")
	check_near(ray.direction, Vector3.FORWARD, 0.000001, "the direction")
	check(ray.node == null, "no node")


func test_a_ray_stops_at_its_greatest_length():
	add_wall(2.0, {position = Vector3(0, 0, -4)})
	var ray = capture().trace_ray(Vector3.ZERO, Vector3.FORWARD, 3.0)
	check_equal(ray.status, SceneSnapshot.STATUS_EXHAUSTED, "the status")
	check_near(ray.position, Vector3(0, 0, -3), ACCURACY, "the position")
	check_near(ray.length, 3.0, ACCURACY, "the length")


func test_a_layer_mask_and_exclusions_let_a_ray_pass():
	var walls = []
	for index in 3:
		walls.append(add_wall(2.0, {position = Vector3(0, 0, -1 - index), layers = 1 << index}))
	var trace = capture()
	var start = Vector3(0.1, 0.2, 0)
	check_equal(trace.trace_ray(start, Vector3.FORWARD, INF, 6).node, walls[1], "the masked hit")
	var ids = walls.map(func(wall): return wall.get_instance_id())
	var ray = trace.trace_ray(start, Vector3.FORWARD, INF, 7, [ids[0], ids[1]])
	check_equal(ray.node, walls[2], "the hit past the exclusions")
	ray = trace.trace_ray(start, Vector3.FORWARD, INF, 1, [ids[0]])
	check_equal(ray.status, SceneSnapshot.STATUS_ESCAPED, "the status with both")


func test_a_constant_pull_holds_light_on_a_circle():
	add_field(
		{
			metric_model = FieldSource3D.METRIC_ATTRACT,
			curve_type = FieldSource3D.CURVE_POLYNOMIAL,
			amp = 0.5,
		}
	)
	var ray = capture().trace_ray(Vector3(2, 0, 0), Vector3.FORWARD, TAU)
	check_near(ray.position, Vector3(-2, 0, 0), ACCURACY * TAU, "the end of half a turn")
	check_near(ray.direction, Vector3.BACK, ACCURACY, "the direction there")
	var on_circle = Array(ray.path).map(func(point): return absf(point.length() - 2.0) < 0.001)
	check_share(on_circle, 1.0, "of the path on the circle")

	var endless = capture().trace_ray(Vector3(2, 0, 0), Vector3.FORWARD)
	check_equal(endless.status, SceneSnapshot.STATUS_EXHAUSTED, "the status of an endless orbit")

	# This wall stands a quarter of a turn on, and faces +X.
	add_wall(1.0, {position = Vector3(0, 0.1, -2), rotation = Vector3(0, PI / 2.0, 0)})
	var stopped = capture().trace_ray(Vector3(2, 0, 0), Vector3.FORWARD)
	check_near(stopped.position, Vector3(0, 0, -2), ACCURACY * PI, "the hit")
	check_near(stopped.length, PI, ACCURACY * PI, "the length along the arc")


func test_a_black_hole_bends_light_as_bouguers_integral_says():
	add_black_hole({r_outer = 5.0})
	var index = Optics.black_hole_index.bind(0.25)
	for miss in [1.3, 2.0, 4.5]:
		var angle = Optics.deflection(index, 5.0, miss, Optics.photon_sphere_radius(0.25))
		var ray = capture().trace_ray(Vector3(miss, 0, 10), Vector3.FORWARD)
		check_near(
			ray.direction, Optics.turned(angle), ACCURACY, "the exit for a miss of %s" % miss
		)


func test_the_shadow_ends_at_an_impact_parameter_of_three_root_three_masses():
	var hole = add_black_hole({r_outer = 20.0})
	for mass in [0.25, 1.0]:
		hole.mass = mass
		var edge = Optics.critical_impact(mass) / (Optics.black_hole_index(10.0, mass) * 10.0)
		for side in [[0.999, SceneSnapshot.STATUS_ABSORBED], [1.001, SceneSnapshot.STATUS_ESCAPED]]:
			var ray = capture().trace_ray(Vector3(0, 0, 10), Optics.turned(asin(edge * side[0])))
			check_equal(ray.status, side[1], "the status at %s of the edge" % side[0])


func test_a_small_distant_field_is_not_stepped_over():
	var curve = FieldSource3D.CURVE_POLYNOMIAL
	add_field({position = Vector3(0, 0, -50), r_outer = 0.05, amp = 4.0, curve_type = curve})
	var angle = Optics.deflection(func(r): return exp(4.0 * r), 0.05, 0.02, 0.0)
	var ray = capture().trace_ray(Vector3(0.02, 0, 0), Vector3.FORWARD)
	check_near(ray.direction, Optics.turned(angle), ACCURACY, "the exit")


func test_no_ray_leaks_through_a_shared_edge_or_corner():
	var box = add_box({basis = random_rotation()})
	configure(box.mesh, {subdivide_width = 3, subdivide_height = 3, subdivide_depth = 3})
	box.material_override = material_of(Color.WHITE, {cull_mode = BaseMaterial3D.CULL_DISABLED})
	var snapshot = capture()
	var corners = box.mesh.get_faces()
	var stopped = []
	for index in corners.size():
		var neighbour = corners[index - index % 3 + (index + 1) % 3]
		for target in [corners[index], (corners[index] + neighbour) / 2.0]:
			var ray = snapshot.trace_ray(Vector3.ZERO, box.basis * target)
			stopped.append(ray.status == SceneSnapshot.STATUS_HIT)
	check_share(stopped, 1.0, "of rays stopped")


func test_a_curved_ray_retraces_its_path_when_reversed():
	add_field({position = Vector3(1, 0, 0), amp = 0.2, basis = random_rotation()})
	add_black_hole({position = Vector3(-2, 2, 0), mass = 0.1})
	var snapshot = capture()
	var start = Vector3(0, -1, 3)
	var out = snapshot.trace_ray(start, Vector3.FORWARD, 5.0)
	var back = snapshot.trace_ray(out.position, -out.direction, 5.0)
	check(out.direction.angle_to(Vector3.FORWARD) > 0.05, "a bent ray")
	check_near(back.position, start, 10.0 * ACCURACY, "the return")
