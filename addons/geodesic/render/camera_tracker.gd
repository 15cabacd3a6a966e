extends RefCounted
## Finds each frame's camera, and gives a film for it with the command's settings.
##
## A FilmCamera3D is used directly, and its settings are restored afterwards. Any other camera is
## copied to a stand-in film. That has its own viewport, so it never becomes the game's camera.

const GeodesicTreeIndex := preload("tree_index.gd")

const NO_PICTURE := "the camera gave no picture, for the reason above"

## What a film takes from the camera that it stands in for.
const COPIED_PROPERTIES: Array[StringName] = [
	&"projection",
	&"fov",
	&"size",
	&"frustum_offset",
	&"near",
	&"far",
	&"keep_aspect",
	&"h_offset",
	&"v_offset",
	&"cull_mask",
	&"environment",
	&"attributes",
]

## The game's camera in this step.
var current_camera: Camera3D

var _tree: SceneTree
## Empty for whichever is current.
var _camera_name: String
var _properties: Dictionary[StringName, Variant] = {&"thread_count": 0}
var _window_size := Vector2i(
	ProjectSettings.get_setting("display/window/size/viewport_width"),
	ProjectSettings.get_setting("display/window/size/viewport_height")
)
var _camera_index: GeodesicTreeIndex
var _stand_in: FilmCamera3D
var _film: FilmCamera3D
var _had_camera := false


func _init(tree: SceneTree, camera_name: String) -> void:
	_tree = tree
	_camera_name = camera_name
	_camera_index = GeodesicTreeIndex.new(tree, &"Camera3D")
	# Without a display the window is tiny, and scripts may place things by its size.
	tree.root.tree_entered.connect(tree.root.set_size.bind(_window_size))


## Takes properties as they were typed, and returns what is wrong with them, or nothing.
func set_properties(typed: Dictionary[String, String]) -> String:
	var test_film := FilmCamera3D.new()
	var problem := ""
	for name in typed:
		problem = problem if problem else _set_property(test_film, name, typed[name])
	test_film.free()
	return problem


## The properties that were set, as far as they decide the pictures.
func describe() -> String:
	var lines := PackedStringArray()
	for name in _properties:
		var value: Variant = _properties[name]
		if name != &"thread_count":
			lines.append("%s=%s" % [name, value.resource_path if value is Resource else value])
	lines.sort()
	return "\n".join(lines)


## Call this once in each step.
func follow() -> void:
	if not is_instance_valid(_stand_in):
		_add_stand_in()
	GeodesicRenderProcess.follow_emitters(_stand_in)
	var camera := _named_camera() if _camera_name else _current_camera()
	current_camera = camera
	_film = camera as FilmCamera3D
	if camera != null:
		_copy(camera)
	# Changing scenes can leave one frame with no scene, in which Godot draws the empty world.
	if _film == null and (camera != null or _had_camera and _tree.current_scene == null):
		_film = _stand_in
	_had_camera = camera != null


## Calls `action` with the film. Both return an error message, or an empty string.
func with_film(action: Callable) -> String:
	if not is_instance_valid(_film):
		return 'there is no Camera3D "%s"' % _camera_name if _camera_name else "there is no camera"
	var film := _film
	var original := {&"view": film.view, &"film_size": film.film_size}
	for name in _properties:
		original.get_or_add(name, film.get(name))
		film.set(name, _properties[name])
	for axis in 2:
		if film.film_size[axis] == 0:
			film.film_size[axis] = _window_size[axis]
	var problem: String = action.call(film)
	if is_instance_valid(film):
		for name: StringName in original:
			film.set(name, original[name])
	return problem


func _add_stand_in() -> void:
	_stand_in = FilmCamera3D.new()
	_stand_in.name = "Film"
	_stand_in.uses_wormholes = false
	var viewport := SubViewport.new()
	viewport.name = "GeodesicRender"
	viewport.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
	viewport.add_child(_stand_in)
	_tree.root.add_child(viewport, false, Node.INTERNAL_MODE_BACK)


