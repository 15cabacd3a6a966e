extends RefCounted
## Where a character's feet were at first and after each tick, and what it touched on the way.

var points = []
var ticks_in_air = 0
var ticks_on_wall = 0
var ticks_on_ceiling = 0

var _character
var _space


## The points are in the space of the node `space`, as it is at each tick.
func _init(character, space):
	_character = character
	_space = space
	points.append(_space.to_local(_character.global_position))


func record():
	points.append(_space.to_local(_character.global_position))
	ticks_in_air += int(not _character.is_on_floor())
	ticks_on_wall += int(_character.is_on_wall())
	ticks_on_ceiling += int(_character.is_on_ceiling())


func end():
	return points[-1]


func travel():
	return points[-1] - points[0]


func along(direction):
	return points.map(direction.dot)


func heights():
	return along(Vector3.UP)


## How far it went along `direction` in each tick.
func strides(direction):
	var stride = func(tick): return direction.dot(points[tick] - points[tick - 1])
	return range(1, points.size()).map(stride)


## The farthest that it got from where it began.
func max_distance():
	return points.map(points[0].distance_to).max()
