extends "res://support/optics_case.gd"
## The film's error is near its tolerance, and falls each time that is halved.

const Kerr = preload("res://support/kerr.gd")

const TOLERANCES = [0.008, 0.004, 0.002, 0.001, 0.0005]
const RAYS = 12
## An error that the expected values themselves, or single precision, may account for.
const NOISE = 0.00001


func test_through_a_luneburg_lens():
	add_field({metric_model = FieldSource3D.METRIC_LUNEBURG})
	_check_convergence(0.2, 4.8, func(miss): return Optics.turned(asin(miss / 5.0)))


func test_through_an_eaton_lens():
	add_field({metric_model = FieldSource3D.METRIC_EATON})
	_check_convergence(1.0, 4.8, func(_miss): return Vector3.BACK)


func test_round_a_black_hole():
	add_black_hole({r_outer = 5.0})
	var index = Optics.black_hole_index.bind(0.25)
	var lowest = Optics.photon_sphere_radius(0.25)
	var exit = func(miss): return Optics.turned(Optics.deflection(index, 5.0, miss, lowest))
	_check_convergence(1.5, 4.0, exit)


func test_round_a_spinning_hole():
	add_black_hole({mass = 1.0, spin = -0.9, r_outer = 12.0})
	var exit = func(miss): return Kerr.follow(Vector3(miss, 0, 6), Vector3.FORWARD, 0.9, 12.0)
	_check_convergence(3.5, 8.0, func(miss): return exit.call(miss).direction)


func test_past_an_ellis_throat():
	add_mouths({r_outer = 5.0}, {position = Vector3(50, 0, 0), r_outer = 5.0})
	var index = func(r): return 1.0 + 0.25 / (r * r)
	var exit = func(miss): return Optics.turned(Optics.deflection(index, 5.0, miss, 0.5))
	_check_convergence(1.15, 3.0, exit)


## Sends a row of rays along -Z from between two values of X, where `exit(x)` is the right answer.
func _check_convergence(low, high, exit):
	var film = add_film({film_size = Vector2i(RAYS, 1), keep_aspect = Camera3D.KEEP_WIDTH})
	configure(film, {projection = Camera3D.PROJECTION_ORTHOGONAL, size = high - low})
	film.position = Vector3((low + high) / 2.0, 0, 6)
	var expected = range(RAYS).map(func(x): return exit.call(lerpf(low, high, (x + 0.5) / RAYS)))
	var previous = INF
	for tolerance in TOLERANCES:
		film.tolerance = tolerance
		var image = render(film, FilmCamera3D.VIEW_POSITION)
		var mean = 0.0
		for x in RAYS:
			mean += Picture.xyz(image.get_pixel(x, 0)).distance_to(expected[x]) / RAYS
		check(mean <= tolerance, "a mean error within %s, not %s" % [tolerance, mean])
		var has_fallen = mean < maxf(previous, NOISE)
		check(has_fallen, "an error below %s at %s, not %s" % [previous, tolerance, mean])
		previous = mean
