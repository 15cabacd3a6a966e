extends "res://support/optics_case.gd"
## Accretion discs: where they lie, and how their orbiting gas looks.

const Kerr = preload("res://support/kerr.gd")

const MASS = 0.5
## Places for the eye, in masses.
const ABOVE = Vector3(0, 40, 0)
const SLANTED = Vector3(0, 10, 38)

var _hole
var _disk


func run(method):
	_hole = add_black_hole({name = "Hole", mass = MASS, r_outer = 50.0 * MASS})
	_disk = add(AccretionDisk3D.new(), {name = "Disk"}, _hole)
	await super(method)


func test_it_starts_at_the_innermost_stable_orbit_or_further_out():
	for spin in [0.0, 0.5, -0.9, 0.998]:
		_hole.spin = spin
		for retrograde in [false, true]:
			_disk.retrograde = retrograde
			var expected = Kerr.innermost_orbit(_sense() * spin)
			check_near(_disk.get_inner_radius_in_use(), expected, 0.001, "the edge at %s" % spin)
	configure(_disk, {retrograde = false, inner_radius = 1.0})
	check_near(_disk.get_inner_radius_in_use(), 1.237, 0.001, "the edge when set too far in")
	_disk.inner_radius = 7.5
	check_equal(_disk.get_inner_radius_in_use(), 7.5, "the edge when set further out")


func test_it_stops_rays_between_its_edges_from_either_side():
	_hole.transform = random_pose()
	_disk.transform = random_pose()
	for spin in [0.0, 0.7]:
		_hole.spin = spin
		var inner = Kerr.innermost_orbit(spin)
		for row in [[inner * 0.98, false], [inner * 1.02, true], [14.9, true], [15.1, false]]:
			for side in [1.0, -1.0]:
				var target = _to_world(Vector3(Kerr.radius(row[0], spin), 0, 0))
				var normal = _hole.basis.y * side
				var ray = capture().trace_ray(target + normal * 0.06, -normal, 0.2)
				check_equal(ray.node == _disk, row[1], "a hit at %s with spin %s" % [row[0], spin])
				if row[1]:
					check_near(ray.normal, normal, 0.001, "the normal")
					check_film_ray(
						target + normal * 0.06, -normal, ray.merged({length = 1.0}, true), "it"
					)


func test_the_shift_follows_the_formula_for_circular_orbits():
	_hole.transform = random_pose()
	for row in [[0.0, false], [0.0, true], [0.9, false], [0.9, true], [-0.998, false]]:
		_hole.spin = row[0]
		_disk.retrograde = row[1]
		for eye in [ABOVE, SLANTED, -SLANTED]:
			var film = _add_view(eye)
			var shifts = render(film, FilmCamera3D.VIEW_REDSHIFT)
			var close = []
			for spot in _spots(film):
				var expected = _shift(film, spot)
				close.append(absf(shifts.get_pixelv(spot.pixel).r - expected) < 0.003)
				if close.size() % 8 == 0:
					var ray = film.pick(Vector2(spot.pixel) + Vector2(0.5, 0.5))
					close.append(absf(ray.redshift - expected) < 0.003)
			check_share(close, 0.99, "of shifts right for %s from %s" % [row, eye])


func test_the_side_that_comes_toward_the_eye_is_brighter_and_bluer():
	var film = _add_view(SLANTED)
	for row in [[0.0, false, true], [0.8, false, true], [0.8, true, false], [-0.8, false, false]]:
		configure(_hole, {spin = row[0]})
		_disk.retrograde = row[1]
		var image = render(film, FilmCamera3D.VIEW_BEAUTY)
		var sums = [Color.BLACK, Color.BLACK]
		for pixel in Picture.pixels(image):
			sums[int((pixel.x < 12) == row[2])] += image.get_pixelv(pixel)
		check(sums[1].g > 1.5 * sums[0].g, "the bright side for %s, not %s" % [row, sums])
		check(sums[1].b / sums[1].r > sums[0].b / sums[0].r, "the blue side for %s" % [row])


