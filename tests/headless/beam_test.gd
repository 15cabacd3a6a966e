extends "res://support/optics_case.gd"
## What a beam reports, and the tubes that it makes.


func test_a_beam_reports_nothing_until_it_is_updated():
	var wall = add_wall(2.0, {position = Vector3(0, 0, -4)})
	var beam = _add_beam({position = Vector3(0.1, 0.2, 0)})
	check(beam.get_result().is_empty() and beam.get_results().is_empty(), "no result")
	check(not beam.is_hitting() and beam.get_hit_node() == null, "no hit")
	await frames(2)
	check(beam.is_hitting(), "a hit")
	check_equal(beam.get_hit_node(), wall, "the node")
	check_near(beam.get_result().position, Vector3(0.1, 0.2, -4), 0.001, "the position")
	check_near(beam.get_result().length, 4.0, 0.001, "the length")


func test_a_fan_runs_from_left_to_right_in_its_own_space():
	var pose = random_pose()
	var beam = _add_beam({transform = pose, ray_count = 5, spread_deg = 80.0, width = 2.0})
	beam.force_update()
	check_equal(beam.get_results().size(), 5, "the ray count")
	for index in 5:
		var ray = beam.get_result(index)
		var heading = pose.basis * Optics.turned(deg_to_rad(40.0 - 20.0 * index))
		check_near(ray.direction, heading, 0.0001, "direction %d" % index)
		check_near(ray.path[0], pose * Vector3(index / 2.0 - 1.0, 0, 0), 0.0001, "its start")
	beam.ray_count = 1
	beam.force_update()
	check_near(beam.get_result().direction, -pose.basis.z, 0.0001, "a single ray's direction")
	check_near(beam.get_result().path[0], pose.origin, 0.0001, "its start")


func test_a_wide_beam_is_focused_by_a_luneburg_lens():
	add_field({metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 2.0})
	add_wall(1.0, {position = Vector3(0, 0, -2)})
	var beam = _add_beam({position = Vector3(0, 0.3, 4), ray_count = 9, width = 3.0})
	beam.force_update()
	for index in 9:
		check_near(beam.get_result(index).position, Vector3(0, 0, -2), 0.0012, "ray %d" % index)


func test_a_beam_goes_forward_in_time_round_a_spinning_hole():
	add_black_hole({mass = 1.0, spin = 0.9, r_outer = 30.0})
	var beam = _add_beam({position = Vector3(0, 0, 25), ray_count = 2, width = 8.0})
	beam.force_update()
	check_equal(beam.get_result(0).status, ABSORBED, "the status against the spin")
	check(beam.get_result(1).status != ABSORBED, "the ray that goes with the spin to pass")


func test_the_length_mask_and_parent_decide_what_stops_it():
	var holder = add_wall(2.0, {position = Vector3(0, 0, -1)})
	var walls = [1, 2].map(func(at): return add_wall(2.0, {position = Vector3(0, 0, -1 - at)}))
	walls[1].layers = 2
	var beam = _add_beam({position = Vector3(0.1, 0.2, 1)}, holder)
	for row in [
		[{}, walls[0]],
		[{exclude_parent = false}, holder],
		[{hit_mask = 2}, walls[1]],
		[{max_length = 2.9}, null],
	]:
		configure(beam, row[0]).force_update()
		check(beam.get_hit_node() == row[1], "to hit %s with %s" % [row[1], row[0]])
	check_near(beam.get_result().position, Vector3(0.1, 0.2, -2.9), 0.001, "the short beam's end")


func test_hit_changed_is_emitted_once_for_each_change():
	var beam = _add_beam({ray_count = 2, width = 4.0})
	var heard = []
	beam.hit_changed.connect(func(index, node): heard.append([index, node]))
	await frames(2)
	var box = add_box({position = Vector3(2, 0, -3)})
	await frames(2)
	box.position.z = -4.0
	await frames(2)
	check_equal(heard, [[1, box]], "the signals for a box in the right ray")
	heard.clear()
	box.position.x = -2.0
	await frames(2)
	check_equal(heard, [[0, box], [1, null]], "the signals as it moves to the left ray")
	heard.clear()
	box.free()
	check(beam.get_hit_node(0) == null, "no freed node")
	await frames(2)
	check_equal(heard, [[0, null]], "the signals once it is freed")


func test_it_notices_a_node_replaced_by_an_equal_one():
	var box = add_box({name = "Box", position = Vector3(0, 0, -3)})
	var beam = _add_beam()
	await frames(2)
	box.free()
	var twin = add_box({name = "Box", position = Vector3(0, 0, -3)})
	await frames(2)
	check_equal(beam.get_hit_node(), twin, "the node")


func test_it_follows_its_own_moves_and_a_changing_field():
	var lens = add_field({metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 2.0})
	var beam = _add_beam({position = Vector3(0, 0, 6)})
	for row in [[1.0, 2.0], [-0.5, 2.0], [-0.5, 4.0]]:
		beam.position.x = row[0]
		lens.r_outer = row[1]
		await frames(2)
		var exit = Optics.turned(asin(row[0] / row[1]))
		check_near(beam.get_result().direction, exit, TRACE_ERROR, "the exit for %s" % [row])


