extends "res://film/film_benchmark.gd"
## The valley's frames: shaded, curved and straight.

var _film: ValleyFilm


func _measure() -> void:
	_film = ValleyFilm.new(root, random.seed)
	var times := best_of(
		[
			_frame.bind(FilmCamera3D.VIEW_BEAUTY, true),
			_frame.bind(FilmCamera3D.VIEW_POSITION, false),
			_frame.bind(FilmCamera3D.VIEW_POSITION, true),
		]
	)
	var stats: Dictionary = _film.camera.get_stats()
	print("The valley at 1280×720: %s, %d threads" % [stats.simd, stats.threads])
	print_figure("Curved rays, shaded", "%.1f ms" % times[0])
	print_figure("Curved rays, hit positions", "%.1f ms" % times[2])
	print_figure("Straight rays, hit positions", "%.1f ms" % times[1])
	check_agreement("Curved pixels within tolerance", _film)
	_film.valley.hole.hide()
	check_agreement("Straight pixels within tolerance", _film)


func _frame(shift: int, view: int, is_curved: bool) -> float:
	_film.camera.set(&"view", view)
	_film.valley.hole.visible = is_curved
	return _film.frame_ms(shift, [_film.valley.hole])