func test_the_temperature_follows_page_and_thornes_flux():
	_disk.temperature = 9000.0
	for row in [[0.0, false], [0.9, false], [0.5, true]]:
		_hole.spin = row[0]
		_disk.retrograde = row[1]
		var spin = _sense() * row[0]
		var rings = range(1, 60).map(func(at): return Kerr.innermost_orbit(spin) * (1 + at / 60.0))
		var peak = rings.map(Kerr.disc_flux.bind(spin)).max()
		for ring in [rings[3], rings[20], rings[33], 14.5]:
			var expected = 9000.0 * pow(Kerr.disc_flux(ring, spin) / peak, 0.25)
			check_near(_disk.get_temperature_at(ring), expected, 45.0, "%s for %s" % [ring, row])


func test_the_gas_shines_as_a_black_body_at_its_shifted_temperature():
	configure(_disk, {temperature = 8000.0, brightness = 3.0})
	add(DirectionalLight3D.new(), {rotation = Vector3(-1, 0, 0)})
	var film = _add_view(SLANTED)
	var image = render(film, FilmCamera3D.VIEW_BEAUTY)
	var peak = Kerr.disc_flux(9.55, 0.0)
	var close = []
	for spot in _spots(film).filter(func(found): return found.rho > 7.0):
		var kelvin = 8000.0 * pow(Kerr.disc_flux(spot.rho, 0.0) / peak, 0.25) * _shift(film, spot)
		var expected = 3.0 * Optics.glow(kelvin) / Optics.glow(8000.0)
		close.append(absf(image.get_pixelv(spot.pixel).get_luminance() / expected - 1.0) < 0.05)
	check_share(close, 0.98, "of pixels of the right luminance")


func test_banding_changes_the_colours_and_not_the_shape():
	var film = _add_view(ABOVE)
	var views = [FilmCamera3D.VIEW_BEAUTY, FilmCamera3D.VIEW_POSITION]
	var plain = views.map(func(view): return render(film, view).get_data())
	_disk.banding = 1.0
	check(render(film, views[0]).get_data() != plain[0], "other colours")
	check(render(film, views[1]).get_data() == plain[1], "the same hits")
	for temperature in [1000.0, 100000.0]:
		_disk.temperature = temperature
		check_finite(film)


func test_its_edges_do_not_tear_at_long_steps():
	for row in [[0.0, SLANTED], [0.9, SLANTED], [0.9, Vector3(0, 3, 39)]]:
		_hole.spin = row[0]
		var film = configure(_add_view(row[1]), {film_size = Vector2i(72, 48), fov = 36.0})
		var fine = render(film, FilmCamera3D.VIEW_POSITION)
		var inner = Kerr.innermost_orbit(row[0])
		for tolerance in [0.02, 0.1]:
			film.tolerance = tolerance
			var strays = _spots(film).filter(
				func(spot): return spot.rho < inner - 0.02 or spot.rho > 15.02 or spot.height > 0.02
			)
			check_equal(strays, [], "the hits off the disc at %s" % tolerance)
			var torn = _torn_pixels(fine, render(film, FilmCamera3D.VIEW_POSITION))
			check_equal(torn, [], "the torn pixels for %s at %s" % [row, tolerance])


func test_the_nearer_of_disc_and_mesh_is_seen():
	var film = _add_view(ABOVE)
	# Nearer the middle is a second image, whose rays pass below the plate.
	var is_direct = func(spot): return Vector2(spot.pixel).distance_to(Vector2(11.5, 8.5)) > 3.6
	var count = _spots(film).filter(is_direct).size()
	var plate = add_mesh(configure(PlaneMesh.new(), {size = Vector2(30, 30)}), {name = "Plate"})
	for row in [[-0.01, count], [0.01, 0]]:
		plate.position.y = row[0]
		var seen = _spots(film).filter(is_direct).size()
		check_equal(seen, row[1], "the disc's pixels with a plate at %s" % row[0])
		var ray = capture().trace_ray(Vector3(5, 1, 0), Vector3.DOWN)
		check_equal(ray.node, _disk if row[1] else plate, "the node hit")


