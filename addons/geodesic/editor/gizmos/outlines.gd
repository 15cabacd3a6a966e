@tool
extends Object
## Shapes as pairs of points.

const AXES: Array[Vector3] = [Vector3.RIGHT, Vector3.UP, Vector3.BACK]


## From `center + first`, turning towards `center + second`.
static func arc(
	center: Vector3, first: Vector3, second: Vector3, arc_angle := TAU, segments := 64
) -> PackedVector3Array:
	var points := PackedVector3Array()
	for segment in segments:
		for end: int in [segment, segment + 1]:
			var angle := arc_angle * end / segments
			points.append(center + first * cos(angle) + second * sin(angle))
	return points


static func ring(radius: float) -> PackedVector3Array:
	return arc(Vector3.ZERO, Vector3.RIGHT * radius, Vector3.BACK * radius)


static func sphere(radius: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	for axis in 3:
		points += arc(Vector3.ZERO, AXES[axis] * radius, AXES[axis - 1] * radius)
	return points


static func cube(half_size: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	for axis in 3:
		for a: int in [-1, 1]:
			for b: int in [-1, 1]:
				var middle := AXES[axis - 1] * a + AXES[axis - 2] * b
				points.append_array(
					[(middle - AXES[axis]) * half_size, (middle + AXES[axis]) * half_size]
				)
	return points


## Upright, with its foot at the origin.
static func capsule(radius: float, height: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	var low := Vector3.UP * radius
	var high := Vector3.UP * (height - radius)
	for center: Vector3 in [low, high]:
		points += arc(center, Vector3.RIGHT * radius, Vector3.BACK * radius, TAU, 24)
	for side: Vector3 in [Vector3.RIGHT * radius, Vector3.BACK * radius]:
		points += arc(low, side, Vector3.DOWN * radius, PI, 12)
		points += arc(high, side, Vector3.UP * radius, PI, 12)
		points.append_array([low + side, high + side, low - side, high - side])
	return points


static func arrow(from: Vector3, to: Vector3, side: Vector3) -> PackedVector3Array:
	var head_base := to.lerp(from, 0.2)
	var head_side := side * 0.1 * from.distance_to(to)
	return [from, to, to, head_base + head_side, to, head_base - head_side]
