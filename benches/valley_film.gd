extends RefCounted
## A film of the valley: what its frames cost, and how far they are from the double-precision rays.

const Valley := preload("res://valley.gd")

const SIZE := Vector2i(1280, 720)
const FOV_DEG := 60.0
## Fixed, so that figures from machines with different core counts compare.
const THREADS := 2
## Radians for an escape; for a hit, a share of the path's length.
const ALLOWED_ERROR := 0.002

var valley: Valley
var camera := FilmCamera3D.new()
var checked_pixels := 4000

var _random := RandomNumberGenerator.new()


func _init(parent: Node, layout_seed: int) -> void:
	_random.seed = layout_seed
	valley = Valley.new(layout_seed)
	camera.fov = FOV_DEG
	camera.transform = valley.viewpoint
	camera.film_size = SIZE
	camera.thread_count = THREADS
	camera.live = false
	valley.add_child(camera)
	parent.add_child(valley)


## Times one frame with the camera and `movers` out of place by `shift` small steps, so that it
## cannot be served from a frame with another shift. They are put back afterwards.
func frame_ms(shift: int, movers: Array[Node3D]) -> float:
	var eye := camera.position
	var places := movers.map(func(mover: Node3D) -> Vector3: return mover.position)
	camera.position += Vector3(0.1, 0, 0.1) * shift
	for mover in movers:
		mover.position.y += 0.1 * shift
	var start := Time.get_ticks_usec()
	camera.render_now()
	var elapsed := (Time.get_ticks_usec() - start) / 1000.0
	camera.position = eye
	for i in movers.size():
		movers[i].position = places[i]
	return elapsed


## The share of random pixels of the position view that match the double-precision rays.
func agreement() -> float:
	return share_allowed(errors_of(camera.render_now()))


## The errors of random pixels of a position view, least first, against rays through the valley as
## it is now. INF where the two end in different ways, or are exhausted.
func errors_of(picture: Image) -> PackedFloat64Array:
	var size := picture.get_size()
	var texels: PackedColorArray
	var pixels: Array[Vector2i] = []
	for _i in checked_pixels:
		pixels.append(Vector2i(_random.randi() % size.x, _random.randi() % size.y))
		texels.append(picture.get_pixelv(pixels[-1]))
	var fields := valley.find_children("*", "FieldSource3D", true, false)
	var spins := fields.any(func(field: FieldSource3D) -> bool: return field.spin != 0.0)
	var rays := _picked(pixels) if spins else _traced(pixels, size)
	var errors: PackedFloat64Array
	for i in checked_pixels:
		errors.append(_error(texels[i], rays, i))
	errors.sort()
	return errors


func share_allowed(sorted_errors: PackedFloat64Array) -> float:
	return float(sorted_errors.bsearch(ALLOWED_ERROR, false)) / sorted_errors.size()


func _traced(pixels: Array[Vector2i], size: Vector2i) -> Dictionary:
	var directions: PackedVector3Array = pixels.map(_ray_through.bind(size))
	var snapshot: SceneSnapshot = SceneSnapshot.capture(valley)
	var eye := PackedVector3Array([camera.global_position])
	return snapshot.trace_rays(eye, directions, INF, camera.cull_mask, [], true)


## The same, and slower. Near a spinning hole, only `pick` knows the angles that the eye measures.
func _picked(pixels: Array[Vector2i]) -> Dictionary:
	var rays := {status = [], position = [], direction = [], length = []}
	for pixel in pixels:
		var ray := camera.pick(Vector2(pixel) + Vector2.ONE / 2.0)
		for key: String in rays:
			rays[key].append(ray[key])
	return rays


## Camera3D's own projection follows the window, whose shape need not be the film's.
func _ray_through(pixel: Vector2i, size: Vector2i) -> Vector3:
	var pixel_size := 2.0 * tan(deg_to_rad(FOV_DEG / 2.0)) / size.y
	var offset := (Vector2(pixel) + Vector2(0.5, 0.5) - Vector2(size) / 2.0) * pixel_size
	return (camera.global_basis * Vector3(offset.x, -offset.y, -1.0)).normalized()


func _error(texel: Color, rays: Dictionary, index: int) -> float:
	var status: int = rays.status[index]
	var got := Vector3(texel.r, texel.g, texel.b)
	if texel.a != float(status) or not got.is_finite():
		return INF
	match status:
		SceneSnapshot.STATUS_HIT:
			return got.distance_to(rays.position[index]) / rays.length[index]
		SceneSnapshot.STATUS_ESCAPED:
			return got.distance_to(rays.direction[index])
	return 0.0 if status == SceneSnapshot.STATUS_ABSORBED else INF
