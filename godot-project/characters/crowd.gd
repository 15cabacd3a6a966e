extends CharacterCrowd3D
## Two streams of walkers that circle the court in opposite directions, through each other.
## What each wants depends only on where it is, so the crowd's own state is all there is to rewind.

## How hard a walker steers back to its lane, for each metre that it has strayed.
const LANE_PULL := 0.25
## Spreads any number of walkers evenly over a ring.
const GOLDEN_ANGLE := PI * (3.0 - sqrt(5.0))

@export var terrain: TerrainProvider3D
@export var count := 400
## Metres from the world's origin to the innermost and outermost lanes.
@export var lanes := Vector2(19.0, 33.0)
## Metres a second.
@export var speed := 1.6
## One for each direction.
@export var colors: PackedColorArray


func _ready() -> void:
	var figures: MultiMesh = ($Figures as MultiMeshInstance3D).multimesh
	figures.instance_count = count
	var starts: PackedVector3Array
	for i in count:
		var at := Vector2.from_angle(i * GOLDEN_ANGLE) * _lane(i)
		starts.append(Vector3(at.x, terrain.get_height(at.x, at.y), at.y))
		figures.set_instance_color(i, colors[i % 2].lightened(0.07 * (i % 5)))
	positions = starts
	multimesh = figures


func simulate(delta: float) -> void:
	var feet := positions
	var wishes: PackedVector3Array
	wishes.resize(count)
	for i in count:
		var offset := feet[i].slide(Vector3.UP)
		var outward := offset.normalized()
		var onward := outward.cross(Vector3.UP if i % 2 == 0 else Vector3.DOWN)
		var pull := outward * (_lane(i) - offset.length()) * LANE_PULL
		wishes[i] = (onward + pull).normalized() * speed
	move_velocities = wishes
	step(delta)


func _lane(index: int) -> float:
	return lerpf(lanes.x, lanes.y, float(index) / count)
