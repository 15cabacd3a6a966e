extends SceneTree
## Times the film on the valley, checks it against `trace_rays`, and prints one line of JSON.
##
##     godot --headless --path benches --script res://film.gd -- [SEED]

const ValleyFilm := preload("res://valley_film.gd")

const FRAMES := 10

var _film: ValleyFilm


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	if args.size() > 1 or (args.size() == 1 and not args[0].is_valid_int()):
		printerr("film.gd: expected at most one argument, an integer seed, but got %s" % args)
		quit(2)
		return
	var layout_seed := 0 if args.is_empty() else args[0].to_int()
	_film = ValleyFilm.new(root, layout_seed)
	await process_frame

	var result := _measure()
	result.seed = layout_seed
	print(JSON.stringify(result))
	quit()


func _measure() -> Dictionary:
	var camera := _film.camera
	var result := {"beauty_ms": _best_ms()}
	camera.view = FilmCamera3D.VIEW_POSITION
	result.curved_ms = _best_ms()
	result.agreement = _film.agreement()
	var stats: Dictionary = camera.get_stats()
	result.simd = stats.simd
	result.threads = stats.threads

	camera.thread_count = 1
	result.curved_one_thread_ms = _best_ms()
	camera.thread_count = ValleyFilm.THREADS

	_film.valley.hole.visible = false
	result.straight_ms = _best_ms()
	result.straight_agreement = _film.agreement()
	return result


func _best_ms() -> float:
	var best := INF
	for shift in range(FRAMES - 1, -1, -1):
		best = minf(best, _film.frame_ms(shift, [_film.valley.hole]))
	return best
