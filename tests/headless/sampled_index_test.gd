extends "res://support/optics_case.gd"
## Fields whose index comes from an array of samples.

const Integrator = preload("res://support/integrator.gd")

const UNEVEN = Vector3i(5, 4, 7)


func test_the_index_passes_through_every_sample():
	var field = _add_random_grid()
	field.transform = random_pose().scaled_local(Vector3(1.5, 1, -0.7))
	var snapshot = capture()
	var first = field.transform * _middle(Vector3i.ZERO, UNEVEN)
	for index in field.indices.size():
		var place = field.transform * _middle(_cell(index, UNEVEN), UNEVEN)
		var expected = log(field.indices[index] / field.indices[0])
		check_near(Integrator.rise(snapshot, first, place, 120), expected, 0.001, "ln n")


func test_the_bend_has_no_jump_between_cells():
	_add_random_grid()
	var snapshot = capture()
	var from = Vector3(-3.99, -3.9, 3.95)
	var bends = range(4001).map(func(at): return snapshot.accel_at(from.lerp(-from, at / 4000.0)))
	var jumps = range(4000).map(func(at): return bends[at].distance_to(bends[at + 1]))
	var strongest = bends.map(func(bend): return bend.length()).max()
	check(strongest > 0.05, "a bend")
	check(jumps.max() < 0.03 * strongest, "no jump, not one of %s" % jumps.max())


func test_rays_follow_the_index_that_was_sampled():
	var index = func(x, y, z): return exp(0.3 * exp(-(pow(x - 0.3, 2.0) + y * y + z * z) / 2.0))
	var size = Vector3i(32, 28, 30)
	var samples = PackedFloat32Array()
	for at in size.x * size.y * size.z:
		var place = _middle(_cell(at, size), size)
		samples.append(index.call(place.x, place.y, place.z))
	var field = _add_grid(size, samples)
	field.transform = random_pose().scaled_local(Vector3(1.2, 1, 0.8))
	var law = Integrator.new()
	law.add_lens(field, index)
	for start in [Vector3(1, 0.4, 5), Vector3(-0.5, -1, 5), Vector3(0.2, 0.6, 0.5)]:
		var origin = field.transform * start
		var direction = -field.basis.z.normalized()
		var exit = law.follow(origin, direction, 12.0).direction
		check_both(origin, direction, escape(exit), "a start at %s" % start)


func test_the_film_agrees_with_trace_ray_through_rough_samples():
	add_clutter()
	_add_random_grid().rotation = Vector3(0.3, 0.5, 0)
	var film = add_film({position = Vector3(0, 0.5, 9), fov = 50.0, tolerance = FINE})
	check_film_agrees(film, "through the grid", 0.98, 2)


func test_the_offset_and_scale_apply_to_each_sample():
	var field = _add_random_grid()
	var expected = capture().accel_at(Vector3.ONE)
	field.indices = Array(field.indices).map(func(index): return (index - 2.0) / -0.5)
	configure(field, {index_offset = 2.0, index_scale = -0.5})
	check_near(capture().accel_at(Vector3.ONE), expected, 0.0001, "the bend")
	field.index_offset = 4.0
	check(capture().accel_at(Vector3.ONE).length() < 0.6 * expected.length(), "a weaker bend")


func test_a_sphere_cuts_off_the_corners_of_the_grid():
	var field = _add_random_grid()
	check(capture().accel_at(Vector3(3, 3, 3)).length() > 0.0, "a bend in the box's corner")
	check_equal(capture().accel_at(Vector3(0, 4.01, 0)), Vector3.ZERO, "the bend outside")
	field.shape_type = FieldSource3D.SHAPE_SPHERE
	check_equal(capture().accel_at(Vector3(3, 3, 3)), Vector3.ZERO, "the bend in the corner")


func test_an_axis_of_one_sample_is_even():
	var field = _add_grid(Vector3i(1, 3, 1), [1.0, 1.1, 1.3])
	check_no_warning(field, "a column of samples")
	var bend = capture().accel_at(Vector3(2, 0.5, -3))
	check(bend.y > 0.01, "a bend toward the higher index")
	check_near(bend, Vector3(0, capture().accel_at(Vector3(0, 0.5, 0)).y, 0), 0.00001, "the bend")
	configure(field, {index_grid_size = Vector3i.ONE, indices = [1.5]})
	check_both(Vector3(1, 1, 6), Vector3.FORWARD, escape(Vector3.FORWARD), "a single sample")


func test_new_samples_are_noticed_and_old_snapshots_keep_theirs():
	var field = _add_grid(Vector3i(2, 1, 1), [1.0, 1.2])
	var before = capture()
	var bend = before.accel_at(Vector3.ZERO)
	field.indices = [1.2, 1.0]
	check_near(capture().accel_at(Vector3.ZERO), -bend, 0.00001, "the new bend")
	check_equal(before.accel_at(Vector3.ZERO), bend, "the old snapshot's bend")
	check(capture().get_hash() != before.get_hash(), "another hash")
	field.indices[0] = 1.0
	field.indices[1] = 1.2
	check_equal(capture().get_hash(), before.get_hash(), "the hash after edits by element")
	field.index_grid_size = Vector3i(1, 1, 2)
	check_near(capture().accel_at(Vector3.ZERO), Vector3(0, 0, bend.x), 0.00001, "the bend in Z")


func test_kmax_bounds_rough_samples():
	_add_random_grid().scale = Vector3(0.5, 1, 2)
	var snapshot = capture()
	var bounded = []
	for _sample in 1000:
		var point = random_vector(4.0) * Vector3(0.5, 1, 2)
		bounded.append(snapshot.kmax_at(point) >= snapshot.accel_at(point).length() * 0.9999)
	check_share(bounded, 1.0, "of points within the bound")


func test_bad_samples_give_a_warning_for_each_cause_and_no_bend():
	var field = _add_grid(Vector3i(2, 1, 1), [1.0, 1.2])
	var film = add_ray_film(Vector3(0, 0, 6), Vector3.FORWARD)
	var warnings = {}
	for samples in [[], [1.0, 1.1, 1.2], [1.0, NAN], [1.0, INF], [1.0, 0.0], [-1.0, -2.0]]:
		field.indices = samples
		check_warned(field, str(samples))
		warnings[str(field.get_warnings())] = true
		check_both(film.position, Vector3.FORWARD, escape(Vector3.FORWARD), str(samples))
		check_finite(film)
	check(warnings.size() >= 3, "warnings that differ with the cause, not %s" % [warnings.keys()])
	field.index_offset = 3.0
	check_no_warning(field, "samples that the offset makes positive")
	field.index_grid_size = Vector3i.ZERO
	check_warned(field, "a grid of no size")


func _add_grid(size, samples):
	var field = add_field({metric_model = FieldSource3D.METRIC_SAMPLED, r_outer = 4.0})
	field.shape_type = FieldSource3D.SHAPE_BOX
	return configure(field, {index_grid_size = size, indices = samples})


func _add_random_grid():
	var count = UNEVEN.x * UNEVEN.y * UNEVEN.z
	return _add_grid(UNEVEN, range(count).map(func(_at): return random.randf_range(1.0, 1.2)))


func _cell(index, size):
	@warning_ignore("integer_division")
	return Vector3i(index % size.x, index / size.x % size.y, index / (size.x * size.y))


func _middle(cell, size):
	return ((Vector3(cell) + Vector3.ONE / 2.0) / Vector3(size) - Vector3.ONE / 2.0) * 8.0
