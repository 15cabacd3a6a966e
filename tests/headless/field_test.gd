extends "res://support/scene_case.gd"
## The bend of each model, shape, curve and flag against its closed form, and the bound on it.

const Optics = preload("res://support/optics.gd")

const SLANT = Vector3(2, -3, 6) / 7.0
const CLOSE = 0.00002


func test_repelling_and_attracting_fields_point_away_from_and_at_the_centre():
	var middle = Vector3(1, 2, 3)
	var field = add_field({position = middle, amp = 0.5})
	check_near(_accel(middle + SLANT), SLANT * 0.4, CLOSE, "the repelling bend")
	field.metric_model = FieldSource3D.METRIC_ATTRACT
	check_near(_accel(middle + SLANT), SLANT * -0.4, CLOSE, "the attracting bend")
	check(_accel(middle).is_finite(), "a finite bend at the very centre")


func test_each_curve_follows_its_formula_between_the_radii():
	var curves = {
		FieldSource3D.CURVE_LINEAR: func(u): return 1.0 - u,
		FieldSource3D.CURVE_POWER: func(u): return pow(1.0 - u, 0.75),
		FieldSource3D.CURVE_POLYNOMIAL: func(u): return 0.75 + 0.5 * u - u * u,
		FieldSource3D.CURVE_EXPONENTIAL: func(u): return exp(-0.75 * u),
	}
	var field = add_field({r_inner = 1.0, r_outer = 5.0, amp = 0.5})
	configure(field, {curve_a = 0.75, curve_b = 0.5, curve_c = -1.0})
	for curve in curves:
		field.curve_type = curve
		for r in [0.5, 1.5, 3.0, 4.9]:
			var expected = SLANT * 0.5 * curves[curve].call(maxf((r - 1.0) / 4.0, 0.0))
			check_near(_accel(SLANT * r), expected, CLOSE, "curve %d at r = %s" % [curve, r])
		check_equal(_accel(SLANT * 5.01), Vector3.ZERO, "curve %d outside" % curve)


func test_a_curve_is_clamped_between_zero_and_one():
	add_field({curve_type = FieldSource3D.CURVE_POLYNOMIAL, curve_a = 2.0, curve_b = -4.0})
	check_near(_accel(SLANT * 0.5), SLANT * 0.1, CLOSE, "the bend where the curve is 1.6")
	check_near(_accel(SLANT * 4.0), Vector3.ZERO, CLOSE, "the bend where the curve is -1.2")


func test_a_custom_curve_is_sampled_and_its_edits_are_noticed():
	var curve = Curve.new()
	for point in [Vector2(0, 0.2), Vector2(0.4, 0.9), Vector2(1, 0.1)]:
		curve.add_point(point)
	add_field({curve_type = FieldSource3D.CURVE_CUSTOM, custom_curve = curve, amp = 1.0})
	for peak in [0.9, 0.4]:
		curve.set_point_value(1, peak)
		for u in [0.1, 0.4, 0.75]:
			check_near(_accel(SLANT * 5.0 * u), SLANT * curve.sample(u), 0.003, "u = %s" % u)


func test_a_box_measures_distance_by_the_largest_coordinate():
	add_field({shape_type = FieldSource3D.SHAPE_BOX, amp = 1.0})
	var corner = Vector3(4, -3.5, 3)
	check_near(_accel(corner), corner.normalized() * 0.2, CLOSE, "the bend beyond the sphere")
	check_equal(_accel(Vector3(1, 5.1, 1)), Vector3.ZERO, "the bend outside the box")


func test_a_rotated_box_takes_its_shape_along():
	add_field({shape_type = FieldSource3D.SHAPE_BOX, amp = 1.0, rotation = Vector3(0, PI / 4, 0)})
	var expected = Vector3.RIGHT * (1.0 - 6.0 / sqrt(2.0) / 5.0)
	check_near(_accel(Vector3(6, 0, 0)), expected, CLOSE, "the bend toward a turned edge")
	check_equal(_accel(Vector3(4, 0, 4)), Vector3.ZERO, "the bend beyond a turned face")


func test_flags_invert_and_hollow_a_field():
	var field = add_field({r_inner = 1.0, amp = 1.0})
	var invert = FieldSource3D.FLAG_INVERT_SIGN
	var hollow = FieldSource3D.FLAG_HOLLOW
	for row in [
		[0, 1.0, 0.5], [invert, -1.0, -0.5], [hollow, 0.0, 0.5], [invert | hollow, 0, -0.5]
	]:
		field.mode_flags = row[0]
		check_near(_accel(SLANT * 0.5), SLANT * row[1], CLOSE, "the core with flags %d" % row[0])
		check_near(_accel(SLANT * 3.0), SLANT * row[2], CLOSE, "the shell with flags %d" % row[0])