func _copy(camera: Camera3D) -> void:
	var viewport := _stand_in.get_viewport()
	if viewport.find_world_3d() != camera.get_world_3d():
		viewport.world_3d = camera.get_world_3d()
	for name: StringName in [&"transparent_bg", &"disable_3d"]:
		if viewport.get(name) != camera.get_viewport().get(name):
			viewport.set(name, camera.get_viewport().get(name))
	_stand_in.global_transform = camera.global_transform
	for name in COPIED_PROPERTIES:
		if _stand_in.get(name) != camera.get(name):
			_stand_in.set(name, camera.get(name))


func _current_camera() -> Camera3D:
	var current := _cameras().filter(func(camera: Camera3D) -> bool: return camera.is_current())
	for camera: Camera3D in current:
		# It has gone through a wormhole to another world, and still fills the window.
		if camera is FilmCamera3D and (camera as FilmCamera3D).display_viewport == _tree.root:
			return camera
	var in_window := _tree.root.get_camera_3d()
	return in_window if in_window != null or current.is_empty() else current[0]


func _named_camera() -> Camera3D:
	var scene := _tree.current_scene
	var at_path := scene.get_node_or_null(_camera_name) as Camera3D if scene else null
	if at_path != null:
		return at_path
	# A wormhole may have given it another parent.
	for camera: Camera3D in _cameras():
		if camera == _film or camera.name == _camera_name:
			return camera
	return null


func _cameras() -> Array[Node]:
	var cameras := _camera_index.nodes()
	cameras.erase(_stand_in)
	return cameras


func _set_property(test_film: FilmCamera3D, name: String, text: String) -> String:
	var known := ClassDB.class_get_property_list(&"FilmCamera3D", true)
	known.append_array(ClassDB.class_get_property_list(&"Camera3D", true))
	var found := known.filter(func(property: Dictionary) -> bool: return property.name == name)
	if name in ["live", "current", "uses_wormholes", "display_viewport"]:
		return "%s cannot be set, since it is part of the game and not of the picture" % name
	if found.is_empty():
		return 'FilmCamera3D has no property "%s"' % name
	var value: Variant = _parse(found[0], text)
	if value != null:
		test_film.set(name, value)
	var kept: Variant = test_film.get(name)
	if value == null or not (is_equal_approx(kept, value) if value is float else kept == value):
		return '%s cannot be "%s"' % [name, text]
	_properties[name] = value
	return ""


## Null if the text is not of the property's type.
static func _parse(property: Dictionary, text: String) -> Variant:
	var value: Variant = null
	var pair := text.replace("x", ",").split(",")
	match property.type as int:
		TYPE_BOOL:
			value = {"true": true, "false": false, "1": true, "0": false}.get(text.to_lower())
		TYPE_INT:
			value = _choices(property).get(text.to_lower(), _parse_int(text))
		TYPE_FLOAT when text.is_valid_float():
			value = text.to_float()
		TYPE_VECTOR2I when (
			pair.size() == 2 and _parse_int(pair[0]) != null and _parse_int(pair[1]) != null
		):
			value = Vector2i(pair[0].to_int(), pair[1].to_int())
		TYPE_VECTOR2 when (
			pair.size() == 2 and pair[0].is_valid_float() and pair[1].is_valid_float()
		):
			value = Vector2(pair[0].to_float(), pair[1].to_float())
		TYPE_OBJECT when ResourceLoader.exists(text):
			value = load(text)
	return value


static func _parse_int(text: String) -> Variant:
	if text.is_valid_int() and absf(text.to_float()) < 1 << 31:
		return text.to_int()
	return null


## An enumeration's numbers, by their names in lower case.
static func _choices(property: Dictionary) -> Dictionary[String, int]:
	var choices: Dictionary[String, int] = {}
	if property.hint == PROPERTY_HINT_ENUM:
		for choice in (property.hint_string as String).to_lower().split(","):
			var number := choice.get_slice(":", 1).to_int() if ":" in choice else choices.size()
			choices[choice.get_slice(":", 0)] = number
	return choices
