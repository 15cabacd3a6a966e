extends "res://support/optics_case.gd"
## Many rays in one call.

const KEYS = ["status", "position", "direction", "normal", "length", "scene_id", "redshift"]


func test_a_batch_gives_what_each_ray_gives_alone():
	add_clutter()
	add_black_hole({spin = 0.8, position = Vector3(1.5, 0, 0)})
	var portal = {chart = Wormhole3D.CHART_PORTAL, throat_radius = 3.0}
	add_mouths(portal.merged({position = Vector3(-2, 0, 3)}), portal, add_world())
	var origins = range(200).map(func(_at): return Vector3(0, 0, 8) + random_vector(1.0))
	var directions = origins.map(func(origin): return random_vector(3.0) - origin)
	var snapshot = capture()
	for backward in [false, true]:
		var batch = snapshot.trace_rays(origins, directions, INF, 1, [], backward)
		var same = []
		for index in 200:
			var ray = snapshot.trace_ray(origins[index], directions[index], INF, 1, [], backward)
			same.append(batch.node_id[index] == (ray.node.get_instance_id() if ray.node else 0))
			for key in KEYS:
				same.append(_distance(batch[key][index], ray[key]) < 0.00001)
		check_share(same, 1.0, "of values alike")
		check([HIT, ESCAPED, ABSORBED].all(batch.status.has), "every kind of ending")
		check(1 in batch.scene_id, "a ray in the other world")


func test_one_origin_may_serve_every_direction():
	add_field({metric_model = FieldSource3D.METRIC_FISHEYE})
	var directions = range(50).map(func(at): return Optics.turned(at / 50.0))
	var batch = capture().trace_rays([Vector3(0, 0, 5)], directions)
	for key in KEYS + ["node_id"]:
		check(typeof(batch[key]) > TYPE_ARRAY, "a packed array under " + key)
		check_equal(batch[key].size(), 50, "the size under " + key)
	for index in 50:
		check_near(batch.position[index], Vector3(0, 0, -5), 10.0 * TRACE_ERROR, "the focus")
		check_near(batch.direction[index], Optics.turned(-index / 50.0), TRACE_ERROR, "the exit")


func test_the_length_mask_and_exclusions_apply():
	var ids = []
	for index in 3:
		var wall = add_wall(2.0, {position = Vector3(0, 0, -1 - index), layers = 1 << index})
		ids.append(wall.get_instance_id())
	for row in [[[INF, 6], ids[1]], [[INF, 7, [ids[0], ids[1]]], ids[2]], [[0.5], 0]]:
		var batch = capture().callv(
			"trace_rays", [[Vector3(0.1, 0.2, 0)], [Vector3.FORWARD]] + row[0]
		)
		check_equal(batch.node_id[0], row[1], "the node with %s" % [row[0]])
		check_equal(batch.status[0], HIT if row[1] else EXHAUSTED, "the status")


func test_no_rays_give_empty_arrays():
	var batch = capture().trace_rays([], [])
	for key in KEYS + ["node_id"]:
		check_equal(batch[key].size(), 0, "the size under " + key)


func test_several_threads_may_trace_while_a_film_renders():
	add_black_hole()
	var film = add_film({live = true, position = Vector3(0, 0, 8)})
	var directions = range(100).map(func(at): return Optics.turned(at / 200.0))
	var snapshot = capture()
	var trace = func(): return snapshot.trace_rays([Vector3(0, 0, 8)], directions)
	var threads = [Thread.new(), Thread.new()]
	for thread in threads:
		thread.start(trace)
	await live_frames(film)
	var expected = trace.call()
	for thread in threads:
		check(thread.wait_to_finish() == expected, "the main thread's answer")


func test_bad_arguments_give_one_error_and_nothing():
	var ahead = [Vector3.FORWARD, Vector3.FORWARD, Vector3.FORWARD]
	for arguments in [
		[[Vector3.ZERO, Vector3.ONE], ahead],
		[[], ahead],
		[[Vector3(NAN, 0, 0)], ahead],
		[[Vector3.ZERO], ahead + [Vector3.ZERO, Vector3.ZERO]],
		[[Vector3.ZERO], ahead + [Vector3(INF, 0, 0)]],
		[[Vector3.ZERO], ahead, NAN],
		[[Vector3.ZERO], ahead, -1.0],
	]:
		check_equal(capture().callv("trace_rays", arguments), {}, "the answer to %s" % [arguments])
		check_logged_once()


func test_more_rays_than_the_limit_are_refused():
	var directions = PackedVector3Array()
	directions.resize(16_777_217)
	directions.fill(Vector3.FORWARD)
	check(capture().trace_rays([Vector3.ZERO], directions).is_empty(), "no answer")
	check_logged_once()
