extends RefCounted
## Waits for noise textures without letting the game's time pass.
##
## A NoiseTexture2D makes its first image at once, but later ones on a thread, and does not say
## whether it is busy. So a fresh copy is made, and the texture is awaited until it agrees.

signal deferred

const TIMEOUT_MS := 120_000
const POLL_MS := 5

## The settings with which each texture was last seen finished, by its instance id.
var _finished: Dictionary[int, Array] = {}


## Must be called from a deferred call. Returns what went wrong, or nothing.
func wait_for(textures: Array[Texture2D]) -> String:
	var finished: Dictionary[int, Array] = {}
	for resource in textures:
		if resource is NoiseTexture2D and (resource as NoiseTexture2D).noise != null:
			var id := resource.get_instance_id()
			finished[id] = settings(resource)
			if finished[id] != _finished.get(id, []) and not await _agrees_with_copy(resource):
				return 'the noise texture "%s" was never finished' % resource.resource_path
	_finished = finished
	return ""


func _agrees_with_copy(texture: NoiseTexture2D) -> bool:
	var copy: NoiseTexture2D = texture.duplicate()
	var deadline := Time.get_ticks_msec() + TIMEOUT_MS
	while Time.get_ticks_msec() < deadline:
		# The thread's result comes as a deferred call, which this lets in.
		deferred.emit.call_deferred()
		await deferred
		if _data(texture) == _data(copy):
			return true
		OS.delay_msec(POLL_MS)
	return false


## The stored properties of a resource and of its sub-resources.
static func settings(resource: Resource) -> Array:
	var values := []
	for property in resource.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			var value: Variant = resource.get(property.name)
			for part: Variant in value if value is Array else [value]:
				values.append(settings(part) if part is Resource else var_to_bytes(part))
	return values


static func _data(texture: Texture2D) -> Dictionary:
	var image := texture.get_image()
	return image.data if image else {}
