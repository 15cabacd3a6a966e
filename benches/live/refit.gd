extends "res://live/live_benchmark.gd"
## A mesh that a skeleton bends in every frame, beside one that is replaced by the same shapes.

const SIZE := Vector2i(64, 36)
const SEGMENTS := 224
const FRAMES := 15
const HEIGHT := 4.0

var _rest: Array


func _measure() -> void:
	var column := CylinderMesh.new()
	column.height = HEIGHT
	column.radial_segments = SEGMENTS
	column.rings = SEGMENTS
	_rest = column.get_mesh_arrays()
	var triangles: float = _rest[Mesh.ARRAY_INDEX].size() / 3.0
	var facts := [triangles, SIZE.x, SIZE.y, FRAMES]
	print("A bending mesh of %d triangles: capture and a still of %d×%d, median of %d" % facts)
	open_viewport(SIZE)
	film.live = false
	film.position.z = 5.0
	film.view = FilmCamera3D.VIEW_POSITION
	var skeleton := _add_skinned()
	var replaced := MeshInstance3D.new()

	var refits: Array[float] = []
	var rebuilds: Array[float] = []
	var pictures: Array[Image] = []
	for is_skinned: bool in [true, false]:
		if not is_skinned:
			skeleton.free()
			viewport.add_child(replaced)
		var picture: Image
		for frame in FRAMES:
			var bend := Basis(Vector3.BACK, 0.05 * (frame + 1))
			if is_skinned:
				skeleton.set_bone_pose_rotation(1, bend.get_rotation_quaternion())
			else:
				replaced.mesh = _bent(bend)
			await process_frame
			var start := Time.get_ticks_usec()
			picture = film.render_now()
			(refits if is_skinned else rebuilds).append(ms_since(start))
		pictures.append(picture)
	require(_agreement(pictures[0], pictures[1]) > 0.995, "both meshes to have one shape")
	var share := median(refits) / median(rebuilds)
	print_figure("Skinned, and refitted", "%.1f ms" % median(refits))
	print_figure("Replaced, and rebuilt", "%.1f ms" % median(rebuilds))
	print_target("Refit over rebuild", "%.2f" % share, "at most 0.5", share <= 0.5)


## The upper bone's weight.
func _share(point: Vector3) -> float:
	return clampf(point.y / HEIGHT + 0.5, 0.0, 1.0)


func _add_skinned() -> Skeleton3D:
	var arrays := _rest.duplicate()
	var bones := PackedInt32Array()
	var weights := PackedFloat32Array()
	for point: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		bones.append_array([0, 1, 0, 0])
		weights.append_array([1.0 - _share(point), _share(point), 0.0, 0.0])
	arrays[Mesh.ARRAY_BONES] = bones
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("Lower")
	skeleton.add_bone("Upper")
	var body := MeshInstance3D.new()
	body.mesh = _mesh_of(arrays)
	body.skeleton = ^".."
	skeleton.add_child(body)
	viewport.add_child(skeleton)
	return skeleton


func _bent(bend: Basis) -> Mesh:
	var arrays := _rest.duplicate()
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX].duplicate()
	for i in points.size():
		points[i] = points[i].lerp(bend * points[i], _share(points[i]))
	arrays[Mesh.ARRAY_VERTEX] = points
	return _mesh_of(arrays)


func _mesh_of(arrays: Array) -> Mesh:
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


func _agreement(a: Image, b: Image) -> float:
	var alike := 0
	for y in SIZE.y:
		for x in SIZE.x:
			var gap := a.get_pixel(x, y) - b.get_pixel(x, y)
			alike += int(Vector4(gap.r, gap.g, gap.b, gap.a).length() < 0.01)
	return float(alike) / (SIZE.x * SIZE.y)
