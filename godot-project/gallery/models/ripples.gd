extends FieldSource3D
## A sampled index: rings about local Z, like those on a pond, in a slab that fades out.

const SIZE := Vector3i(48, 48, 12)
const RINGS := 3.0
const DEPTH := 0.03


func _ready() -> void:
	var samples: PackedFloat32Array
	for z in SIZE.z:
		for y in SIZE.y:
			for x in SIZE.x:
				var point := (2.0 * Vector3(x, y, z) + Vector3.ONE) / Vector3(SIZE) - Vector3.ONE
				var ripple := cos(TAU * RINGS * Vector2(point.x, point.y).length())
				samples.append(1.0 + DEPTH * ripple * smoothstep(1.0, 0.3, point.length()))
	index_grid_size = SIZE
	indices = samples
