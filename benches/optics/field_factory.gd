extends RefCounted
## One of each field model, sized to bend much of the valley's picture from where its hole is.

const Valley := preload("res://valley.gd")

const HOLE := "Black hole"
## Seen from the valley's viewpoint, a ball of this radius fills most of the picture.
const LENS_RADIUS := 40.0
const GRID_SIDE := 32
const KERR_TILT := Vector3(0.3, 0.0, 0.4)


## Adds them to the valley, hidden, and returns them by name. The first is the valley's own hole.
static func add_to(valley: Valley, layout_seed: int) -> Dictionary[String, Node3D]:
	var models: Dictionary[String, Node3D] = {
		HOLE: valley.hole,
		"Repel": field(FieldSource3D.METRIC_REPEL, LENS_RADIUS, 0.01),
		"Attract": field(FieldSource3D.METRIC_ATTRACT, LENS_RADIUS, 0.01),
		"Luneburg": field(FieldSource3D.METRIC_LUNEBURG, LENS_RADIUS),
		"Fish-eye": field(FieldSource3D.METRIC_FISHEYE, LENS_RADIUS),
		"Eaton": field(FieldSource3D.METRIC_EATON, LENS_RADIUS),
		"Rod": boxed(field(FieldSource3D.METRIC_ROD, 30.0, 0.03)),
		"Mirage": _mirage(valley.hole.position.y),
		"Sampled": _lumpy_glass(layout_seed),
		"Turbulence": turbulence(LENS_RADIUS, 16.0, 0.006),
		"Fine turbulence": turbulence(LENS_RADIUS, 4.0, 0.003),
		"Ellis": _wormhole(Wormhole3D.CHART_ELLIS, 5.0, layout_seed),
		"Portal": _wormhole(Wormhole3D.CHART_PORTAL, 70.0, layout_seed),
		"Kerr 0.9": _tilted_hole(0.9),
		"Kerr 0.998": _tilted_hole(0.998),
		"Kerr with a disc": _tilted_hole(0.9),
	}
	models["Kerr with a disc"].add_child(AccretionDisk3D.new())
	for model: Node3D in models.values():
		model.hide()
		if model != valley.hole:
			model.position += valley.hole.position
			valley.add_child(model)
	return models


static func field(model: int, radius: float, amp := 0.1) -> FieldSource3D:
	var source := FieldSource3D.new()
	source.set(&"metric_model", model)
	source.r_outer = radius
	source.amp = amp
	return source


static func boxed(source: FieldSource3D) -> FieldSource3D:
	source.shape_type = FieldSource3D.SHAPE_BOX
	return source


static func hole(spin: float, reach: float) -> FieldSource3D:
	var source := field(FieldSource3D.METRIC_BLACK_HOLE, reach)
	source.mass = Valley.MASS
	source.spin = spin
	return source


static func turbulence(radius: float, eddy_size: float, amp: float) -> FieldSource3D:
	var source := field(FieldSource3D.METRIC_TURBULENCE, radius, amp)
	source.turbulence_size = eddy_size
	source.turbulence_playing = false
	return source


## `index_at` takes a local position.
static func sampled(radius: float, side: int, index_at: Callable) -> FieldSource3D:
	var indices: PackedFloat32Array
	for z in side:
		for y in side:
			for x in side:
				var middle := (Vector3(x, y, z) + Vector3.ONE / 2.0) / side
				indices.append(index_at.call((2.0 * middle - Vector3.ONE) * radius))
	var source := field(FieldSource3D.METRIC_SAMPLED, radius)
	source.index_grid_size = Vector3i.ONE * side
	source.indices = indices
	return source


## Its hot plane lies at the ground's mean height, `drop` below where it is put.
static func _mirage(drop: float) -> FieldSource3D:
	var source := boxed(field(FieldSource3D.METRIC_MIRAGE, Valley.REACH, 0.05))
	source.curve_a = 5.0
	source.position.y = -drop
	return source


static func _lumpy_glass(layout_seed: int) -> FieldSource3D:
	var noise := FastNoiseLite.new()
	noise.seed = layout_seed
	noise.frequency = 0.025
	noise.fractal_type = FastNoiseLite.FRACTAL_NONE
	var index_at := func(point: Vector3) -> float: return 1.1 + 0.05 * noise.get_noise_3dv(point)
	return sampled(LENS_RADIUS, GRID_SIDE, index_at)


static func _tilted_hole(spin: float) -> FieldSource3D:
	var source := hole(spin, Valley.REACH)
	source.rotation = KERR_TILT
	return source


## It leads to another valley, in a child scene.
static func _wormhole(chart: int, throat_radius: float, layout_seed: int) -> Wormhole3D:
	var entrance := Wormhole3D.new()
	var exit := Wormhole3D.new()
	var beyond := Valley.new(layout_seed + 1)
	var world := SubViewport.new()
	world.own_world_3d = true
	world.render_target_update_mode = SubViewport.UPDATE_DISABLED
	beyond.hole.hide()
	exit.position = beyond.hole.position
	exit.rotation.y = PI / 2.0
	entrance.add_child(world, true)
	world.add_child(beyond, true)
	beyond.add_child(exit, true)
	entrance.other_mouth = entrance.get_path_to(exit)
	exit.other_mouth = exit.get_path_to(entrance)
	for mouth: Wormhole3D in [entrance, exit]:
		mouth.set(&"chart", chart)
		mouth.throat_radius = throat_radius
		mouth.r_outer = Valley.REACH
	return entrance
