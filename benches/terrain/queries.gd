extends "res://terrain/terrain_benchmark.gd"
## `get_heights`, against a script's rays on a HeightMapShape3D of the same heights.

const RESOLUTIONS: Array[int] = [1025, 4097]
const POINTS := 100_000
const RUNS := 5
## Metres by which a ray may differ. Jolt rounds heights.
const ALLOWED_ERROR := 0.001
const ALLOWED_JOLT_ERROR := 0.1
## Either engine lets a few rays pass between two triangles.
const LEAST_AGREEMENT := 0.999

var _is_jolt := OS.has_feature("jolt")


func _measure() -> void:
	var engine := "Jolt" if _is_jolt else "Godot Physics"
	print("Heights against rays in %s: %d random points, best of %d" % [engine, POINTS, RUNS])
	var space := root.world_3d.direct_space_state.get_class()
	require(space.begins_with("Jolt") == _is_jolt, "%s, not %s" % [engine, space])
	for resolution in RESOLUTIONS:
		var terrain := add_terrain(new_recipe(resolution))
		var body := _add_collider(terrain.get_heightmap_data())
		await physics_frame
		await physics_frame
		_compare(terrain)
		body.free()
		terrain.free()


func _add_collider(data: HeightmapData) -> StaticBody3D:
	var shape := HeightMapShape3D.new()
	shape.map_width = data.get_size().x
	shape.map_depth = data.get_size().y
	shape.map_data = data.get_samples()
	var collider := CollisionShape3D.new()
	collider.shape = shape
	var body := StaticBody3D.new()
	body.add_child(collider)
	root.add_child(body)
	return body


func _compare(terrain: TerrainProvider3D) -> void:
	var bounds: AABB = terrain.get_aabb()
	var batch_ms := INF
	var single_ms := INF
	var rays_ms := INF
	var heights: PackedFloat32Array
	var hits: PackedFloat32Array
	for _run in RUNS:
		# New points each time, so that the processor's caches do not hold the answers.
		var points := _random_points(bounds)
		var start := Time.get_ticks_usec()
		heights = terrain.get_heights(points)
		batch_ms = minf(batch_ms, ms_since(start))
		start = Time.get_ticks_usec()
		hits = _cast_rays(points, bounds)
		rays_ms = minf(rays_ms, ms_since(start))
		start = Time.get_ticks_usec()
		for point in points:
			terrain.get_height(point.x, point.y)
		single_ms = minf(single_ms, ms_since(start))

	var size := "%d²: " % terrain.descriptor.resolution
	print_figure(size + "get_heights, on all threads", _per_point(batch_ms))
	print_figure(size + "get_height, in a script's loop", _per_point(single_ms))
	print_figure(size + "intersect_ray, in a script's loop", _per_point(rays_ms))
	_check_agreement(size, heights, hits)
	var ratio := rays_ms / batch_ms
	print_target(
		size + "intersect_ray / get_heights", "%.0f" % ratio, "at least 100", ratio >= 100.0
	)


func _random_points(bounds: AABB) -> PackedVector2Array:
	var points: PackedVector2Array
	for _i in POINTS:
		var x := random.randf_range(bounds.position.x, bounds.end.x)
		points.append(Vector2(x, random.randf_range(bounds.position.z, bounds.end.z)))
	return points


## The rays are as cheap as they can be made: vertical, short, and sharing one query.
func _cast_rays(points: PackedVector2Array, bounds: AABB) -> PackedFloat32Array:
	var space := root.world_3d.direct_space_state
	var query := PhysicsRayQueryParameters3D.new()
	var top := bounds.end.y + 1.0
	var bottom := bounds.position.y - 1.0
	var heights: PackedFloat32Array
	for point in points:
		query.from = Vector3(point.x, top, point.y)
		query.to = Vector3(point.x, bottom, point.y)
		var position: Vector3 = space.intersect_ray(query).get("position", Vector3.INF)
		heights.append(position.y)
	return heights


func _check_agreement(size: String, heights: PackedFloat32Array, hits: PackedFloat32Array) -> void:
	var allowed := ALLOWED_JOLT_ERROR if _is_jolt else ALLOWED_ERROR
	var agreeing := 0
	var worst := 0.0
	for i in POINTS:
		var error := absf(heights[i] - hits[i])
		agreeing += int(error <= allowed)
		if is_finite(hits[i]):
			worst = maxf(worst, error)
	var misses := hits.count(INF)
	print_figure(size + "greatest difference", "%.3f mm; %d rays miss" % [worst * 1000.0, misses])
	require(agreeing >= LEAST_AGREEMENT * POINTS, "the rays to agree, but only %d do" % agreeing)


func _per_point(ms: float) -> String:
	return "%.1f ns a point" % (ms * 1e6 / POINTS)
