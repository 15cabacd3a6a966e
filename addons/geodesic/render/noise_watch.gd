extends RefCounted
## Waits for noise textures without letting the game's time pass.
##
## A NoiseTexture2D makes its first image at once, but later ones on a thread, and does not say
## whether it is busy. So a fresh copy is made, and the texture is awaited until it agrees.

signal deferred

const PATIENCE_MS := 120_000
const POLL_MS := 5

## The settings with which each texture was last seen finished, by its instance id.
var _finished: Dictionary[int, Array] = {}
## The names of the properties that hold resources, by class.
var _slots: Dictionary[String, Array] = {}


## Must be called from a deferred call. Returns what went wrong, or nothing.
func settle(root: Node) -> String:
	var resources: Dictionary[Resource, bool] = {}
	for node in root.find_children("*", "", true, false):
		if node is Node3D or node is WorldEnvironment:
			_gather(node, resources)
	var finished: Dictionary[int, Array] = {}
	for resource in resources:
		if resource is NoiseTexture2D and (resource as NoiseTexture2D).noise != null:
			var id := resource.get_instance_id()
			finished[id] = _settings(resource)
			if finished[id] != _finished.get(id, []) and not await _agrees_with_copy(resource):
				return 'the noise texture "%s" was never finished' % resource.resource_path
	_finished = finished
	return ""


func _agrees_with_copy(texture: NoiseTexture2D) -> bool:
	var copy: NoiseTexture2D = texture.duplicate()
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while Time.get_ticks_msec() < deadline:
		# The thread's result comes as a deferred call, which this lets in.
		deferred.emit.call_deferred()
		await deferred
		if _data(texture) == _data(copy):
			return true
		OS.delay_msec(POLL_MS)
	return false


func _gather(object: Object, resources: Dictionary[Resource, bool]) -> void:
	for held: Variant in _held_by(object):
		if held is Resource and held is not Script and not resources.has(held):
			resources[held] = true
			_gather(held, resources)


func _held_by(object: Object) -> Array:
	var type := object.get_class()
	if not _slots.has(type):
		_slots[type] = []
		for property in ClassDB.class_get_property_list(type):
			if property.hint == PROPERTY_HINT_RESOURCE_TYPE:
				_slots[type].append(property.name)
	var held := _slots[type].map(object.get)
	if object.has_meta(&"geodesic_stand_in"):
		held.append(object.get_meta(&"geodesic_stand_in"))
	if object is MeshInstance3D:
		var node := object as MeshInstance3D
		held += range(node.get_surface_override_material_count()).map(node.get_active_material)
	elif object is Mesh:
		held += range((object as Mesh).get_surface_count()).map(
			(object as Mesh).surface_get_material
		)
	elif object is MeshLibrary:
		var library := object as MeshLibrary
		held += Array(library.get_item_list()).map(library.get_item_mesh)
	return held


static func _settings(resource: Resource) -> Array:
	var values := []
	for property in resource.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			var value: Variant = resource.get(property.name)
			values.append(_settings(value) if value is Resource else var_to_bytes(value))
	return values


static func _data(texture: Texture2D) -> Dictionary:
	var image := texture.get_image()
	return image.data if image else {}
