extends "res://support/optics_case.gd"
## A test round a black hole whose mass is 1 m.

const PANORAMA = FilmCamera3D.FILM_PROJECTION_EQUIRECTANGULAR


func add_unit_hole(spin = 0.0):
	return add_black_hole({mass = 1.0, spin = spin})


## The point on +Z that has this Boyer-Lindquist radius.
func at_radius(rho, spin = 0.0):
	return Vector3.BACK * (rho - 1.0 + sqrt(rho * rho - 2.0 * rho + spin * spin)) / 2.0


## The angles to the right of straight ahead, in degrees, between which the horizon is dark.
func shadow_edges(properties, parent = self):
	var row = {film_size = Vector2i(7200, 1), film_projection = PANORAMA, tolerance = 0.0001}
	var film = add_film(properties.merged(row), parent)
	var statuses = Picture.statuses(render(film, FilmCamera3D.VIEW_POSITION))
	film.free()
	return (
		(Vector2(statuses.find(ABSORBED), statuses.rfind(ABSORBED) + 1) - Vector2.ONE * 3600) / 20
	)


func total(image):
	var sum = Vector3.ZERO
	for pixel in image.get_data().to_vector4_array():
		sum += Vector3(pixel.x, pixel.y, pixel.z)
	return sum


## The greatest difference in red between two pictures.
func largest_difference(first, second):
	var largest = 0.0
	for pixel in Picture.pixels(first):
		largest = maxf(largest, absf(first.get_pixelv(pixel).r - second.get_pixelv(pixel).r))
	return largest
