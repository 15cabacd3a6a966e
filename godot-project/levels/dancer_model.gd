extends RefCounted
## Models, rigs and animates a figure, as an artist's program would, and writes it as binary glTF.

const Surfaces := preload("surfaces.gd")

const CLIP := "dance"
const CLIP_SECONDS := 2.0
const SHAPES: Array[String] = ["Breath", "Flare"]
const SIDES := 16
const RINGS := 16
## Each bone's parent, and where its joint is in the model.
const BONES := {
	Hips = ["", Vector3(0, 0.85, 0)],
	Chest = ["Hips", Vector3(0, 1.15, 0)],
	Head = ["Chest", Vector3(0, 1.45, 0)],
	ArmL = ["Chest", Vector3(0.15, 1.33, 0)],
	ForearmL = ["ArmL", Vector3(0.48, 1.33, 0)],
	ArmR = ["Chest", Vector3(-0.15, 1.33, 0)],
	ForearmR = ["ArmR", Vector3(-0.48, 1.33, 0)],
	ThighL = ["Hips", Vector3(0.11, 0.82, 0)],
	ShinL = ["ThighL", Vector3(0.11, 0.44, 0)],
	ThighR = ["Hips", Vector3(-0.11, 0.82, 0)],
	ShinR = ["ThighR", Vector3(-0.11, 0.44, 0)],
}
## Each bone's mean turn in the dance, and how far it swings about that.
const SWINGS := {
	Hips = [Vector3.ZERO, Vector3(0, 0.3, 0.06)],
	Chest = [Vector3.ZERO, Vector3(0.05, -0.2, -0.2)],
	Head = [Vector3.ZERO, Vector3(0.1, 0.2, 0.15)],
	ArmL = [Vector3(0, 0, -0.1), Vector3(0, 0, 0.7)],
	ForearmL = [Vector3(0, -0.3, 0.6), Vector3(0, 0, 0.5)],
	ArmR = [Vector3(0, 0, 0.1), Vector3(0, 0, 0.7)],
	ForearmR = [Vector3(0, 0.3, -0.6), Vector3(0, 0, 0.5)],
	ThighL = [Vector3(-0.5, 0, 0.15), Vector3(-0.5, 0, 0)],
	ShinL = [Vector3(0.7, 0, 0), Vector3(0.6, 0, 0)],
}

var _mesh := ArrayMesh.new()
var _tool: SurfaceTool


func to_glb() -> PackedByteArray:
	var root := Node3D.new()
	root.name = "Dancer"
	var skeleton := _skeleton()
	var body: MeshInstance3D = Surfaces.configured(MeshInstance3D.new(), {name = "Body"})
	var player := AnimationPlayer.new()
	var library := AnimationLibrary.new()
	library.add_animation(CLIP, _dance())
	player.add_animation_library("", library)
	root.add_child(skeleton)
	root.add_child(player)
	skeleton.add_child(body)
	_model()
	body.mesh = _mesh
	body.skeleton = ^".."
	body.skin = skeleton.create_skin_from_rest_transforms()
	for node: Node in [skeleton, body, player]:
		node.owner = root
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_scene(root, state)
	var bytes := document.generate_buffer(state)
	root.free()
	return bytes


func _skeleton() -> Skeleton3D:
	var skeleton := Skeleton3D.new()
	skeleton.name = "Rig"
	for bone: String in BONES:
		var index := skeleton.add_bone(bone)
		var joint: Vector3 = BONES[bone][1]
		if BONES[bone][0] != "":
			skeleton.set_bone_parent(index, skeleton.find_bone(BONES[bone][0]))
			joint -= BONES[BONES[bone][0]][1]
		skeleton.set_bone_rest(index, Transform3D(Basis.IDENTITY, joint))
	skeleton.reset_bone_poses()
	return skeleton


func _dance() -> Animation:
	var dance := Animation.new()
	dance.length = CLIP_SECONDS
	for part: String in SWINGS.keys() + SHAPES:
		var is_bone := part in SWINGS
		var track := dance.add_track(
			Animation.TYPE_ROTATION_3D if is_bone else Animation.TYPE_BLEND_SHAPE
		)
		dance.track_set_path(track, ("Rig:" if is_bone else "Rig/Body:") + part)
		for key in 17:
			var time := CLIP_SECONDS * key / 16.0
			var swing := sin(TAU * key / 16.0)
			if is_bone:
				var turn := Quaternion.from_euler(SWINGS[part][0] + SWINGS[part][1] * swing)
				dance.rotation_track_insert_key(track, time, turn)
			else:
				dance.blend_shape_track_insert_key(track, time, 0.5 + 0.5 * swing)
	return dance


