extends RefCounted
## Reads and makes images, and gives the ray that a camera sends through a point of one.


static func pixels(image):
	var all = []
	for y in image.get_height():
		for x in image.get_width():
			all.append(Vector2i(x, y))
	return all


static func center(image):
	return image.get_pixelv(image.get_size() / 2)


static func xyz(color):
	return Vector3(color.r, color.g, color.b)


## The status of every pixel of a position view, row by row.
static func statuses(image):
	return pixels(image).map(func(pixel): return int(image.get_pixelv(pixel).a))


static func is_all_finite(image):
	return Array(image.get_data().to_float32_array()).all(func(value): return is_finite(value))


## Whether two pixels of a position view end alike, at most `distance` apart.
static func same_ray_result(a, b, distance):
	if a.a != b.a:
		return false
	return int(a.a) == SceneSnapshot.STATUS_ABSORBED or xyz(a).distance_to(xyz(b)) <= distance


## The root mean square distance between the colours of two images, over `chosen` pixels or all.
static func distance(a, b, chosen = pixels(a)):
	var sum = 0.0
	for pixel in chosen:
		sum += xyz(a.get_pixelv(pixel)).distance_squared_to(xyz(b.get_pixelv(pixel)))
	return sqrt(sum / chosen.size())


## An image of square blocks; `rows` lists their colours from the top left.
static func blocks(rows, side = 16):
	var image = Image.create(rows[0].size() * side, rows.size() * side, false, Image.FORMAT_RGB8)
	for y in rows.size():
		for x in rows[y].size():
			image.fill_rect(Rect2i(x * side, y * side, side, side), rows[y][x])
	return image


## The `origin` and `direction` of the ray through the centre of a pixel, by the pinhole model.
static func ray(film, pixel):
	var size = Vector2(film.film_size)
	var kept_side = size.x if film.keep_aspect == Camera3D.KEEP_WIDTH else size.y
	var offset = (Vector2(pixel) + Vector2(0.5, 0.5) - size / 2.0) / kept_side
	var across = Vector3(offset.x, -offset.y, 0)
	var pose = film.global_transform
	if film.projection == Camera3D.PROJECTION_ORTHOGONAL:
		return {origin = pose * (across * film.size), direction = -pose.basis.z}
	var local = across * 2.0 * tan(deg_to_rad(film.fov) / 2.0) + Vector3.FORWARD
	return {origin = pose.origin, direction = (pose.basis * local).normalized()}
