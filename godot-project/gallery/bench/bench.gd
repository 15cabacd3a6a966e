extends Node3D
## Sets all the bench's beams at once.

@export var beams: Array[RayBeam3D]

var ray_count: int:
	get:
		return beams[0].ray_count
	set(value):
		for beam in beams:
			beam.ray_count = value

## How far each beam is turned from its lamp's axis.
var aim_deg: float:
	get:
		return beams[0].rotation_degrees.y
	set(value):
		for beam in beams:
			beam.rotation_degrees.y = value
