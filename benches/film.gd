extends SceneTree
## Times the film on the valley, checks it against `trace_ray`, and prints one line of JSON.
##
##     godot --headless --path benches --script res://film.gd -- [SEED]

const Valley := preload("res://valley.gd")

const SIZE := Vector2i(1280, 720)
const FOV_DEG := 60.0
## Fixed, so that figures from machines with different core counts compare.
const THREADS := 2
const FRAMES := 10
const CHECKED_PIXELS := 4000
## Radians for an escape; for a hit, a share of its distance from the eye.
const ALLOWED_ERROR := 0.002

var _random := RandomNumberGenerator.new()
var _valley: Valley
var _camera: FilmCamera3D


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	if args.size() > 1 or (args.size() == 1 and not args[0].is_valid_int()):
		printerr("film.gd: expected at most one argument, an integer seed, but got %s" % args)
		quit(2)
		return
	var layout_seed := 0 if args.is_empty() else args[0].to_int()
	_random.seed = layout_seed
	_valley = Valley.new(layout_seed)
	_camera = FilmCamera3D.new()
	_camera.fov = FOV_DEG
	_camera.transform = _valley.viewpoint
	_camera.film_size = SIZE
	_camera.thread_count = THREADS
	_camera.live = false
	_valley.add_child(_camera)
	root.add_child(_valley)
	await process_frame

	var result := _measure()
	result.seed = layout_seed
	print(JSON.stringify(result))
	quit()


func _measure() -> Dictionary:
	var result := {"beauty_ms": _best_ms()}
	_camera.view = FilmCamera3D.VIEW_POSITION
	result.curved_ms = _best_ms()
	result.agreement = _agreement()
	var stats: Dictionary = _camera.get_stats()
	result.simd = stats.simd
	result.threads = stats.threads

	_camera.thread_count = 1
	result.curved_one_thread_ms = _best_ms()
	_camera.thread_count = THREADS

	_valley.hole.visible = false
	result.straight_ms = _best_ms()
	result.straight_agreement = _agreement()
	return result


## The eye and the hole move between frames, so no frame can be served from the last one.
## Both end where they began.
func _best_ms() -> float:
	var eye := _camera.position
	var hole := _valley.hole.position
	var best := INF
	for i in range(FRAMES - 1, -1, -1):
		_camera.position = eye + Vector3(0.1 * i, 0, 0.1 * i)
		_valley.hole.position = hole + Vector3(0, 0.1 * i, 0)
		var start := Time.get_ticks_usec()
		_camera.render_now()
		best = minf(best, (Time.get_ticks_usec() - start) / 1000.0)
	return best


## The share of random pixels of the position view that match the double-precision reference.
func _agreement() -> float:
	var image: Image = _camera.render_now()
	var snapshot: SceneSnapshot = SceneSnapshot.capture(_valley)
	var same := 0
	for i in CHECKED_PIXELS:
		var pixel := Vector2i(_random.randi() % SIZE.x, _random.randi() % SIZE.y)
		var reference: Dictionary = snapshot.trace_ray(_camera.global_position, _ray_through(pixel))
		if _matches(image.get_pixelv(pixel), reference):
			same += 1
	return float(same) / CHECKED_PIXELS


## Camera3D's own projection follows the window, whose shape need not be the film's.
func _ray_through(pixel: Vector2i) -> Vector3:
	var pixel_size := 2.0 * tan(deg_to_rad(FOV_DEG / 2.0)) / SIZE.y
	var offset := (Vector2(pixel) + Vector2(0.5, 0.5) - Vector2(SIZE) / 2.0) * pixel_size
	return (_camera.global_basis * Vector3(offset.x, -offset.y, -1.0)).normalized()


func _matches(texel: Color, reference: Dictionary) -> bool:
	var status: int = reference.status
	if texel.a != float(status):
		return false
	var got := Vector3(texel.r, texel.g, texel.b)
	match status:
		SceneSnapshot.STATUS_HIT:
			var hit: Vector3 = reference.position
			return got.distance_to(hit) <= ALLOWED_ERROR * hit.distance_to(_camera.global_position)
		SceneSnapshot.STATUS_ESCAPED:
			return got.distance_to(reference.direction) <= ALLOWED_ERROR
	return status == SceneSnapshot.STATUS_ABSORBED