func test_a_listener_may_call_back_into_the_beam_and_free_it():
	var box = add_box({position = Vector3(0, 0, -3)})
	var beam = _add_beam({ray_count = 3})
	var id = beam.get_instance_id()
	var answers = []
	var listener = func(_index, _node):
		answers.append(beam.get_hit_node() == box)
		beam.ray_count = 1
		beam.force_update()
		beam.queue_free()
	beam.hit_changed.connect(listener)
	await frames(3)
	check_share(answers, 1.0, "of calls answered")
	check(not is_instance_id_valid(id), "the beam to be gone")


func test_a_hidden_beam_is_not_traced():
	add_box({position = Vector3(0, 0, -3)})
	var beam = _add_beam({visible = false})
	await frames(2)
	check(not beam.is_hitting(), "no hit")
	beam.show()
	await frames(2)
	check(beam.is_hitting(), "a hit once it is shown")


func test_the_tubes_follow_the_curve_in_the_beams_own_space():
	var pull = {metric_model = FieldSource3D.METRIC_ATTRACT, amp = 0.5}
	add_field(pull.merged({curve_type = FieldSource3D.CURVE_POLYNOMIAL}))
	var beam = _add_beam({position = Vector3(2, 0, 0), max_length = PI, thickness = 0.1})
	beam.rotation.z = 1.0
	beam.force_update()
	var off_circle = func(point):
		return Vector2(Vector2(point.x, point.z).length() - 2.0, point.y).length()
	var corners = _corners(beam)
	check_near(corners.map(off_circle).max(), 0.05, 0.01, "the tube's radius")
	var ends = corners.map(Vector3(0, 0, -2).distance_to)
	check(ends.min() < 0.06, "the tube to reach the end of a quarter turn")
	var middles = []
	for index in range(0, corners.size(), 3):
		middles.append((corners[index] + corners[index + 1] + corners[index + 2]) / 3.0)
	check(middles.map(off_circle).max() < 0.06, "no tube that cuts the corner")


func test_a_ray_that_escapes_is_drawn_to_the_greatest_length():
	add_field({r_outer = 1.0, position = Vector3(0, 0, -2), amp = 0.0})
	var beam = _add_beam({max_length = 30.0})
	beam.force_update()
	check_near(_corners(beam).map(func(at): return at.z).min(), -30.0, 0.02, "the tube's end")


func test_the_tubes_break_at_a_wormhole_and_leave_out_other_worlds():
	var portal = {chart = Wormhole3D.CHART_PORTAL, position = Vector3(0, 0, -3)}
	var mouths = add_mouths(portal, {chart = portal.chart, position = Vector3(20, 0, 0)})
	var beam = _add_beam({max_length = 10.0})
	beam.force_update()
	var corners = _corners(beam)
	var spans = range(0, corners.size(), 3).map(
		func(at):
			return absf(corners[at].x - corners[at + 1].x) + absf(corners[at].x - corners[at + 2].x)
	)
	check(spans.max() < 0.1, "no tube between the mouths")
	check(corners.any(func(at): return at.x > 19.0), "a tube from the other mouth")

	var child = add_world()
	mouths[1].reparent(child)
	link_mouth(mouths[0], mouths[1])
	var box = add_box({position = Vector3(20, 0, -3)}, child)
	beam.force_update()
	check_equal([beam.get_hit_node(), beam.get_result().scene_id], [box, 1], "the hit")
	check_near(_corners(beam).map(func(at): return at.length()).max(), 2.5, 0.02, "the tube's end")


func test_beams_and_probes_are_no_part_of_a_snapshot():
	add_field()
	var digest = capture().get_hash()
	_add_beam({thickness = 1.0})
	var probe = add(FieldProbe3D.new(), {position = Vector3(1, 0, 0)})
	await frames(3)
	check_equal(capture().get_hash(), digest, "the hash")
	check_equal(FrameSnapshotBus.get_snapshot().get_instance_paths().size(), 0, "the instances")
	check_equal(probe.get_child_count(), 0, "the probe's public children")


func test_a_beam_refuses_bad_values_and_keeps_the_old_ones():
	var beam = _add_beam({name = "Beam"})
	check_refused(beam, "ray_count", [0, 1025])
	check_refused(beam, "spread_deg", [-1.0, 361.0, NAN])
	for property in ["width", "max_length", "thickness"]:
		check_refused(beam, property, [-1.0, NAN, INF])
	configure(beam, {ray_count = 1024, spread_deg = 360.0}).force_update()
	check_equal(beam.get_results().size(), 1024, "the rays of the widest fan")
	for index in [-1, 1024]:
		check(beam.get_result(index).is_empty(), "no result at %d" % index)
		messages.claim(["Beam"])


func test_a_trapped_or_misplaced_beam_has_finite_tubes():
	messages.tolerate_engine()
	add_black_hole({mass = 1.0, spin = 0.5})
	var beam = _add_beam({name = "Beam", max_length = 1.0e6})
	for place in [Vector3.ZERO, Vector3(0.55, 0, 0), Vector3(1.9, 0, 0), Vector3(NAN, 0, 0)]:
		beam.position = place
		beam.force_update()
		var corners = Array(beam.get_mesh().get_faces())
		check(corners.all(func(at): return at.is_finite()), "finite tubes at %s" % place)
	await frames(4)
	check(messages.claim(["Beam"]) <= 1, "no stream of errors")


func _add_beam(properties = {}, parent = self):
	return add(RayBeam3D.new(), properties, parent)


## The corners of the tubes' triangles, in the world.
func _corners(beam):
	return Array(beam.global_transform * beam.get_mesh().get_faces())