func test_it_is_one_instance_that_honours_layers_and_visibility():
	add_box({name = "A", position = Vector3(0, 90, 0)})
	check_equal(Array(capture().get_instance_paths()), ["A", "Hole/Disk"], "the instances")
	var film = _add_view(ABOVE)
	_disk.layers = 4
	check(not _spots(film).is_empty(), "the disc in the instance view")
	film.cull_mask = 3
	check(not HIT in Picture.statuses(render(film, FilmCamera3D.VIEW_POSITION)), "no hit")
	var origin = Vector3(5, 1, 0)
	check_equal(
		capture().trace_ray(origin, Vector3.DOWN, INF, 4).node, _disk, "the hit on its layer"
	)
	check(capture().trace_ray(origin, Vector3.DOWN, INF, 3).node == null, "no hit on others")
	var excluded = [_disk.get_instance_id()]
	check(
		capture().trace_ray(origin, Vector3.DOWN, INF, 4, excluded).node == null, "no excluded hit"
	)
	_disk.hide()
	check_equal(Array(capture().get_instance_paths()), ["A"], "the instances once it is hidden")


func test_it_follows_the_hole_that_its_path_names():
	var other = add_black_hole({mass = 0.1, position = Vector3(100, 0, 0), spin = 0.5})
	_disk.black_hole = _disk.get_path_to(other)
	check_near(_disk.get_inner_radius_in_use(), Kerr.innermost_orbit(0.5), 0.001, "the edge")
	check_equal(capture().trace_ray(Vector3(101, 0.2, 0), Vector3.DOWN).node, _disk, "the hit")
	check(capture().trace_ray(Vector3(5, 1, 0), Vector3.DOWN).node == null, "no disc at the parent")


func _add_view(eye):
	var settings = {
		film_size = Vector2i(24, 18), fov = 45.0, environment = plain_environment(Color.BLACK)
	}
	return add_ray_film(_to_world(eye), _hole.basis * -eye, settings)


func _to_world(masses):
	return _hole.transform * (masses * MASS)


## 1 if the gas goes right-handed about +Y, and otherwise -1.
func _sense():
	return (-1.0 if _hole.spin < 0.0 else 1.0) * (-1.0 if _disk.retrograde else 1.0)


## Each `pixel` that shows the disc, with the `rho` and `height` of its hit in masses.
func _spots(film):
	var places = render(film, FilmCamera3D.VIEW_POSITION)
	var instances = render(film, FilmCamera3D.VIEW_INSTANCE)
	var index = FrameSnapshotBus.get_snapshot().get_instance_paths().find("Test/Hole/Disk")
	var spots = []
	for pixel in Picture.pixels(places):
		if index >= 0 and instances.get_pixelv(pixel).r == index:
			var local = _hole.to_local(Picture.xyz(places.get_pixelv(pixel))) / MASS
			var rho = Kerr.rho(local.length(), _hole.spin)
			spots.append({pixel = pixel, rho = rho, height = absf(local.y)})
	return spots


func _shift(film, spot):
	var eye = _hole.to_local(film.position) / MASS
	var arriving = -Picture.ray(film, spot.pixel).direction * _hole.basis
	var impact = _sense() * Kerr.impact(eye, arriving, _hole.spin)
	var spin = _sense() * _hole.spin
	var doppler = 1.0 - Kerr.orbit_rate(spot.rho, spin) * impact
	return 1.0 / (Kerr.lapse(eye, spin) * Kerr.orbit_dilation(spot.rho, spin) * doppler)


## Pixels of `coarse` that hit or miss unlike all of `fine` within one pixel of them.
func _torn_pixels(fine, coarse):
	var inside = Rect2i(Vector2i.ZERO, fine.get_size()).grow(-1)
	var torn = []
	for pixel in Picture.pixels(fine).filter(inside.has_point):
		var is_hit = int(coarse.get_pixelv(pixel).a) == HIT
		if is_hit != (int(fine.get_pixelv(pixel).a) == HIT):
			var around = Picture.statuses(fine.get_region(Rect2i(pixel, Vector2i.ONE).grow(1)))
			if around.count(HIT) == (0 if is_hit else 9):
				torn.append(pixel)
	return torn
