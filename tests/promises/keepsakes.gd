extends RefCounted
## Stores one of each thing that users keep. `expected.cfg` says what was put in.

const RECIPE = {kind = "keepsake", version = 1}
const SAMPLES = [0.5, 1.0, 1.5, 2.0, NAN, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0]


static func store(folder, root):
	var expected = ConfigFile.new()
	BlobCache.directory = folder + "/blobs"
	BlobCache.get_or_build(RECIPE, func(): return "kept".to_ascii_buffer())
	var descriptor = _unusual(HeightmapDescriptor.new(), {resolution = 9, seed = 7, storage = 2})
	descriptor.offset = Vector2(3, -4)
	var heights = HeightmapData.from_descriptor(descriptor)
	expected.set_value("blob", "samples", heights.get_samples())
	BlobCache.directory = ""

	var scene = _every_node(descriptor)
	for node in scene.get_children():
		node.owner = scene
		expected.set_value("scene", node.name, plain_properties(node))
	var packed = PackedScene.new()
	packed.pack(scene)
	for extension in ["tscn", "scn"]:
		ResourceSaver.save(packed, folder + "/scene." + extension)
	var resources = {
		descriptor = descriptor.duplicate(),
		from_recipe = heights,
		from_samples = HeightmapData.from_samples(Vector2i(4, 3), SAMPLES),
	}
	for name in resources:
		ResourceSaver.save(resources[name], "%s/%s.tres" % [folder, name])
	expected.set_value("resource", "descriptor", plain_properties(descriptor))

	root.add_child(scene)
	_store_states(scene, folder, expected)
	scene.free()
	expected.save(folder + "/expected.cfg")


## Those of its own class that are stored, less resources and the packed forms.
static func plain_properties(object):
	var values = {}
	for property in ClassDB.class_get_property_list(object.get_class(), true):
		var is_plain = property.type != TYPE_OBJECT and not property.name.begins_with("_")
		if is_plain and property.usage & PROPERTY_USAGE_STORAGE:
			values[property.name] = object.get(property.name)
	return values


static func _every_node(descriptor):
	var settings = {
		FieldSource3D =
		{metric_model = 2, index_grid_size = Vector3i(2, 1, 1), indices = [1.0, 1.5]},
		AccretionDisk3D = {black_hole = ^"../FieldSource3D"},
		Wormhole3D = {other_mouth = ^"../Elsewhere", position = Vector3(0, 500, 0)},
		FieldProbe3D = {color = Color.TEAL},
		RayBeam3D = {color = Color.TEAL, hit_mask = 5},
		FilmCamera3D = {film_size = Vector2i(8, 6), samples = 2, thread_count = 1},
		TerrainProvider3D = {descriptor = descriptor, cell_size = Vector2(2, 3)},
		KinematicCharacterController3D = {position = Vector3(1, 400, 2), collision_mask = 3},
		CharacterCrowd3D = {positions = [Vector3(5, 400, 5), Vector3(-5, 400, 5)]},
	}
	var scene = Node3D.new()
	scene.name = "Keepsakes"
	for type in settings:
		var node = _unusual(ClassDB.instantiate(type), settings[type])
		node.name = type
		scene.add_child(node)
	scene.get_node("TerrainProvider3D").set_walkability(Vector2i(2, 1), [0, 1])
	return scene


## Moves every number and switch off its default, so that each is stored.
static func _unusual(object, settings):
	for property in ClassDB.class_get_property_list(object.get_class(), true):
		var hints = property.hint_string.split(",")
		if not property.usage & PROPERTY_USAGE_STORAGE:
			continue
		if property.type == TYPE_BOOL:
			object.set(property.name, not object.get(property.name))
		elif property.hint == PROPERTY_HINT_RANGE:
			var value = snappedf(lerpf(float(hints[0]), float(hints[1]), 0.28), 1.0 / 1024.0)
			object.set(property.name, type_convert(value, property.type))
		elif property.type == TYPE_INT:
			object.set(property.name, 2 if object.get(property.name) == 1 else 1)
	for key in settings:
		object.set(key, settings[key])
	return object


## A state does not hold `thread_count` or `uses_wormholes`.
static func _store_states(scene, folder, expected):
	var player = scene.get_node("KinematicCharacterController3D")
	var crowd = scene.get_node("CharacterCrowd3D")
	player.move_velocity = Vector3(2, 0, -1)
	player.sprinting = true
	crowd.move_velocities = [Vector3.RIGHT, Vector3.BACK]
	for _tick in 10:
		player.step(1.0 / 60.0)
		crowd.step(1.0 / 60.0)
	for node in [player, crowd, scene.get_node("TerrainProvider3D")]:
		var file = FileAccess.open("%s/%s.state" % [folder, node.name], FileAccess.WRITE)
		file.store_buffer(node.save_state())
	var moving = {move_velocities = crowd.move_velocities}
	moving.merge(plain_properties(crowd))
	moving.erase("thread_count")
	expected.set_value("state", crowd.name, moving)
	moving = {}
	for key in ["position", "velocity", "move_velocity", "sprinting"]:
		moving[key] = player.get(key)
	var held = plain_properties(player).merged(moving)
	held.erase("uses_wormholes")
	expected.set_value("state", player.name, held)
