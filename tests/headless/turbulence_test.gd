extends "res://support/optics_case.gd"
## Heat haze: its size and strength, how it moves, and rays through it.

const Integrator = preload("res://support/integrator.gd")

const AMP = 0.002
const POINT = Vector3(0.4, -0.7, 1.1)


func test_the_noise_has_a_root_mean_square_of_one_under_its_window():
	var haze = _add_haze({turbulence_size = 2.0})
	for shape in [FieldSource3D.SHAPE_SPHERE, FieldSource3D.SHAPE_BOX]:
		haze.shape_type = shape
		var snapshot = capture()
		var squares = 0.0
		for _sample in 150:
			var point = random_vector(1.0).normalized() * random.randf_range(2.5, 4.5)
			var reach = point.abs()[point.abs().max_axis_index()] if shape else point.length()
			var window = _fade(point.x) * _fade(point.y) * _fade(point.z) if shape else _fade(reach)
			var noise = Integrator.rise(snapshot, point * 5.0 / reach, point) / (AMP * window)
			squares += noise * noise
		check_near(sqrt(squares / 150.0), 1.0, 0.2, "the root mean square in shape %d" % shape)


func test_the_bend_is_the_gradient_of_an_index_that_is_one_all_round():
	var haze = _add_haze({transform = random_pose().scaled_local(Vector3(1.5, 0.7, -1))})
	for shape in [FieldSource3D.SHAPE_SPHERE, FieldSource3D.SHAPE_BOX]:
		haze.shape_type = shape
		var snapshot = capture()
		for _line in 4:
			var ends = [Vector3(0, 0, 5.5) + random_vector(0.4), Vector3(1, 2, -5.5)]
			var rise = Integrator.rise(
				snapshot, haze.transform * ends[0], haze.transform * ends[1], 600
			)
			check_near(rise, 0.0, 0.01 * AMP, "the rise of ln n right across")
		check(snapshot.accel_at(haze.transform * POINT).length() > AMP, "a bend inside")
		var edge = snapshot.accel_at(haze.transform * Vector3(4.999, 0, 0))
		check_near(edge, Vector3.ZERO, 0.02 * AMP, "the bend at the surface")


func test_the_bend_scales_with_amp_and_size():
	var haze = _add_haze()
	var bend = _bend()
	haze.amp = -3.0 * AMP
	check_near(_bend(), -3.0 * bend, 0.001 * bend.length(), "the bend at another amp")
	configure(haze, {amp = AMP, turbulence_size = 4.0, r_outer = 20.0})
	check_near(_bend(POINT * 4.0), bend / 4.0, 0.001 * bend.length(), "the bend of larger eddies")


func test_the_wavelengths_lie_between_the_size_and_a_third_of_it():
	_add_haze({r_outer = 100.0, turbulence_size = 2.0})
	var snapshot = capture()
	var squares = 0.0
	for _sample in 500:
		squares += snapshot.accel_at(random_vector(15.0)).length_squared()
	var wavelength = TAU * AMP / sqrt(squares / 500.0)
	check(wavelength > 2.0 / 3.0 and wavelength < 2.0, "a mean wavelength, not %s" % wavelength)


func test_the_seed_and_the_time_fix_the_pattern():
	var haze = _add_haze()
	var bend = _bend()
	var digest = capture().get_hash()
	for property in ["turbulence_seed", "turbulence_time"]:
		haze[property] = 7
		check(_bend().distance_to(bend) > AMP, "another bend for another " + property)
		check(capture().get_hash() != digest, "another hash for another " + property)
		haze[property] = 0
		check_equal(_bend(), bend, "the bend with the first " + property)


func test_the_pattern_drifts_with_the_air_in_local_metres():
	var drift = Vector3(2, 0, -1)
	var haze = _add_haze({r_outer = 100.0, turbulence_velocity = drift})
	haze.transform = random_pose().scaled_local(Vector3.ONE * 2.0)
	var before = capture()
	haze.turbulence_time = 0.05
	var after = capture()
	var changes = []
	for shift in [drift * 0.05, Vector3.ZERO, drift * 0.1]:
		var change = 0.0
		for _sample in 200:
			var local = random_vector(5.0)
			var moved = after.accel_at(haze.transform * (local + shift))
			change += moved.distance_to(before.accel_at(haze.transform * local))
		changes.append(change)
	var is_least = changes[0] < 0.8 * minf(changes[1], changes[2])
	check(is_least, "the least change for an eye that drifts along, not %s" % [changes])
	check(changes[0] > 0.02 * changes[1], "the eddies to churn as well")


func test_the_time_runs_with_the_game_only_while_playing():
	var haze = _add_haze({turbulence_time = 2.0})
	await frames(3)
	check_equal(haze.turbulence_time, 2.0, "the time while stopped")
	haze.turbulence_playing = true
	await frames(1)
	var start = haze.turbulence_time
	var bend = _bend()
	await frames(12)
	check_near(haze.turbulence_time - start, 12.0 * get_process_delta_time(), 0.001, "the time")
	check(_bend() != bend, "the pattern to move")
	get_tree().paused = true
	start = haze.turbulence_time
	await frames(3)
	get_tree().paused = false
	check_equal(haze.turbulence_time, start, "the time in a paused game")


func test_a_field_starts_playing_when_it_becomes_turbulence():
	var field = add_field()
	await frames(2)
	field.metric_model = FieldSource3D.METRIC_TURBULENCE
	var start = field.turbulence_time
	await frames(3)
	check(field.turbulence_time > start, "the time to run")


func test_rays_follow_the_bend_at_early_and_late_times():
	var haze = _add_haze({r_outer = 3.0, transform = random_pose(0.5)})
	for time in [0.0, 1.0e6]:
		haze.turbulence_time = time
		var law = Integrator.new()
		var snapshot = capture()
		law.add_bend(haze, snapshot.accel_at)
		for origin in [Vector3(1, 0.4, 4), Vector3(-0.5, -1, 4), Vector3(0.2, 0.6, 0.5)]:
			var exit = law.follow(origin, Vector3.FORWARD, 9.0).direction
			check_both(origin, Vector3.FORWARD, escape(exit), "%s at %s s" % [origin, time])


func test_the_film_agrees_with_trace_ray_through_haze():
	add_clutter()
	var haze = _add_haze()
	var film = add_film({position = Vector3(0, 0.5, 8), fov = 50.0, tolerance = FINE})
	for shape in [FieldSource3D.SHAPE_SPHERE, FieldSource3D.SHAPE_BOX]:
		haze.shape_type = shape
		check_film_agrees(film, "in shape %d" % shape, 0.98, 5)


func _add_haze(properties = {}):
	var usual = {metric_model = FieldSource3D.METRIC_TURBULENCE, amp = AMP}
	return add_field(properties.merged(usual).merged({turbulence_playing = false}))


func _bend(point = POINT):
	return capture().accel_at(point)


func _fade(distance):
	return pow(1.0 - pow(distance / 5.0, 4.0), 2.0)
