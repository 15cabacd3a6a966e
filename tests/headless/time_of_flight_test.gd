extends "res://support/relativity_case.gd"
## How long light takes, and what is seen late because of that.


func test_light_takes_its_length_in_empty_space():
	add_wall(1.0, {position = Vector3(0, 0, -7)})
	_check_time(Vector3.ZERO, Vector3.FORWARD, 7.0)
	var batch = capture().trace_rays([Vector3.ZERO], [Vector3.FORWARD])
	check_near(batch.time[0], 7.0, 0.000001, "the batch's time")


func test_light_straight_out_from_6_to_100_masses():
	add_unit_hole()
	add_wall(1.0, {transform = aim(at_radius(100.0), Vector3.BACK)})
	_check_time(at_radius(6.0), Vector3.BACK, 100.3973)


func test_light_up_the_axis_of_a_spinning_hole():
	add_unit_hole(0.8)
	var up = func(rho): return Vector3.UP * at_radius(rho, 0.8).z
	var tortoise = func(rho): return rho + (1.6 * log(rho - 1.6) - 0.4 * log(rho - 0.4)) / 0.6
	add_wall(1.0, {transform = aim(up.call(20.0), Vector3.UP)})
	_check_time(up.call(2.5), Vector3.UP, tortoise.call(20.0) - tortoise.call(2.5))


func test_a_lens_delays_light_by_its_index():
	add_wall(9.0, {position = Vector3(0, 0, -3)})
	var lens = add_field({metric_model = FieldSource3D.METRIC_FORMULA, r_outer = 1.0})
	lens.index_formula = "1.5"
	_check_time(Vector3(0, 0, 3), Vector3.FORWARD, 7.0)
	# Every ray takes as long to a Luneburg lens's focus.
	configure(lens, {metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 3.0})
	for x in [0.0, 1.0, 2.5]:
		_check_time(Vector3(x, 0, 3), Vector3.FORWARD, 3.0 + 1.5 * PI)


func test_the_time_view_agrees_with_pick_on_a_spinning_hole_s_disc():
	add(AccretionDisk3D.new(), {}, add_unit_hole(0.9))
	var film = add_ray_film(Vector3(0, 9, 30), Vector3(0, -9, -30), {fov = 40.0})
	film.film_size = Vector2i(160, 96)
	var image = render(film, FilmCamera3D.VIEW_TIME)
	var agreeing = []
	for pixel in Picture.pixels(image).slice(0, -1, 53):
		var ray = film.pick(Vector2(pixel) + Vector2.ONE / 2)
		if ray.status == HIT:
			agreeing.append(absf(image.get_pixelv(pixel).r - ray.time) < 0.001 * ray.time)
	check_share(agreeing, 0.98, "of times in agreement")


func test_a_disc_s_pattern_turns_at_each_radius_s_own_rate():
	var hole = add_unit_hole()
	var disc = add(AccretionDisk3D.new(), {outer_radius = 40.0, turbulence = 1.0}, hole)
	for is_retrograde in [false, true]:
		for rho in [8.0, 24.0]:
			configure(disc, {retrograde = is_retrograde, time = 0.0})
			var before = _ring(rho, 5.0)
			disc.time = TAU / 24.0 * rho ** 1.5
			var turn = _best_turn(before, _ring(rho, 5.0))
			check_equal(turn, -3 if is_retrograde else 3, "the turn at %s" % rho)


func test_a_disc_is_seen_as_it_was_when_the_light_left():
	add(AccretionDisk3D.new(), {turbulence = 1.0}, add_unit_hole())
	var near = _ring(8.0, 0.5)
	# The light takes about 25 m longer, in which the gas turns by a sixth of an orbit.
	var far = _ring(8.0, 23.0)
	check_near(_best_turn(near, far), -13, 1, "the turn")


func test_a_flash_of_gas_is_seen_late_and_its_echo_later():
	var flash = "exp(-dot(POSITION - vec3(0, 0, 7), POSITION - vec3(0, 0, 7)) - TIME * TIME / 4.0)"
	var gas = add(GasVolume3D.new(), {radius = 12.0, emission_formula = flash}, add_unit_hole())
	var film = add_film({position = Vector3(0, 0, 40), film_size = Vector2i(96, 96), fov = 24.0})
	var fluxes = []
	for time in range(20, 100):
		gas.time = time
		fluxes.append(total(render(film, FilmCamera3D.VIEW_INTENSITY)).x)
	var first = fluxes.find(fluxes.max())
	var rest = fluxes.slice(first + 12)
	check_near(first + 20, 33.0 + 2.0 * log(39.0 / 6.0), 0.8, "when the flash is seen")
	check_near(rest.find(rest.max()) + 12, 37.0, 6.0, "how much later the echo is")
	check(rest.max() > 30.0 * rest[3], "darkness between them")


func _check_time(origin, direction, expected):
	check_near(capture().trace_ray(origin, direction).time, expected, 0.0002, "trace_ray's time")
	var time = pixel_along(origin, direction, FilmCamera3D.VIEW_TIME).r
	check_near(time, expected, 0.0005 * expected, "the film's time")


## The logarithm of the disc's brightness at 72 places round a ring, each seen from `height` above.
func _ring(rho, height):
	var values = []
	var start = capture().trace_ray(at_radius(rho) + Vector3.UP * 0.001, Vector3.UP, height)
	for step in 72:
		var turn = Basis(Vector3.UP, TAU * step / 72.0)
		var eye = [turn * start.position, turn * -start.direction]
		values.append(log(pixel_along(eye[0], eye[1], FilmCamera3D.VIEW_BEAUTY).g))
	return values


## The steps round +Y by which one ring is most like another.
func _best_turn(before, after):
	var scores = []
	for turn in range(-36, 36):
		scores.append(0.0)
		for step in 72:
			scores[-1] += (after[posmod(step + turn, 72)] - before[step]) ** 2
	return scores.find(scores.min()) - 36