func test_scale_stretches_a_repelling_field_but_keeps_its_strength():
	var field = add_field({amp = 1.0, scale = Vector3(2, 2, 2)})
	check_near(_accel(SLANT * 8.0), SLANT * 0.2, CLOSE, "the bend under even scale")
	field.scale = Vector3(4, 1, 0.5)
	check_near(_accel(Vector3(10, 0, 0)), Vector3(0.5, 0, 0), CLOSE, "the stretched axis")
	check_near(_accel(Vector3(4, 2, 1)).length(), 0.4, CLOSE, "the strength off the axes")
	check_equal(_accel(Vector3(0, 0, 3)), Vector3.ZERO, "the squeezed axis")


func test_a_black_hole_bends_by_the_gradient_of_its_index():
	add_black_hole({mass = 0.5, r_outer = 5.0})
	for r in [0.4, 1.0, 4.9]:
		var expected = Optics.black_hole_accel(SLANT * r, 0.5)
		check_near(_accel(SLANT * r), expected, 0.0001 * expected.length(), "r = %s" % r)
	check_equal(_accel(SLANT * 5.01), Vector3.ZERO, "the bend outside")


func test_a_black_hole_ignores_curves_and_flags():
	var hole = add_black_hole({r_inner = 3.0, amp = 2.0, curve_type = FieldSource3D.CURVE_POWER})
	hole.mode_flags = FieldSource3D.FLAG_INVERT_SIGN | FieldSource3D.FLAG_HOLLOW
	check_near(_accel(SLANT * 2.0), Optics.black_hole_accel(SLANT * 2.0, 0.25), CLOSE, "the bend")


func test_a_black_hole_in_a_box_keeps_its_round_index():
	add_black_hole({shape_type = FieldSource3D.SHAPE_BOX})
	var corner = Vector3(4, 4, 4)
	check_near(_accel(corner), Optics.black_hole_accel(corner, 0.25), CLOSE, "the bend")


func test_a_scaled_black_hole_is_a_scaled_lens():
	var pose = Transform3D(random_rotation() * Basis.from_scale(Vector3(2, -1, 0.5)), Vector3.ONE)
	add_black_hole({transform = pose})
	var local = SLANT * 1.5
	# Gradients transform by the inverse transpose.
	var expected = pose.basis.inverse().transposed() * Optics.black_hole_accel(local, 0.25)
	check_near(_accel(pose * local), expected, 0.0001, "the bend")


func test_any_number_of_overlapping_fields_add_up():
	var middles = []
	for _index in 300:
		middles.append(random_vector(3.0))
		add_field({position = middles.back()})
	var snapshot = capture()
	for _sample in 20:
		var point = random_vector(4.0)
		var expected = Vector3.ZERO
		for middle in middles:
			var strength = 0.1 * maxf(1.0 - point.distance_to(middle) / 5.0, 0.0)
			expected += middle.direction_to(point) * strength
		check_near(snapshot.accel_at(point), expected, 0.0005, "the bend at %s" % point)


func test_kmax_bounds_the_bend_everywhere():
	var fields = []
	for index in 24:
		var stretch = Basis.from_scale(Vector3.ONE + random_vector(0.7))
		var field = add_field(
			{transform = Transform3D(random_rotation() * stretch, random_vector(20))}
		)
		configure(field, {metric_model = index % 3, shape_type = index % 2, curve_type = index % 4})
		configure(field, {r_outer = random.randf_range(0.3, 6.0), amp = random.randf_range(-2, 2)})
		# A parabola whose peak lies between the radii.
		configure(field, {curve_a = 0.1, curve_b = 3.0, curve_c = -3.0})
		fields.append(field)
	var snapshot = capture()
	var bounded = []
	for field in fields:
		for _sample in 200:
			var point = field.global_transform * random_vector(field.r_outer)
			if point.abs()[point.abs().max_axis_index()] < 32.0:
				bounded.append(
					snapshot.kmax_at(point) >= snapshot.accel_at(point).length() * 0.9999
				)
	check_share(bounded, 1.0, "of points within the bound")


func test_kmax_sums_the_peaks_of_the_fields_in_a_cell():
	add_field({amp = 0.25})
	add_field({amp = -0.5})
	var snapshot = capture()
	check_near(snapshot.kmax_at(SLANT * 0.01), 0.75, 0.001, "kmax at the centre")
	check_equal(snapshot.kmax_at(Vector3(25, 25, 25)), 0.0, "kmax far from any field")


func test_kmax_is_infinite_at_a_singularity():
	var hole = add_black_hole({position = Vector3(0.3, 0.3, 0.3)})
	check_equal(capture().kmax_at(hole.position), INF, "kmax")


func test_the_grid_reaches_32_metres_from_its_centre_and_is_zero_far_beyond():
	var middle = Vector3(5000, 0, 0)
	add_field({position = middle, r_outer = 100.0})
	check_equal(capture().kmax_at(middle), 0.0, "kmax outside the grid")
	var snapshot = SceneSnapshot.capture(self, middle)
	for offset in [Vector3.ONE * 31.9, Vector3.ONE * -31.9]:
		check(snapshot.kmax_at(middle + offset) > 0.0, "a bound at %s from the centre" % offset)


func _accel(point):
	return capture().accel_at(point)
