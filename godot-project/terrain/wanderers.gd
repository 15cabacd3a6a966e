extends Node3D
## A row of spheres, each led about its place by Perlin noise and resting on the terrain.

## Rings of points under a sphere at which the ground is sampled, and the points in each.
const RINGS := 6
const SPOKES := 12

@export var terrain: TerrainProvider3D
@export var sphere: SphereMesh
@export var count := 9
## Metres between the places in the row.
@export var spacing := 5.0
## Metres along and across the row that a noise value of 1 leads a sphere.
@export var reach := Vector2(2.5, 16.0)
## Noise cycles a second.
@export var frequency := 0.1

var _noise := FastNoiseLite.new()
var _time := 0.0
## Points of a sphere's lower half, from its centre.
var _underside: PackedVector3Array


func _ready() -> void:
	_noise.noise_type = FastNoiseLite.TYPE_PERLIN
	_noise.fractal_type = FastNoiseLite.FRACTAL_NONE
	_noise.frequency = 1.0
	_underside.append(Vector3.DOWN * sphere.radius)
	for ring in range(1, RINGS + 1):
		var point := _underside[0].rotated(Vector3.RIGHT, PI / 3.0 * ring / RINGS)
		for spoke in SPOKES:
			_underside.append(point.rotated(Vector3.UP, TAU * spoke / SPOKES))
	for _i in count:
		var ball := MeshInstance3D.new()
		ball.mesh = sphere
		add_child(ball)


func _process(delta: float) -> void:
	_time += delta * frequency
	for i in count:
		# Neighbours read nearby noise across the row, so that it sways as one.
		var along := _noise.get_noise_2d(_time, 10.5 + i)
		var across := _noise.get_noise_2d(_time, 0.3 + 0.17 * i)
		var home := Vector2((i - (count - 1) / 2.0) * spacing, 0.0)
		var place := home + Vector2(along, across) * reach
		var ball: Node3D = get_child(i)
		ball.global_position = Vector3(place.x, _resting_height(place), place.y)


## The lowest centre that leaves the whole underside above ground. On a slope, the height under the
## centre alone would sink the sphere's uphill side.
func _resting_height(place: Vector2) -> float:
	var points: PackedVector2Array
	for point in _underside:
		points.append(place + Vector2(point.x, point.z))
	var heights := terrain.get_heights(points)
	var centre := -INF
	for i in heights.size():
		centre = maxf(centre, heights[i] - _underside[i].y)
	return centre
