extends Node3D
## Rolling ground, 400 rings standing on it, and a black hole that bends every ray.

const GROUND_SIZE := 256
const RING_COUNT := 400
const RING_SPREAD := 120.0
const MASS := 1.0
## Beyond the ground's corners, so that no ray is straight before it lands.
const REACH := 400.0

var hole := FieldSource3D.new()
## Where the camera belongs.
var viewpoint := Transform3D(Basis.IDENTITY, Vector3(0, 14, 60)).looking_at(Vector3(0, 10, 0))

var _random := RandomNumberGenerator.new()
var _material := StandardMaterial3D.new()
var _phase: float


## The seed moves the hills, the rings and the hole.
func _init(layout_seed: int) -> void:
	_random.seed = layout_seed
	_phase = _random.randf() * TAU
	_material.cull_mode = BaseMaterial3D.CULL_DISABLED
	var grain := FastNoiseLite.new().get_image(512, 512)
	_material.albedo_texture = ImageTexture.create_from_image(grain)
	_add_ground()
	add_rings(RING_COUNT)
	_add_hole()
	_add_daylight()


func height(x: float, z: float) -> float:
	var hills := 4.0 * sin(x * 0.05 + _phase) * cos(z * 0.04)
	return hills + sin(x * 0.23) * sin(z * 0.19 + _phase)


func add_rings(count: int, spread := RING_SPREAD) -> void:
	var ring := TorusMesh.new()
	ring.inner_radius = 1.2
	ring.outer_radius = 2.0
	for i in count:
		var x := _random.randf_range(-spread, spread)
		var z := _random.randf_range(-spread, spread)
		var turn := Basis.from_euler(Vector3(_random.randf() * TAU, _random.randf() * TAU, 0))
		_place(ring, Transform3D(turn, Vector3(x, height(x, z) + 2.5, z)))


func _add_ground() -> void:
	var plane := PlaneMesh.new()
	plane.size = Vector2(GROUND_SIZE, GROUND_SIZE)
	plane.subdivide_width = GROUND_SIZE - 1
	plane.subdivide_depth = GROUND_SIZE - 1
	var arrays := plane.get_mesh_arrays()
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	for i in points.size():
		points[i].y = height(points[i].x, points[i].z)
	arrays[Mesh.ARRAY_VERTEX] = points
	var ground := ArrayMesh.new()
	ground.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	_place(ground, Transform3D.IDENTITY)


func _add_hole() -> void:
	hole.metric_model = FieldSource3D.METRIC_BLACK_HOLE
	hole.mass = MASS
	hole.r_outer = REACH
	hole.position = Vector3(_random.randf_range(-5, 5), 16, 0)
	add_child(hole)


func _add_daylight() -> void:
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-0.8, 0.5, 0)
	sun.shadow_enabled = true
	add_child(sun)
	var air := WorldEnvironment.new()
	air.environment = Environment.new()
	air.environment.background_mode = Environment.BG_SKY
	air.environment.sky = Sky.new()
	air.environment.sky.sky_material = ProceduralSkyMaterial.new()
	add_child(air)


func _place(mesh: Mesh, where: Transform3D) -> void:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = _material
	node.transform = where
	add_child(node)
