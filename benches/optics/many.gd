extends "res://optics/optics_benchmark.gd"
## A thousand small fields scattered over the valley, beside ten.

const FieldFactory := preload("res://optics/field_factory.gd")

const FEW := 10
const MANY := 1000
const ALLOWED_RATIO := 6.0
## The least and greatest radius of each trial, in metres.
const RADII: Array[Vector2] = [Vector2(0.5, 1.5), Vector2(2.0, 3.0)]
const MODELS: Array[int] = [
	FieldSource3D.METRIC_REPEL,
	FieldSource3D.METRIC_LUNEBURG,
	FieldSource3D.METRIC_ATTRACT,
	FieldSource3D.METRIC_FISHEYE,
	FieldSource3D.METRIC_REPEL,
	FieldSource3D.METRIC_EATON,
	FieldSource3D.METRIC_ATTRACT,
	FieldSource3D.METRIC_ROD,
]


func _measure() -> void:
	open_valley()
	print_heading("Small fields of six models")
	var hole := film.valley.hole
	for radii in RADII:
		var groups: Array[Node3D] = [_scatter(FEW, radii), _scatter(MANY, radii)]
		for has_hole: bool in [false, true]:
			hole.visible = has_hole
			var setting := "with the hole" if has_hole else "alone"
			print("  Radii of %.1f to %.1f m, %s" % [radii.x, radii.y, setting])
			var best := best_times(groups, [hole])
			var ratio := best[1] / best[0]
			print_figure("%6d: %s" % [FEW, accuracy_with(groups[0])], "%4.0f ms" % best[0])
			print_target(
				"%6d: %s" % [MANY, accuracy_with(groups[1])],
				"%4.0f ms, %5.2f " % [best[1], ratio],
				"at most %d times %d" % [ALLOWED_RATIO, FEW],
				ratio <= ALLOWED_RATIO
			)
		for group in groups:
			group.free()


func _scatter(count: int, radii: Vector2) -> Node3D:
	var group := add_group()
	for i in count:
		var radius := random.randf_range(radii.x, radii.y)
		var source := FieldFactory.field(MODELS[i % MODELS.size()], radius)
		source.position = place_over_ground(radius, radius + 2.0)
		group.add_child(source)
	return group
