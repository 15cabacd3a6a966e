extends TerrainProvider3D
## A provider whose overrides are callables, so that a test can write them in place.

var height = func(_x, _z): return 0.0
var walkable = func(_x, _y, _z): return true


func _get_height(x, z):
	return height.call(x, z)


func _is_walkable(x, y, z):
	return walkable.call(x, y, z)
