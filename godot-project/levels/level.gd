extends Node3D
## A small game level that builds itself. It has no camera and no field of its own.
##
## The tests and benchmarks load these scripts too, so they refer to each other by relative paths.

const Surfaces := preload("surfaces.gd")

const FOV_DEG := 60.0

var environment := Environment.new()
## Where a camera sees it well.
var viewpoint := Transform3D.IDENTITY
## A clear space in view, for a lens.
var lens_center := Vector3.ZERO
var lens_radius := 1.0
var random := RandomNumberGenerator.new()


func _init() -> void:
	random.seed = 1
	add(WorldEnvironment.new(), {environment = environment})


func set_shadows(are_on: bool) -> void:
	for light: Light3D in find_children("*", "Light3D", true, false):
		light.shadow_enabled = are_on


## Makes it ready for a still: whatever moves is stopped at that time.
func freeze_at(_seconds: float) -> void:
	pass


func look(from: Vector3, at: Vector3) -> void:
	viewpoint = Transform3D(Basis.IDENTITY, from).looking_at(at)


func add(node: Node, properties: Dictionary = {}, parent: Node = self) -> Node:
	parent.add_child(Surfaces.configured(node, properties))
	return node


func add_mesh(mesh: Mesh, material: Material, at: Vector3, turn := Vector3.ZERO) -> MeshInstance3D:
	var properties := {mesh = mesh, material_override = material, position = at, rotation = turn}
	return add(MeshInstance3D.new(), properties)


func add_sun(pitch: float, yaw: float, properties: Dictionary) -> DirectionalLight3D:
	var placed := {rotation = Vector3(pitch, yaw, 0), shadow_enabled = true}
	return add(DirectionalLight3D.new(), placed.merged(properties))


func add_multimesh(
	mesh: Mesh, places: Array[Transform3D], tints: Array[Color]
) -> MultiMeshInstance3D:
	var many := MultiMesh.new()
	many.transform_format = MultiMesh.TRANSFORM_3D
	many.use_colors = true
	many.mesh = mesh
	many.instance_count = places.size()
	# A headless engine keeps the instances only if they come as one buffer.
	var buffer := PackedFloat32Array()
	for i in places.size():
		var turn := places[i].basis
		for row in 3:
			buffer.append_array([turn.x[row], turn.y[row], turn.z[row], places[i].origin[row]])
		buffer.append_array([tints[i].r, tints[i].g, tints[i].b, tints[i].a])
	many.buffer = buffer
	return add(MultiMeshInstance3D.new(), {multimesh = many})


func set_sky(material: Material, properties: Dictionary) -> void:
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.sky_material = Surfaces.configured(material, properties)
	# Godot would otherwise take many frames to work out the sky's light.
	environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
	environment.sky.radiance_size = Sky.RADIANCE_SIZE_64


## Upright, turned at random, and scaled by between `least` and `most`.
func random_placement(at: Vector3, least: float, most: float) -> Transform3D:
	var turn := Basis(Vector3.UP, random.randf() * TAU)
	return Transform3D(turn.scaled(Vector3.ONE * random.randf_range(least, most)), at)


static func material_of(color: Color, properties: Dictionary = {}) -> StandardMaterial3D:
	return Surfaces.configured(StandardMaterial3D.new(), properties.merged({albedo_color = color}))


static func box(size: Vector3) -> BoxMesh:
	return Surfaces.configured(BoxMesh.new(), {size = size})


static func plane(size: Vector2, facing := PlaneMesh.FACE_Y) -> PlaneMesh:
	return Surfaces.configured(PlaneMesh.new(), {size = size, orientation = facing})


static func ball(radius: float, sides := 24) -> SphereMesh:
	var shape := {radius = radius, height = 2 * radius, radial_segments = sides, rings = sides >> 1}
	return Surfaces.configured(SphereMesh.new(), shape)


static func cylinder(bottom: float, top: float, height: float, sides := 20) -> CylinderMesh:
	var shape := {bottom_radius = bottom, top_radius = top, height = height}
	return Surfaces.configured(
		CylinderMesh.new(), shape.merged({radial_segments = sides, rings = 0})
	)


## One surface made of many: each part is a mesh and its transform.
static func merged_mesh(
	parts: Array[Array], material: Material, onto: ArrayMesh = null
) -> ArrayMesh:
	var tool := SurfaceTool.new()
	for part in parts:
		tool.append_from(part[0], 0, part[1])
	tool.set_material(material)
	return tool.commit(onto)


static func transform_at(to: Vector3, turn := Vector3.ZERO) -> Transform3D:
	return Transform3D(Basis.from_euler(turn), to)
