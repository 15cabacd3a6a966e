extends MultiMeshInstance3D
## Blades of grass in a ring round the pond. Their shader stands them on the ground.

@export var count := 5000
@export var radii := Vector2(5.0, 9.0)


func _ready() -> void:
	var blade := SurfaceTool.new()
	blade.begin(Mesh.PRIMITIVE_TRIANGLES)
	blade.set_normal(Vector3.UP)
	for corner: Vector2 in [Vector2(-0.05, 0), Vector2(0, 1), Vector2(0.05, 0)]:
		blade.set_uv(corner)
		blade.add_vertex(Vector3(corner.x, corner.y, 0))
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var rows := PackedVector4Array()
	for _i in count:
		var place := Vector2.from_angle(random.randf() * TAU) * random.randf_range(radii.x, radii.y)
		var turn := Vector2.from_angle(random.randf() * TAU)
		rows.append(Vector4(turn.x, 0, turn.y, place.x))
		rows.append(Vector4(0, random.randf_range(0.25, 0.6), 0, 0))
		rows.append(Vector4(-turn.y, 0, turn.x, place.y))
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = blade.commit()
	multimesh.instance_count = count
	multimesh.buffer = rows.to_byte_array().to_float32_array()
