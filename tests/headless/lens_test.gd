extends "res://support/optics_case.gd"
## The index models against their closed forms and a separate integration.

const Integrator = preload("res://support/integrator.gd")

const MODELS = [
	FieldSource3D.METRIC_LUNEBURG,
	FieldSource3D.METRIC_FISHEYE,
	FieldSource3D.METRIC_EATON,
	FieldSource3D.METRIC_ROD,
	FieldSource3D.METRIC_MIRAGE,
]
## Places across a lens, as shares of its radius.
const OFFSETS = [Vector3(0.1, 0.05, 0), Vector3(-0.3, 0.4, 0), Vector3(0, -0.95, 0)]


func test_each_model_bends_by_the_gradient_of_its_index_under_any_transform():
	for model in MODELS:
		var lens = _add_lens(model, {transform = _stretched_pose(), amp = 0.3, curve_a = 0.8})
		# Curves and flags belong to the other models.
		configure(lens, {r_inner = 2.0, mode_flags = 3, curve_type = FieldSource3D.CURVE_POWER})
		var law = _integrator_for([lens])
		for _sample in 30:
			var point = lens.transform * random_vector(3.0)
			var expected = law.accel_at(point)
			var allowed = 0.0001 * (expected.length() + 0.01)
			check_near(capture().accel_at(point), expected, allowed, "model %d's bend" % model)
		lens.free()


func test_a_luneburg_lens_brings_parallel_rays_to_its_far_rim():
	var pose = _add_lens(FieldSource3D.METRIC_LUNEBURG).transform
	var ahead = -pose.basis.z
	for offset in OFFSETS:
		var exit = -offset + Vector3.FORWARD * sqrt(1.0 - offset.length_squared())
		check_both(_start(pose, offset), ahead, escape(pose.basis * exit), str(offset))
	add_wall(1.0, {transform = pose.translated_local(Vector3(0, 0, -3))})
	for offset in OFFSETS:
		check_both(_start(pose, offset), ahead, hit(pose * Vector3(0, 0, -3)), str(offset))


func test_a_fish_eye_brings_a_point_of_its_rim_to_the_opposite_one():
	var pose = _add_lens(FieldSource3D.METRIC_FISHEYE).transform
	var source = pose * Vector3(0, 0, 3)
	for offset in OFFSETS:
		var exit = escape(pose.basis * (Vector3.FORWARD - offset))
		check_both(source, pose.basis * (Vector3.FORWARD + offset), exit, str(offset))
	add_wall(1.0, {transform = pose.translated_local(Vector3(0, 0, -3))})
	for offset in OFFSETS:
		var image = hit(pose * Vector3(0, 0, -3))
		check_both(source, pose.basis * (Vector3.FORWARD + offset), image, str(offset))


func test_an_eaton_lens_sends_each_ray_back_on_the_other_side():
	var pose = _add_lens(FieldSource3D.METRIC_EATON).transform
	for offset in OFFSETS:
		check_both(_start(pose, offset), -pose.basis.z, escape(pose.basis.z), str(offset))
	add_wall(9.0, {transform = pose * aim(Vector3(0, 0, 6), Vector3.BACK)})
	for offset in OFFSETS:
		var back = hit(pose * (Vector3(0, 0, 6) - offset * 3.0)).merged({length = 11.0})
		check_both(_start(pose, offset), -pose.basis.z, back, str(offset))


func test_a_rod_swings_rays_about_its_axis():
	var settings = {shape_type = FieldSource3D.SHAPE_BOX, amp = 0.6}
	var pose = _add_lens(FieldSource3D.METRIC_ROD, settings).transform
	var wall = add_wall(6.0)
	for depth in [1.0, PI / 1.2, PI / 0.6]:
		wall.transform = pose.translated_local(Vector3(0, 0, 3.0 - depth))
		for offset in OFFSETS:
			var height = asinh(sinh(0.6 * 3.0 * offset.length()) * cos(0.6 * depth)) / 0.6
			var place = wall.transform * (offset.normalized() * height)
			check_both(_start(pose, offset), -pose.basis.z, hit(place), "a depth of %s" % depth)


func test_a_mirage_turns_back_flat_rays_and_lets_steep_ones_through():
	_add_air(0.002)
	var limit = sqrt(2.0 * 0.002)
	var eye = Vector3(0, 1, 90)
	for dip in [0.4 * limit, 0.95 * limit]:
		check_both(eye, _dipping(dip), escape(_dipping(-dip)), "a dip of %s" % dip)
	for dip in [1.1 * limit, 0.5]:
		var below = acos(cos(dip) / (1.0 - 0.002))
		check_both(eye, _dipping(dip), escape(_dipping(below)), "a dip of %s" % dip)


func test_a_mirage_shows_the_sky_where_the_road_is():
	var road = configure(PlaneMesh.new(), {size = Vector2(200, 200)})
	add_mesh(road)
	var air = _add_air(0.002)
	var eye = Vector3(0, 1, 90)
	check_both(eye, _dipping(0.05), escape(_dipping(-0.05)), "hot air")
	air.hide()
	check_both(eye, _dipping(0.05), hit(eye + _dipping(0.05) / sin(0.05)), "still air")