func _model() -> void:
	_mesh.blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED
	for shape in SHAPES:
		_mesh.add_blend_shape(shape)
	_begin()
	_lathe(Vector3(0, 0.58, 0), Vector3(0, 1.47, 0), [0.27, 0.21, 0.17, 0.2, 0.14], "Hips", "Chest")
	_lathe(Vector3(0, 1.72, 0), Vector3(0, 2.2, -0.12), [0.2, 0.12, 0.06, 0.02], "Head")
	_lathe(Vector3(0, 1.7, 0), Vector3(0, 1.76, 0), [0.33, 0.3], "Head")
	for side: float in [1.0, -1.0]:
		var end := "L" if side > 0.0 else "R"
		var sleeve := [Vector3(0.1 * side, 1.33, 0), Vector3(0.76 * side, 1.33, 0)]
		_lathe(sleeve[0], sleeve[1], [0.08, 0.06, 0.085], "Arm" + end, "Forearm" + end)
	var cloth := Surfaces.texture(Surfaces.painted(_cloth_at))
	_finish({albedo_texture = cloth, roughness = 0.7})

	_begin()
	_lathe(Vector3(0, 1.42, 0), Vector3(0, 1.78, 0), [0.13, 0.18, 0.18, 0.13], "Head")
	_lathe(Vector3(0, 1.58, 0.12), Vector3(0, 1.57, 0.25), [0.04, 0.035], "Head")
	for side: float in [1.0, -1.0]:
		var bone := "ForearmL" if side > 0.0 else "ForearmR"
		_lathe(Vector3(0.72 * side, 1.33, 0), Vector3(0.88 * side, 1.33, 0), [0.05, 0.06], bone)
	_finish({albedo_color = Color(0.92, 0.68, 0.52), roughness = 0.55})

	_begin()
	for side: float in [1.0, -1.0]:
		var end := "L" if side > 0.0 else "R"
		var heel := Vector3(0.11 * side, 0.05, 0)
		_lathe(heel, heel + Vector3.UP * 0.8, [0.06, 0.07, 0.1], "Shin" + end, "Thigh" + end)
		_lathe(
			heel + Vector3(0, 0.01, -0.08),
			heel + Vector3(0, 0.02, 0.22),
			[0.07, 0.05],
			"Shin" + end
		)
		_lathe(
			Vector3(0.07 * side, 1.64, 0.14),
			Vector3(0.075 * side, 1.64, 0.18),
			[0.025, 0.025],
			"Head"
		)
	_finish({albedo_color = Color(0.2, 0.13, 0.1), roughness = 0.35})


func _begin() -> void:
	_tool = SurfaceTool.new()
	_tool.begin(Mesh.PRIMITIVE_TRIANGLES)


## A closed shape with these radii along its axis. Its weight passes from one bone to the next.
func _lathe(from: Vector3, to: Vector3, radii: Array, bone: String, next_bone := bone) -> void:
	var frame := Basis(Quaternion(Vector3.UP, (to - from).normalized()))
	var names := BONES.keys().map(func(key: String) -> String: return key)
	_tool.set_bones([names.find(bone), names.find(next_bone), 0, 0])
	for ring in RINGS:
		for side in SIDES:
			for corner: Vector2i in [
				Vector2i.ZERO,
				Vector2i.RIGHT,
				Vector2i.ONE,
				Vector2i.ZERO,
				Vector2i.ONE,
				Vector2i.DOWN
			]:
				var turn := float(side + corner.x) / SIDES
				# Rings crowd toward the ends, which are rounded.
				var angle := PI * (ring + corner.y) / RINGS
				var along := 0.5 - 0.5 * cos(angle)
				var at := along * (radii.size() - 1)
				var radius := lerpf(radii[floori(at)], radii[ceili(at)], at - floorf(at))
				radius *= sqrt(maxf(sin(angle) - 1e-6, 0.0))
				var share := smoothstep(0.35, 0.65, along)
				_tool.set_weights([1.0 - share, share, 0.0, 0.0])
				_tool.set_uv(Vector2(turn, along))
				var out := Vector3(cos(TAU * turn), 0, sin(TAU * turn))
				_tool.add_vertex(from.lerp(to, along) + frame * out * radius)


func _finish(properties: Dictionary) -> void:
	_tool.generate_normals()
	_tool.index()
	var arrays := _tool.commit_to_arrays()
	var shapes: Array[Array] = [
		_bulge_blend_shape(arrays, 1.15, 0.25), _bulge_blend_shape(arrays, 0.62, 0.5)
	]
	_mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, shapes)
	var material: Material = Surfaces.configured(StandardMaterial3D.new(), properties)
	_mesh.surface_set_material(_mesh.get_surface_count() - 1, material)


## A blend shape in which the first surface, the coat, is wider round one height.
func _bulge_blend_shape(arrays: Array, height: float, amount: float) -> Array:
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX].duplicate()
	for i in points.size() if _mesh.get_surface_count() == 0 else 0:
		var growth := 1.0 + amount * smoothstep(0.2, 0.0, absf(points[i].y - height))
		points[i] *= Vector3(growth, 1, growth)
	var shape := []
	shape.resize(Mesh.ARRAY_MAX)
	shape[Mesh.ARRAY_VERTEX] = points
	shape[Mesh.ARRAY_NORMAL] = arrays[Mesh.ARRAY_NORMAL]
	return shape


func _cloth_at(uv: Vector2) -> Color:
	var cell := ((uv * Vector2(8, 6)).posmod(1.0) - Vector2(0.5, 0.5)).abs()
	var is_gold := absf(uv.y - 0.1) < 0.04 or (uv.y > 0.2 and cell.x + cell.y < 0.2)
	return Color(0.95, 0.75, 0.25) if is_gold else Color(0.2, 0.25, 0.7)
