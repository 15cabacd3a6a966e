extends "res://optics/optics_benchmark.gd"
## Hundreds of fields that overlap, with `field_grid` and without, and ten times as many.

const FieldFactory := preload("res://optics/field_factory.gd")

## Without the grid, each step of a ray sums dozens of fields. So all is measured on a small scale.
const SIZE := Vector2i(192, 108)
const ROUNDS := 2
const CHECKED_PIXELS := 400
const COUNT := 300
const FEW := 100
const ALLOWED_RATIO := 12.0
const RADII := Vector2(40.0, 80.0)
## Radians a metre. Together they bend a ray by a few degrees.
const AMP := 0.0002
const CLUSTER_SIDE := 20.0


func _measure() -> void:
	open_valley(SIZE)
	rounds = ROUNDS
	film.checked_pixels = CHECKED_PIXELS
	print_heading("%d overlapping fields of %d to %d m" % [COUNT, RADII.x, RADII.y])
	for is_smooth: bool in [false, true]:
		var group := _scatter(COUNT, is_smooth)
		group.show()
		var kind := "Zero at the centre" if is_smooth else "Strongest at the centre"
		print("  %s, %.0f%% bent" % [kind, 100.0 * bent_share()])
		_compare("moving", [group])
		_compare("still", [])
		group.free()
	_scale_up("weak fields", _scatter.bind(false))
	_scale_up("default fields", _cluster)


func _scale_up(kind: String, scatter: Callable) -> void:
	film.camera.field_grid = true
	var groups: Array[Node3D] = [scatter.call(FEW), scatter.call(10 * FEW)]
	var best := best_times(groups)
	var ratio := best[1] / best[0]
	print_figure("  %d moving %s" % [FEW, kind], "%4.0f ms" % best[0])
	print_target(
		"  %d moving %s" % [10 * FEW, kind],
		"%4.0f ms, %5.2f " % [best[1], ratio],
		"at most %d times %d" % [ALLOWED_RATIO, FEW],
		ratio <= ALLOWED_RATIO
	)
	for group in groups:
		group.free()


## The camera moves in either case.
func _compare(motion: String, movers: Array[Node3D]) -> void:
	var best := {false: INF, true: INF}
	var agreement := {}
	for turn in rounds:
		for has_grid: bool in best:
			film.camera.field_grid = has_grid
			best[has_grid] = minf(best[has_grid], turn_ms(movers))
			# Straight after a turn, so that a grid kept from its frames is checked too.
			if turn == rounds - 1:
				agreement[has_grid] = 100.0 * film.agreement()
	print_figure(
		"  %s, no grid: %.2f%% agree" % [motion, agreement[false]], "%4.0f ms" % best[false]
	)
	var with_grid := "%4.0f ms, %.2f times as fast" % [best[true], best[false] / best[true]]
	print_figure("  %s, grid:    %.2f%% agree" % [motion, agreement[true]], with_grid)


## The default curve's bend flips at the centre, which is hard for a grid. 4u(1 − u) does not.
func _scatter(count: int, is_smooth: bool) -> Node3D:
	var group := add_group()
	for i in count:
		var model := FieldSource3D.METRIC_ATTRACT if i % 2 else FieldSource3D.METRIC_REPEL
		var source := FieldFactory.field(model, random.randf_range(RADII.x, RADII.y), AMP)
		if is_smooth:
			source.curve_type = FieldSource3D.CURVE_POLYNOMIAL
			source.curve_a = 0.0
			source.curve_b = 4.0
			source.curve_c = -4.0
		source.position = place_over_ground(0.0, 30.0)
		group.add_child(source)
	return group


## Fields with nothing set, in a cube ahead of the camera.
func _cluster(count: int) -> Node3D:
	var group := add_group()
	var middle := film.camera.global_transform * Vector3(0.0, 0.0, -CLUSTER_SIDE * 1.5)
	for i in count:
		var source := FieldSource3D.new()
		var place := Vector3(random.randf(), random.randf(), random.randf()) - Vector3.ONE / 2.0
		source.position = middle + CLUSTER_SIDE * place
		group.add_child(source)
	return group
