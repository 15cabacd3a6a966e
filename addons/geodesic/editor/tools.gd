@tool
extends Node
## The gizmos, the terrain brushes and the film's preview. The library's editor plugin makes this
## its child.

const Preview := preload("preview.gd")
const TerrainEditor := preload("terrain/terrain_editor.gd")
const Gizmo := preload("gizmos/gizmo.gd")
const GIZMOS: Array[GDScript] = [
	preload("gizmos/field.gd"),
	preload("gizmos/mouth.gd"),
	preload("gizmos/disc.gd"),
	preload("gizmos/gas.gd"),
	preload("gizmos/fall.gd"),
	preload("gizmos/capsule.gd"),
]

var _gizmos: Array[Gizmo] = []
var _preview: Preview
var _terrain_editor: TerrainEditor

@onready var _plugin: EditorPlugin = get_parent()


func _ready() -> void:
	_cache_default_values()
	for script in GIZMOS:
		_gizmos.append(script.new())
		_plugin.add_node_3d_gizmo_plugin(_gizmos[-1])
	_preview = Preview.new()
	_plugin.add_control_to_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU, _preview.toggle)
	# Beside the viewport's container, which would stretch a child of its own.
	EditorInterface.get_editor_viewport_3d(0).get_parent().get_parent().add_child(_preview)
	_terrain_editor = TerrainEditor.new(_plugin)
	add_child(_terrain_editor)
	_plugin.scene_changed.connect(_add_missing_gizmos)
	_add_missing_gizmos.call_deferred(EditorInterface.get_edited_scene_root())


func _process(_delta: float) -> void:
	for gizmo in _gizmos:
		gizmo.redraw_outdated()


func _exit_tree() -> void:
	for gizmo in _gizmos:
		_plugin.remove_node_3d_gizmo_plugin(gizmo)
	_gizmos.clear()
	if is_instance_valid(_preview):
		var menu := EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU
		_plugin.remove_control_from_container(menu, _preview.toggle)
		_preview.toggle.free()
		_preview.free()


## Gets the input of the 3D views. Returns whether a brush took it.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	return _terrain_editor.take_input(camera, event)


## Godot asks for a node's gizmos once, which may have been before the library was last loaded.
func _add_missing_gizmos(root: Node) -> void:
	if root == null:
		return
	for node: Node3D in root.find_children("*", "Node3D") + ([root] if root is Node3D else []):
		var is_ours := _gizmos.any(func(gizmo: Gizmo) -> bool: return gizmo.handles_node(node))
		if is_ours and node.get_gizmos().is_empty():
			node.clear_gizmos()
			node.update_gizmos()


## A reload of the library would otherwise make an object of each class to learn its defaults. Godot
## does that while it walks the list of the class's objects, and can then lose some. The editor's
## help fills the same cache, but each reload empties it.
func _cache_default_values() -> void:
	for type in ClassDB.get_class_list():
		if ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION:
			ClassDB.class_get_property_default_value(type, &"")
