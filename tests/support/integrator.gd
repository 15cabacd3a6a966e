extends RefCounted
## Follows the ray law through fields by plain Runge-Kutta steps, as a reference for the tracers.

const STEP = 0.05
## A step that crosses a field's surface is halved until it is this short.
const SHORTEST_STEP = 0.00005
const NUDGE = 0.00001

var _regions = []


## The index of a field's model as `n(x, y, z)` in its own space, as the manual defines it.
static func index_of(field):
	var radius = field.r_outer
	var amp = field.amp
	var height = field.curve_a
	var half_mass = field.mass / 2.0
	var by_distance = {
		FieldSource3D.METRIC_LUNEBURG: func(r): return sqrt(2.0 - pow(r / radius, 2.0)),
		FieldSource3D.METRIC_FISHEYE: func(r): return 2.0 / (1.0 + pow(r / radius, 2.0)),
		FieldSource3D.METRIC_EATON: func(r): return sqrt(2.0 * radius / r - 1.0),
		FieldSource3D.METRIC_BLACK_HOLE:
		func(r): return pow(1.0 + half_mass / r, 3.0) / (1.0 - half_mass / r),
	}
	if field.metric_model == FieldSource3D.METRIC_ROD:
		return func(x, y, _z): return 1.0 / cosh(amp * sqrt(x * x + y * y))
	if field.metric_model == FieldSource3D.METRIC_MIRAGE:
		return func(_x, y, _z): return 1.0 - amp * exp(-y / height)
	var radial = by_distance[field.metric_model]
	return func(x, y, z): return radial.call(sqrt(x * x + y * y + z * z))


## How much ln n rises along a straight line, by Simpson's rule on a snapshot's bend.
static func rise(snapshot, from, to, slices = 40):
	var sum = 0.0
	for index in slices + 1:
		var weight = 1.0 if index in [0, slices] else 2.0 + 2.0 * (index % 2)
		sum += weight * snapshot.accel_at(from.lerp(to, float(index) / slices)).dot(to - from)
	return sum / (3.0 * slices)


## Takes in a field as it is now, with its model's index unless another is given.
func add_lens(field, index = null):
	var to_local = field.global_transform.affine_inverse()
	add_bend(field, _gradient.bind(index if index else index_of(field), to_local))


## Takes in a field's shape, and the bend at each point of the world within it.
func add_bend(field, bend):
	var region = {bend = bend, radius = field.r_outer}
	region.to_local = field.global_transform.affine_inverse()
	region.is_box = field.shape_type == FieldSource3D.SHAPE_BOX
	# A mirage's bend stops short at y = 0, so that plane is a surface too.
	region.lowest = 0.0 if field.metric_model == FieldSource3D.METRIC_MIRAGE else -INF
	_regions.append(region)


func accel_at(point):
	return _sum(_regions_at(point), point)


## The `position` and `direction` of a ray after `length`.
func follow(point, direction, length):
	direction = direction.normalized()
	var step = STEP
	var acting = _regions_at(point)
	while length > 0.0:
		step = minf(step, length)
		var next = _advance(acting, point, direction, step)
		var ahead = _regions_at(next[0])
		if ahead != acting and step > SHORTEST_STEP:
			step /= 2.0
			continue
		point = next[0]
		direction = next[1]
		acting = ahead
		length -= step
		step = minf(2.0 * step, STEP)
	return {position = point, direction = direction}


func _advance(acting, point, direction, step):
	var slopes = [direction, _turn(acting, point, direction)]
	var sums = slopes.duplicate()
	for stage in [[0.5, 2.0], [0.5, 2.0], [1.0, 1.0]]:
		var heading = direction + slopes[1] * step * stage[0]
		slopes = [heading, _turn(acting, point + slopes[0] * step * stage[0], heading)]
		sums = [sums[0] + slopes[0] * stage[1], sums[1] + slopes[1] * stage[1]]
	return [point + sums[0] * step / 6.0, (direction + sums[1] * step / 6.0).normalized()]


func _turn(acting, point, direction):
	var bend = _sum(acting, point)
	return bend - direction * bend.dot(direction)


func _sum(acting, point):
	var sum = Vector3.ZERO
	for index in acting:
		sum += _regions[index].bend.call(point)
	return sum


func _regions_at(point):
	var found = []
	for index in _regions.size():
		var region = _regions[index]
		var local = region.to_local * point
		var reach = local.abs()[local.abs().max_axis_index()] if region.is_box else local.length()
		if reach <= region.radius and local.y > region.lowest:
			found.append(index)
	return found


## Central differences along the world's axes, in scalars because vectors are single precision.
static func _gradient(point, index, to_local):
	var at = to_local * point
	var gradient = Vector3.ZERO
	for axis in 3:
		var by = to_local.basis[axis] * NUDGE
		var ahead = index.call(at.x + by.x, at.y + by.y, at.z + by.z)
		var behind = index.call(at.x - by.x, at.y - by.y, at.z - by.z)
		gradient[axis] = log(ahead / behind) / (2.0 * NUDGE)
	return gradient
