extends "res://live/live_benchmark.gd"
## A hybrid frame whose field covers a tenth of the picture, beside the whole film of that scene.

const Valley := preload("res://valley.gd")

const SIZE := Vector2i(1280, 720)
const COVERED := 0.1
## The bend at a lens's centre, times its radius. It turns rays by up to about half as much.
const LENS_TURN := 0.4
const ALLOWED_SHARE := 0.2
## Each mode takes one turn a round, so that a busy period of the machine slows both.
const ROUNDS := 4
const FRAMES_A_TURN := 4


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
	var whole: Array[Dictionary] = []
	var hybrid: Array[Dictionary] = []
	for _round in ROUNDS:
		whole.append_array(await _turn(false))
		hybrid.append_array(await _turn(true))
	var traced := median_of(hybrid, "rays") / median_of(whole, "rays")
	require(traced >= COVERED and traced < 1.0, "a tenth or more to be traced, not %s" % traced)

	print_figure("%s: share of the pixels traced" % title, "%.3f" % traced)
	var totals := Vector2.ZERO
	for row: Array in [["render_ms", "the film's threads"], ["main_ms", "the main thread"]]:
		var times := Vector2(median_of(hybrid, row[0]), median_of(whole, row[0]))
		print_figure(
			"%s: %s, hybrid and whole" % [title, row[1]], "%.1f ms, %.1f ms" % [times.x, times.y]
		)
		totals += times
	var share := totals.x / totals.y
	print_target(
		"%s: both, hybrid over whole" % title,
		"%.3f" % share,
		"at most %s" % ALLOWED_SHARE,
		share <= ALLOWED_SHARE
	)


func _turn(is_hybrid: bool) -> Array[Dictionary]:
	film.hybrid = is_hybrid
	var pictures: Array[Dictionary] = []
	# The first two may be of the other mode, or pay for the change.
	for frame in FRAMES_A_TURN + 2:
		film.translate(Vector3.RIGHT * (0.02 if frame % 2 else -0.02))
		pictures.append(await next_picture())
	return pictures.slice(2)
