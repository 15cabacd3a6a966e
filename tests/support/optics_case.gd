extends "res://support/scene_case.gd"
## A test that sends light through a scene, by `trace_ray` and by the film.
##
## An expected result has `trace_ray`'s form: a `status`, with a hit's `position` or an escape's
## `direction`.

const Optics = preload("res://support/optics.gd")

const HIT = SceneSnapshot.STATUS_HIT
const ESCAPED = SceneSnapshot.STATUS_ESCAPED
const ABSORBED = SceneSnapshot.STATUS_ABSORBED
const EXHAUSTED = SceneSnapshot.STATUS_EXHAUSTED

## Radians for an escape, and a share of the path length for a hit.
const TRACE_ERROR = 0.0002
const FILM_ERROR = 0.002
## The tolerance at which the film must be within `FILM_ERROR`.
const FINE = 0.0005

## For the film of `check_film_ray`.
var ray_settings = {}

var _snapshot


func random_pose(reach = 5.0):
	return Transform3D(random_rotation(), random_vector(reach))


## A pose whose -Z is along `direction`.
func aim(origin, direction):
	var up = Vector3.UP if absf(direction.normalized().y) < 0.9 else Vector3.RIGHT
	return Transform3D(Basis.looking_at(direction, up), origin)


## A narrow film whose middle pixel looks along a ray.
func add_ray_film(origin, direction, properties = {}):
	var usual = {film_size = Vector2i(3, 3), fov = 20.0, tolerance = FINE}
	return add_film(properties.merged(usual).merged({transform = aim(origin, direction)}))


## Two mouths that lead to each other. The second may be in another world.
func add_mouths(near, far, far_parent = self):
	var first = add(Wormhole3D.new(), near)
	var second = add(Wormhole3D.new(), far, far_parent)
	link_mouth(first, second)
	link_mouth(second, first)
	return [first, second]


func link_mouth(mouth, partner):
	mouth.other_mouth = mouth.get_path_to(partner)


func escape(direction):
	return {status = ESCAPED, direction = direction.normalized()}


func hit(place):
	return {status = HIT, position = place}


## The middle pixel of a view along a ray.
func pixel_along(origin, direction, view, properties = {}):
	var eye = add_ray_film(origin, direction, properties)
	var pixel = Picture.center(render(eye, view))
	eye.free()
	return pixel


func check_traced(origin, direction, expected, subject):
	var ray = capture().trace_ray(origin, direction)
	_check_ray_result(ray, expected, origin, TRACE_ERROR, "trace_ray's %s for " + subject)


func check_film_ray(origin, direction, expected, subject):
	var pixel = pixel_along(origin, direction, FilmCamera3D.VIEW_POSITION, ray_settings)
	var value = Picture.xyz(pixel)
	var ray = {status = int(pixel.a), position = value, direction = value}
	_check_ray_result(ray, expected, origin, FILM_ERROR, "the film's %s for " + subject)


func check_both(origin, direction, expected, subject):
	check_traced(origin, direction, expected, subject)
	check_film_ray(origin, direction, expected, subject)


## Whether a pixel of a position view shows the result of a ray from `trace_ray`.
func agrees(pixel, ray, error = FILM_ERROR):
	if int(pixel.a) != ray.status:
		return false
	if ray.status == HIT:
		return Picture.xyz(pixel).distance_to(ray.position) <= error * ray.length
	return ray.status != ESCAPED or Picture.xyz(pixel).distance_to(ray.direction) <= error


## Compares every `stride`th pixel with `trace_ray`, and returns all the pixels' statuses.
func check_film_agrees(film, subject, least = 0.99, stride = 1):
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	_snapshot = capture()
	var error = film.tolerance * FILM_ERROR / FINE
	var agreeing = []
	for pixel in Picture.pixels(image).slice(0, image.get_data_size(), stride):
		var ray = reference_ray(film, pixel)
		agreeing.append(agrees(image.get_pixelv(pixel), ray, error))
	check_share(agreeing, least, "of pixels in agreement " + subject)
	return Picture.statuses(image)


## It takes no account of the observer, which matters only near a spinning hole.
func reference_ray(film, pixel):
	var start = Picture.ray(film, pixel)
	return _snapshot.trace_ray(start.origin, start.direction, INF, film.cull_mask, [], true)


func check_finite(film):
	for view in range(FilmCamera3D.VIEW_BEAUTY, FilmCamera3D.VIEW_TIME + 1):
		check(Picture.is_all_finite(render(film, view)), "finite pixels in view %d" % view)


func check_settings(node, settings):
	for property in settings:
		if settings[property] is float:
			check_near(node.get(property), settings[property], 0.000001, property)
		else:
			check_equal(node.get(property), settings[property], property)


## Checks for a configuration warning that contains `fragment`, if one is given.
func check_warned(node, subject, fragment = ""):
	var text = "; ".join(node.get_warnings())
	var found = not text.is_empty() and (fragment.is_empty() or text.containsn(fragment))
	return check(found, 'a warning for %s, not "%s"' % [subject, text])


func check_no_warning(node, subject):
	return check_equal(Array(node.get_warnings()), [], "the warnings for " + subject)


func _check_ray_result(ray, expected, origin, error, label):
	if not check_equal(ray.status, expected.status, label % "status"):
		return
	if ray.status == HIT:
		var reach = origin.distance_to(expected.position)
		var allowed = error * expected.get("length", reach)
		check_near(ray.position, expected.position, allowed, label % "hit")
	elif ray.status == ESCAPED:
		check_near(ray.direction, expected.direction, error, label % "exit")