func test_cold_air_bends_rays_down():
	_add_air(-0.002)
	var below = acos(cos(0.03) / 1.002)
	check_both(Vector3(0, 1, 90), _dipping(0.03), escape(_dipping(below)), "cold air")


func test_a_stretched_and_mirrored_lens_follows_the_law():
	for model in MODELS:
		var lens = _add_lens(model, {transform = _stretched_pose(), amp = 0.3, curve_a = 0.8})
		var law = _integrator_for([lens])
		for offset in [Vector3(0.6, 0.3, 0), Vector3(-0.5, 0.6, 0)]:
			var origin = _start(lens.transform, offset)
			var direction = -lens.basis.z.normalized()
			var exit = law.follow(origin, direction, 20.0).direction
			check_both(origin, direction, escape(exit), "model %d" % model)
		lens.free()


func test_overlapping_models_add_their_bends():
	var lenses = _add_mixture()
	var law = _integrator_for(lenses)
	for offset in [Vector3(1.5, 1, 6), Vector3(-2, 0.5, 6), Vector3(0.5, -2, 6)]:
		var exit = law.follow(offset, Vector3.FORWARD, 25.0).direction
		check_both(offset, Vector3.FORWARD, escape(exit), "a start at %s" % offset)


func test_the_film_agrees_with_trace_ray_through_each_model():
	add_clutter()
	var film = add_film({position = Vector3(0.3, 0.5, 8), fov = 50.0, tolerance = FINE})
	for model in MODELS:
		for shape in [FieldSource3D.SHAPE_SPHERE, FieldSource3D.SHAPE_BOX]:
			var lens = _add_lens(model, {transform = random_pose(0.5), shape_type = shape})
			check_film_agrees(film, "for model %d in shape %d" % [model, shape], 0.97, 3)
			lens.free()


func test_a_reversed_ray_retraces_its_path_through_a_mixture():
	_add_mixture()
	add_field({metric_model = FieldSource3D.METRIC_TURBULENCE, amp = 0.002})
	var snapshot = capture()
	for start in [Vector3(1.5, 1, 6), Vector3(-2, 0.5, 6), Vector3(0.5, -2, 1)]:
		var out = snapshot.trace_ray(start, Vector3.FORWARD, 7.0)
		var back = snapshot.trace_ray(out.position, -out.direction, out.length)
		check(out.direction.angle_to(Vector3.FORWARD) > 0.05, "a bent ray")
		check_near(back.position, start, 14.0 * TRACE_ERROR, "the return")
		check_near(back.direction, Vector3.BACK, 2.0 * TRACE_ERROR, "the direction there")


func test_kmax_bounds_every_model():
	for model in MODELS + [FieldSource3D.METRIC_TURBULENCE]:
		var lens = _add_lens(model, {transform = _stretched_pose(), amp = 0.4, curve_a = 0.3})
		var snapshot = capture()
		var bounded = []
		for _sample in 400:
			var point = lens.transform * random_vector(3.0)
			bounded.append(snapshot.kmax_at(point) >= snapshot.accel_at(point).length() * 0.9999)
		check_share(bounded, 1.0, "of points within the bound for model %d" % model)
		var is_singular = model == FieldSource3D.METRIC_EATON
		check_equal(is_inf(snapshot.kmax_at(lens.position)), is_singular, "an infinite bound")
		lens.free()


func _add_lens(model, properties = {}):
	var usual = {metric_model = model, r_outer = 3.0, transform = random_pose()}
	return add_field(usual.merged(properties, true))


func _add_air(amp):
	var shape = {shape_type = FieldSource3D.SHAPE_BOX, r_outer = 100.0}
	var air = {metric_model = FieldSource3D.METRIC_MIRAGE, amp = amp, curve_a = 0.05}
	return add_field(air.merged(shape))


func _add_mixture():
	var box = FieldSource3D.SHAPE_BOX
	var parts = {
		FieldSource3D.METRIC_LUNEBURG: {position = Vector3(1, 0, 1)},
		FieldSource3D.METRIC_FISHEYE: {position = Vector3(-1, 0, -2), scale = Vector3(1.3, 1, 1)},
		FieldSource3D.METRIC_ROD: {position = Vector3.ZERO, shape_type = box, amp = 0.2},
		FieldSource3D.METRIC_MIRAGE: {position = Vector3(0, -3, 0), r_outer = 2.9, amp = 0.1},
		FieldSource3D.METRIC_BLACK_HOLE: {position = Vector3(0, 3, 2), mass = 0.05},
	}
	return parts.keys().map(func(model): return _add_lens(model, parts[model]))


func _stretched_pose():
	return random_pose(2.0).scaled_local(Vector3(1.4, -0.8, 1.1))


func _integrator_for(lenses):
	var law = Integrator.new()
	for lens in lenses:
		law.add_lens(lens)
	return law


func _start(pose, offset):
	return pose * (offset * 3.0 + Vector3(0, 0, 5))


func _dipping(angle):
	return Vector3(0, -sin(angle), -cos(angle))
