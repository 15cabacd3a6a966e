extends RefCounted
## Makes a node of every kind that the addon has or reads, and edits any of them at random.

const ADDON_TYPES = [
	"FieldSource3D",
	"Wormhole3D",
	"AccretionDisk3D",
	"GasVolume3D",
	"StarField3D",
	"FreeFall3D",
	"FieldProbe3D",
	"RayBeam3D",
	"FilmCamera3D",
	"TerrainProvider3D",
	"KinematicCharacterController3D",
	"CharacterCrowd3D",
]
const ENGINE_TYPES = [
	"Node",
	"Node3D",
	"SubViewport",
	"MeshInstance3D",
	"MultiMeshInstance3D",
	"GridMap",
	"CSGBox3D",
	"Sprite3D",
	"Label3D",
	"Skeleton3D",
	"DirectionalLight3D",
	"OmniLight3D",
	"SpotLight3D",
	"StaticBody3D",
	"AnimatableBody3D",
	"Area3D",
]
## Narrower than the inspector's ranges, to keep frames quick.
const RANGES = {
	samples = [1, 2],
	adaptive_samples = [0, 2],
	tolerance = [0.01, 0.1],
	thread_count = [0, 3],
	ray_count = [1, 3],
	count = [0, 2000],
	max_length = [0, 10],
	r_outer = [0.1, 3],
	throat_radius = [0.1, 2],
	mass = [0, 0.3],
	turbulence_size = [1, 5],
	resolution = [2, 70],
	world_size = [4, 40],
	max_height = [0, 3],
	height_scale = [0, 2],
	rollback_window = [0, 4],
}

var _random


func _init(random):
	_random = random


func pick(items):
	return items[_random.randi() % items.size()]


func place(reach = 6.0):
	return (Vector3(_random.randf(), _random.randf(), _random.randf()) * 2.0 - Vector3.ONE) * reach


func make(type):
	var node = ClassDB.instantiate(type)
	if node is SubViewport:
		node.own_world_3d = _random.randf() < 0.7
	elif node is FilmCamera3D:
		node.film_size = Vector2i(16, 12)
	elif node is Wormhole3D:
		node.r_outer = 2.0
	elif node is CollisionObject3D:
		node.add_child(CollisionShape3D.new())
	elif node is Skeleton3D:
		node.add_bone("root")
	_randomize(node)
	return node


func edit(node, others):
	var draw = _random.randf()
	if draw < 0.2:
		_randomize(node)
	elif draw < 0.3 and node is Node3D:
		node.visible = _random.randf() < 0.8
	elif draw < 0.6 and node is Wormhole3D:
		var mouths = others.filter(func(other): return other is Wormhole3D)
		node.other_mouth = node.get_path_to(pick(mouths))
	elif draw < 0.6 and node is TerrainProvider3D:
		_edit_ground(node)
	elif node.get_class() in ADDON_TYPES:
		_set_any(node)
	elif node is Node3D:
		node.position = place(3.0)


## Any number or switch of its own class, to a value that the inspector offers.
func _set_any(object):
	var property = pick(ClassDB.class_get_property_list(object.get_class(), true))
	var hints = property.hint_string.split(",")
	if property.type == TYPE_BOOL and property.name != "finish_in_frame":
		object.set(property.name, _random.randf() < 0.7)
	elif property.hint == PROPERTY_HINT_ENUM:
		object.set(property.name, _random.randi() % hints.size())
	elif property.hint == PROPERTY_HINT_RANGE:
		var ends = RANGES.get(property.name, [float(hints[0]), float(hints[1])])
		var value = _random.randf_range(ends[0], ends[1])
		object.set(property.name, roundi(value) if property.type == TYPE_INT else value)
	elif property.type == TYPE_INT and property.usage & PROPERTY_USAGE_STORAGE:
		object.set(property.name, _random.randi() % 4)


## Gives it a new place, and resources that nothing has had before.
func _randomize(node):
	if node is Node3D:
		node.transform = Transform3D(Basis(Vector3.UP, _random.randf() * TAU), place(3.0))
	if node is MeshInstance3D:
		node.mesh = _mesh()
	elif node is MultiMeshInstance3D:
		node.multimesh = _multimesh()
	elif node is GridMap:
		node.mesh_library = MeshLibrary.new() if node.mesh_library == null else node.mesh_library
		if node.mesh_library.get_item_list().is_empty():
			node.mesh_library.create_item(0)
		node.mesh_library.set_item_mesh(0, _mesh())
		node.set_cell_item(Vector3i(place(2.0)), 0)
	elif node is CSGBox3D:
		node.size = place(1.0).abs() + Vector3.ONE * 0.1
		node.use_collision = _random.randf() < 0.5
	elif node is Sprite3D:
		node.texture = _texture()
	elif node is Label3D:
		node.text = str(_random.randi() % 1000)
	elif node is Light3D:
		node.shadow_enabled = _random.randf() < 0.5
	elif node is CollisionObject3D:
		for child in node.find_children("*", "CollisionShape3D", false, false):
			child.shape = pick([BoxShape3D, SphereShape3D, CapsuleShape3D]).new()
	elif node is FieldSource3D:
		node.metric_model = _random.randi() % 10
		node.r_outer = _random.randf_range(0.5, 3.0)
		node.index_grid_size = Vector3i(2, 2, 1)
		node.indices = [1.0, 1.0 + _random.randf() / 10.0, 1.0, 1.1]
	elif node is TerrainProvider3D:
		node.descriptor = HeightmapDescriptor.new()
		node.descriptor.resolution = 33
		node.descriptor.world_size = 30.0
		node.descriptor.max_height = 2.0
		node.descriptor.seed = _random.randi()
	elif node is CharacterCrowd3D:
		node.positions = range(_random.randi() % 12).map(func(_index): return place())
		node.multimesh = _multimesh()


func _edit_ground(terrain):
	match _random.randi() % 4:
		0:
			_set_any(terrain.descriptor)
		1:
			terrain.set_heights(Rect2i(0, 0, 1, 1), [_random.randf()])
		2:
			terrain.set_walkability(Vector2i(2, 2), [0, 0, _random.randi() % 2, 0])
		3:
			terrain.load_state(terrain.save_state())


func _mesh():
	var mesh = pick([BoxMesh, PrismMesh]).new()
	mesh.size = place(1.0).abs() + Vector3.ONE * 0.1
	mesh.material = StandardMaterial3D.new()
	mesh.material.albedo_texture = _texture()
	mesh.material.transparency = _random.randi() % 3
	return mesh


func _multimesh():
	var multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = _mesh()
	multimesh.instance_count = 1
	multimesh.buffer = [1, 0, 0, _random.randf(), 0, 1, 0, 0, 0, 0, 1, 0]
	return multimesh


func _texture():
	var image = Image.create_empty(16, 16, false, Image.FORMAT_RGBA8)
	image.fill(Color(_random.randf(), _random.randf(), _random.randf(), 0.8))
	return ImageTexture.create_from_image(image)
