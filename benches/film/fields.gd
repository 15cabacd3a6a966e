extends "res://film/film_benchmark.gd"
## The valley's hole with two more fields, all moving and overlapping, beside the hole alone.

const FieldFactory := preload("res://optics/field_factory.gd")

const MOST := 2.0

var _film: ValleyFilm
var _others: Array[Node3D] = []


func _measure() -> void:
	print("Three moving, overlapping fields, against the hole alone")
	_film = ValleyFilm.new(root, random.seed)
	_film.camera.view = FilmCamera3D.VIEW_POSITION
	var reach: float = _film.valley.REACH
	_compare(
		"A repeller and a fish-eye as wide as the hole",
		{
			FieldFactory.field(FieldSource3D.METRIC_REPEL, reach, 0.001): Vector3(20, 12, -5),
			FieldFactory.field(FieldSource3D.METRIC_FISHEYE, reach): Vector3(-18, 14, 0),
		}
	)
	_compare(
		"A repeller of 30 m and a Luneburg lens of 14 m",
		{
			FieldFactory.field(FieldSource3D.METRIC_REPEL, 30.0, 0.01): Vector3(12, 12, -5),
			FieldFactory.field(FieldSource3D.METRIC_LUNEBURG, 14.0): Vector3(-18, 14, 0),
		}
	)


func _compare(title: String, places: Dictionary[Node3D, Vector3]) -> void:
	_others = places.keys()
	for field in _others:
		field.position = places[field]
		_film.valley.add_child(field)
	var times := best_of([_frame.bind(false), _frame.bind(true)])
	print_figure(title, "%.1f ms, and %.1f ms" % [times[1], times[0]])
	print_at_most("  Three over one", times[1] / times[0], MOST)
	check_agreement("  Pixels within tolerance", _film)
	for field in _others:
		field.free()


func _frame(shift: int, has_others: bool) -> float:
	var movers: Array[Node3D] = [_film.valley.hole]
	for field in _others:
		field.visible = has_others
		movers.append(field)
	return _film.frame_ms(shift, movers)
