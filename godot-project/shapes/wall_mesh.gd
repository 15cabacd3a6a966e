@tool
extends PrimitiveMesh
## A block that stands on its origin, with an optional round arch through it along Z.
## UVs are in metres, so that one masonry material fits walls of every size.

const ARCH_SEGMENTS := 16

@export var size := Vector3.ONE:
	set(value):
		size = value
		request_update()
## Zero leaves the block solid.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var arch_width := 0.0:
	set(value):
		arch_width = value
		request_update()
## The height at which the arch's curve begins.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var spring_height := 0.0:
	set(value):
		spring_height = value
		request_update()


func _create_mesh_array() -> Array:
	var outline := _outline()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	_add_faces(surface, outline)
	for i in outline.size():
		_add_side(surface, outline[i - 1], outline[i])
	surface.index()
	return surface.commit_to_arrays()


## Anticlockwise, seen from +Z.
func _outline() -> PackedVector2Array:
	var half := size.x / 2.0
	var points := PackedVector2Array(
		[Vector2(half, 0), Vector2(half, size.y), Vector2(-half, size.y), Vector2(-half, 0)]
	)
	var radius := arch_width / 2.0
	if radius <= 0.0 or radius >= half or spring_height + radius >= size.y:
		return points
	points.append(Vector2(-radius, 0))
	for i in ARCH_SEGMENTS + 1:
		var angle := PI * (1.0 - float(i) / ARCH_SEGMENTS)
		var point := Vector2(0, spring_height) + Vector2.from_angle(angle) * radius
		# An arch that springs from the ground would repeat its feet.
		if not is_zero_approx(point.y):
			points.append(point)
	points.append(Vector2(radius, 0))
	return points


func _add_faces(surface: SurfaceTool, outline: PackedVector2Array) -> void:
	var corners := Geometry2D.triangulate_polygon(outline)
	for side: float in [-1.0, 1.0]:
		surface.set_normal(Vector3(0, 0, side))
		for corner in corners:
			var point := outline[corner]
			surface.set_uv(Vector2(point.x, -point.y))
			surface.add_vertex(Vector3(point.x, point.y, side * size.z / 2.0))
		corners.reverse()


func _add_side(surface: SurfaceTool, from: Vector2, to: Vector2) -> void:
	var outward := (to - from).orthogonal().normalized()
	var upright := absf(outward.x) > absf(outward.y)
	var depth := size.z / 2.0
	var quad := PackedVector3Array(
		[
			Vector3(from.x, from.y, -depth),
			Vector3(from.x, from.y, depth),
			Vector3(to.x, to.y, depth),
			Vector3(to.x, to.y, -depth),
		]
	)
	surface.set_normal(Vector3(outward.x, outward.y, 0))
	for corner: int in [0, 1, 2, 0, 2, 3]:
		var point := quad[corner]
		surface.set_uv(Vector2(point.z, -point.y if upright else point.x))
		surface.add_vertex(point)
