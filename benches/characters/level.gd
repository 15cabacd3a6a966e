extends Node3D
## Ground and obstacles for characters to walk among.

## Samples a side of the hills, one a metre.
const SIDE := 513
## How far from the centre, on each axis, obstacles and walkers are put.
const REACH := 230.0
const OBSTACLES := 200
## Metres from an obstacle's centre at which a walker is clear of it.
const CLEARANCE := 4.5

var _random: RandomNumberGenerator
var _terrain: TerrainProvider3D
var _obstacles: PackedVector2Array


func _init(random: RandomNumberGenerator) -> void:
	_random = random


## Terrain with upright boxes on it. The level must be in the tree.
func build_hills() -> void:
	_terrain = TerrainProvider3D.new()
	_terrain.descriptor = HeightmapDescriptor.new()
	_terrain.descriptor.resolution = SIDE
	_terrain.descriptor.world_size = SIDE - 1
	_terrain.descriptor.max_height = 16.0
	_terrain.descriptor.seed = _random.randi() >> 1
	add_child(_terrain)
	for _i in OBSTACLES:
		var size := Vector3(_random.randf_range(1.0, 4.0), 4.0, _random.randf_range(1.0, 4.0))
		add_solid(box(size), _next_obstacle().translated(Vector3.UP))


## A floor of triangles, with stepped pyramids of boxes and low domes of triangles on it.
func build_stairs_and_meshes() -> void:
	var floor_mesh := PlaneMesh.new()
	floor_mesh.size = Vector2.ONE * (SIDE - 1)
	floor_mesh.subdivide_width = 127
	floor_mesh.subdivide_depth = 127
	add_solid(floor_mesh.create_trimesh_shape(), Transform3D.IDENTITY)
	var dome := SphereMesh.new()
	dome.radius = 4.5
	dome.height = 3.0
	dome.radial_segments = 32
	dome.rings = 16
	var dome_shape := dome.create_trimesh_shape()
	for _i in OBSTACLES >> 1:
		add_solid(dome_shape, _next_obstacle().translated(Vector3.DOWN * 0.75))
		var pyramid := _next_obstacle()
		for tier in 6:
			var width := 5.5 - 0.7 * tier
			var centre := Vector3.UP * (0.1 + 0.2 * tier)
			add_solid(box(Vector3(width, 0.2, width)), pyramid.translated(centre))


## The hills as one shape on the physics server, for CharacterBody3D. Null where there are none.
func add_hills_collider() -> Node:
	if _terrain == null:
		return null
	var shape := HeightMapShape3D.new()
	shape.map_width = SIDE
	shape.map_depth = SIDE
	shape.map_data = _terrain.get_heightmap_data().get_samples()
	return add_solid(shape, Transform3D.IDENTITY)


func add_solid(shape: Shape3D, where: Transform3D, body: PhysicsBody3D = null) -> PhysicsBody3D:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body = StaticBody3D.new() if body == null else body
	body.transform = where
	body.add_child(collider)
	add_child(body)
	return body


func box(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


## Places on the ground, clear of the obstacles. A share of them, `beside`, is next to one.
func pick_starts(count: int, beside: float) -> PackedVector3Array:
	var starts: PackedVector3Array
	while starts.size() < count:
		var at := _anywhere()
		if _random.randf() < beside:
			var outward := Vector2.from_angle(_random.randf() * TAU) * (CLEARANCE + 0.1)
			at = _obstacles[_random.randi() % OBSTACLES] + outward
		if _is_clear(at):
			starts.append(_on_ground(at) + Vector3.UP * 0.1)
	return starts


func _is_clear(at: Vector2) -> bool:
	for obstacle in _obstacles:
		if obstacle.distance_to(at) < CLEARANCE:
			return false
	return true


func _next_obstacle() -> Transform3D:
	_obstacles.append(_anywhere())
	return Transform3D(Basis(Vector3.UP, _random.randf() * TAU), _on_ground(_obstacles[-1]))


func _anywhere() -> Vector2:
	return Vector2(_random.randf_range(-REACH, REACH), _random.randf_range(-REACH, REACH))


func _on_ground(at: Vector2) -> Vector3:
	return Vector3(at.x, 0.0 if _terrain == null else _terrain.get_height(at.x, at.y), at.y)
