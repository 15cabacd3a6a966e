extends "res://harness/benchmark.gd"
## A moving eye, gas and stars round a black hole, each beside the same view without it.

const ValleyFilm := preload("res://valley_film.gd")

const SIZE := Vector2i(1280, 720)
const THREADS := 2
const ROUNDS := 15
## The third model of Gold et al. 2020, and its flux in janskys.
const DENSITY := "1.8e-6 * exp(-0.5 * (RHO * RHO / 100.0 + 11.111111 * cos(THETA) * cos(THETA)))"
const FLUX := 0.4418

var _hole := FieldSource3D.new()
var _film := FilmCamera3D.new()


func _measure() -> void:
	_hole.metric_model = FieldSource3D.METRIC_BLACK_HOLE
	_hole.mass = 1.0
	root.add_child(_hole)
	_film.live = false
	_film.film_size = SIZE
	_film.thread_count = THREADS
	_film.fov = 38.0
	root.add_child(_film)
	var tilt := random.randf_range(0.15, 0.5)
	_film.look_at_from_position(Vector3(0, sin(tilt), cos(tilt)) * 60.0, Vector3.ZERO)
	print("Stills of %d×%d on %d threads, from 60 masses" % [SIZE.x, SIZE.y, THREADS])
	for spin: float in [0.0, 0.9]:
		_hole.spin = spin
		print("\nSpin ", spin)
		_measure_moving_eye()
		_measure_gas()
		_measure_stars_and_disc()
	_measure_fall()
	_measure_published_model()
	_hole.free()
	_film.free()
	print("\nThe valley, with shading")
	_film = ValleyFilm.new(root, random.seed).camera
	_measure_moving_eye()


## The medians without and with something, from frames that take turns.
func _compare(turn_on: Callable) -> Array[float]:
	var times: Array[Array] = [[], []]
	for frame in 2 * (ROUNDS + 1):
		turn_on.call(frame % 2 == 1)
		_film.render_now()
		if frame >= 2:
			times[frame % 2].append(_film.get_stats().render_ms)
	turn_on.call(false)
	return [
		median(Array(times[0], TYPE_FLOAT, &"", null)),
		median(Array(times[1], TYPE_FLOAT, &"", null))
	]


func _report(label: String, times: Array[float], most := 0.0) -> void:
	var ratio := times[1] / times[0]
	var title := "%s: %.1f ms against %.1f" % [label, times[1], times[0]]
	if most > 0.0:
		print_target(title, "%.2f×" % ratio, "at most %s×" % most, ratio <= most)
	else:
		print_figure(title, "%.2f×" % ratio)


func _measure_moving_eye() -> void:
	var pose := _film.basis
	var cases: Dictionary[String, Vector3] = {
		"forward": -pose.z * 0.5, "sideways": pose.x * 0.5, "slowly": pose.x * 0.01
	}
	for label in cases:
		var velocity := cases[label]
		# The eye looks where it sees what was ahead, so that both pictures hold the hole.
		var ahead := -pose.z
		var along := ahead.dot(velocity)
		var gamma := 1.0 / sqrt(1.0 - velocity.length_squared())
		var seen := ahead + velocity * gamma * (1.0 + along * gamma / (gamma + 1.0))
		var move := func(is_on: bool) -> void:
			_film.observer_velocity = velocity
			_film.uses_observer_velocity = is_on
			_film.basis = Basis.looking_at(seen, pose.y) if is_on else pose
		_report("Eye moving " + label, _compare(move), 1.1)


func _measure_gas() -> void:
	var gas := GasVolume3D.new()
	_hole.add_child(gas)
	gas.preset = GasVolume3D.PRESET_TORUS
	_report("Torus", _compare(gas.set_visible), 4.0)
	gas.preset = GasVolume3D.PRESET_JET
	_report("Jet", _compare(gas.set_visible))
	gas.preset = GasVolume3D.PRESET_HOT_SPOT
	_report("Hot spot", _compare(gas.set_visible))
	gas.free()


func _measure_stars_and_disc() -> void:
	var stars := StarField3D.new()
	root.add_child(stars)
	_report("%d stars" % stars.count, _compare(stars.set_visible))
	stars.free()
	var disc := AccretionDisk3D.new()
	_hole.add_child(disc)
	_report("Turbulent disc", _compare(func(is_on: bool) -> void: disc.turbulence = float(is_on)))
	disc.free()


func _measure_fall() -> void:
	print("\nA fall from rest at 30 masses, with spin 0.9")
	var body := FreeFall3D.new()
	body.start_position = Vector3(0, 6, 28.4)
	_hole.add_child(body)
	_film.reparent(body, false)
	_film.transform = Transform3D.IDENTITY
	_film.fov = 100.0
	for radius: float in [6.0, 1.0]:
		while body.get_radius() > radius:
			body.proper_time += 0.01
		print_figure(
			"A frame at %d masses" % radius,
			"%.1f ms" % _compare(func(_is_on: bool) -> void: pass)[1]
		)
	_film.reparent(root)
	body.start_velocity = body.get_circular_velocity()
	var start := Time.get_ticks_usec()
	body.proper_time = 100_000.0
	print_figure("A jump of 100 orbits", "%.0f ms" % ms_since(start))
	body.free()


func _measure_published_model() -> void:
	print("\nThe third model of Gold et al., 128×128")
	var gas := GasVolume3D.new()
	_hole.add_child(gas)
	gas.radius = 60.0
	gas.emission_formula = DENSITY
	gas.angular_momentum_formula = "pow(RHO * sin(THETA), 1.5) / (1.0 + RHO * sin(THETA))"
	_film.film_size = Vector2i(128, 128)
	_film.view = FilmCamera3D.VIEW_INTENSITY
	_film.fov = rad_to_deg(2.0 * atan(0.015))
	_film.look_at_from_position(Vector3(0, cos(PI / 3.0), sin(PI / 3.0)) * 999.0, Vector3.ZERO)
	var times: Array[float] = []
	var flux := 0.0
	for _round in ROUNDS:
		var start := Time.get_ticks_usec()
		var picture := _film.render_now()
		times.append(ms_since(start))
		flux = 0.0
		for pixel in picture.get_data().to_vector4_array():
			flux += pixel.x * 5.625e4 / (128 * 128)
	require(absf(flux / FLUX - 1.0) < 0.02, "the published flux")
	print_figure("Flux, against the published %s Jy" % FLUX, "%.4f Jy" % flux)
	print_target("The first render_now", "%.1f ms" % times[0], "under 100 ms", times[0] < 100.0)
	print_target("Later ones", "%.1f ms" % median(times), "under 100 ms", median(times) < 100.0)
