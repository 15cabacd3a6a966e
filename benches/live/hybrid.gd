extends "res://live/live_benchmark.gd"
## A hybrid frame whose field covers a tenth of the picture, beside a whole still of that scene.

const Valley := preload("res://valley.gd")

const SIZE := Vector2i(1280, 720)
const COVERED := 0.1
## The bend at a lens's centre, times its radius. It turns rays by up to about half as much.
const LENS_TURN := 0.4
const ALLOWED_SHARE := 0.2
## Each mode takes one turn a round, so that a busy period of the machine slows both.
const ROUNDS := 4
const FRAMES_A_TURN := 10

## The metres that the camera moves for each picture.
var _step := 0.05


func _measure() -> void:
	var facts := [SIZE.x, SIZE.y, THREADS, ROUNDS * FRAMES_A_TURN]
	print("A field over a tenth of %d×%d, as the camera moves: %d threads, median of %d" % facts)
	open_viewport(SIZE)
	var valley := Valley.new(random.seed)
	valley.hole.hide()
	viewport.add_child(valley)
	film.transform = valley.viewpoint
	await _compare_fields("valley", 30.0)
	for title: String in ["keep", "hall"]:
		open_viewport(SIZE)
		var level := open_level(title)
		await _compare_fields(title, film.position.distance_to(level.lens_center))


func _compare_fields(title: String, distance: float) -> void:
	var focal_length := SIZE.y / 2.0 / tan(deg_to_rad(film.fov / 2.0))
	var half_angle := atan(sqrt(COVERED * SIZE.x * SIZE.y / PI) / focal_length)
	var field := add_hole(film.position - film.basis.z * distance, distance * sin(half_angle))
	await _compare(title + ", hole")
	field.metric_model = FieldSource3D.METRIC_ATTRACT
	field.amp = LENS_TURN / field.r_outer
	await _compare(title + ", lens")


func _compare(title: String) -> void:
	var whole: Array[float] = []
	var hybrid: Array[Dictionary] = []
	for _round in ROUNDS:
		whole.append(_still_ms())
		hybrid.append_array(await _turn())
	var region: Rect2i = hybrid[-1].region
	var covered := float(region.get_area()) / (SIZE.x * SIZE.y)
	require(covered >= COVERED and covered < 1.0, "a tenth or more to be filmed, not %s" % covered)

	var totals := Vector2(
		median_of(hybrid, "render_ms") + median_of(hybrid, "main_ms"), whole.min()
	)
	print_figure("%s: hybrid, and a whole still" % title, "%.1f ms, %.1f ms" % [totals.x, totals.y])
	var share := totals.x / totals.y
	print_target(
		"%s: hybrid over whole" % title,
		"%.3f" % share,
		"at most %s" % ALLOWED_SHARE,
		share <= ALLOWED_SHARE
	)


func _still_ms() -> float:
	var start := Time.get_ticks_usec()
	film.render_now()
	return ms_since(start)


## The camera goes on one way for a turn, and comes back in the next.
func _turn() -> Array[Dictionary]:
	film.hybrid = true
	_step = -_step
	var pictures: Array[Dictionary] = []
	# The first two may have waited for the still.
	for frame in FRAMES_A_TURN + 2:
		film.translate(Vector3.RIGHT * _step)
		pictures.append(await next_picture())
	return pictures.slice(2)
