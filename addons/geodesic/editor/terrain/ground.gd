@tool
extends RefCounted
## Finds the ground of a terrain, a streamer or a scatter, without physics and without loading any.

## A ray is tried at this many points, and then again between the two around its hit.
const STEPS := 1024

var _providers: Array[TerrainProvider3D] = []


func _init(node: Node3D) -> void:
	var terrain := terrain_of(node)
	if terrain is TerrainProvider3D:
		_providers.append(terrain)
	elif terrain is TerrainStreamer3D:
		_providers.assign((terrain as TerrainStreamer3D).get_providers().values())
	_providers = _providers.filter(
		func(provider: TerrainProvider3D) -> bool: return not provider.is_building()
	)


static func terrain_of(node: Node3D) -> Node:
	return node.get_parent() if node is TerrainScatter3D else node


## The first point of the ground on a ray, or `Vector3.INF`. A hole counts as level ground at
## `hole_height`, so that it can be filled.
func pick(from: Vector3, direction: Vector3, hole_height: float) -> Vector3:
	var nearest := INF
	for provider in _providers:
		var box := provider.get_aabb().grow(0.01)
		var far := from.distance_to(box.get_center()) + box.size.length()
		var entry: Variant = from if box.has_point(from) else box.intersects_ray(from, direction)
		var exit: Variant = box.intersects_segment(from + direction * far, from)
		if entry == null or exit == null:
			continue
		var span := Vector2(from.distance_to(entry), from.distance_to(exit))
		var level := clampf(hole_height, box.position.y + 0.01, box.end.y - 0.01)
		for _round in 2:
			if span.is_finite():
				span = _first_crossing(provider, from, direction, span, level)
		nearest = minf(nearest, span.y)
	return from + direction * nearest if is_finite(nearest) else Vector3.INF


## NAN where there is no ground.
func height_at(x: float, z: float) -> float:
	var provider := _provider_at(x, z)
	return provider.get_height(x, z) if provider != null else NAN


func is_blocked(x: float, z: float) -> bool:
	var provider := _provider_at(x, z)
	return provider != null and not provider.is_walkable(x, 0.0, z)


func _provider_at(x: float, z: float) -> TerrainProvider3D:
	for provider in _providers:
		var box := provider.get_aabb()
		if Rect2(box.position.x, box.position.z, box.size.x, box.size.z).has_point(Vector2(x, z)):
			return provider
	return null


## The distances just before and after the ray goes under the ground, or `Vector2.INF`.
func _first_crossing(
	provider: TerrainProvider3D, from: Vector3, direction: Vector3, span: Vector2, level: float
) -> Vector2:
	var step := (span.y - span.x) / STEPS
	var points := PackedVector2Array()
	for index in STEPS + 1:
		var point := from + direction * (span.x + step * index)
		points.append(Vector2(point.x, point.z))
	var heights := provider.get_heights(points)
	for index in STEPS + 1:
		var distance := span.x + step * index
		if from.y + direction.y * distance <= (level if is_nan(heights[index]) else heights[index]):
			return Vector2(distance - step, distance)
	return Vector2.INF
