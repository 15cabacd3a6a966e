extends RefCounted
## Whether an upright capsule is clear of a convex shape, worked out without the addon.
##
## Godot Physics cannot be the reference: it finds overlaps of decimetres with turned boxes that are
## clear, and misses others with cylinders.

const MOST_ITERATIONS = 5000


## Looks for a direction along which the two are apart, by Gilbert's algorithm. `collider` is a
## CollisionShape3D that is not scaled, and the capsule's axis runs from `low` to `high`.
static func is_clear(collider, low, high, radius):
	var pose = collider.global_transform
	var nearest = low - pose * support(collider.shape, (low - pose.origin) * pose.basis)
	for _iteration in MOST_ITERATIONS:
		if nearest.length() < radius:
			return false
		var way = nearest.normalized()
		var end = low if way.y > 0.0 else high
		var across = end - pose * support(collider.shape, way * pose.basis)
		if way.dot(across) >= radius:
			return true
		nearest = Geometry3D.get_closest_point_to_segment(Vector3.ZERO, nearest, across)
	# No two points nearer than `radius` were found.
	return true


## The shape's farthest point along `way`.
static func support(shape, way):
	var up = Vector3.UP * signf(way.y)
	if shape is BoxShape3D:
		return way.sign() * shape.size / 2.0
	if shape is SphereShape3D:
		return way.normalized() * shape.radius
	if shape is CapsuleShape3D:
		return way.normalized() * shape.radius + up * (shape.height / 2.0 - shape.radius)
	if shape is CylinderShape3D:
		return way.slide(Vector3.UP).normalized() * shape.radius + up * shape.height / 2.0
	var points = Array(shape.points)
	return points.reduce(func(best, point): return point if way.dot(point - best) > 0 else best)
