extends Node3D
## Sets all its patches of hot air at once.

## How far the index falls at the ground. Real asphalt manages about 0.00004.
var heat: float:
	get:
		return get_child(0).amp
	set(value):
		for patch: FieldSource3D in get_children():
			patch.amp = value

## The height in metres over which that fades.
var depth: float:
	get:
		return get_child(0).curve_a
	set(value):
		for patch: FieldSource3D in get_children():
			patch.curve_a = value
