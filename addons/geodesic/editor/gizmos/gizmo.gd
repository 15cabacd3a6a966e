@tool
extends EditorNode3DGizmoPlugin
## Lines, and handles that each drag one number along a line, with undo.

## What Godot's own handles round to.
const STEP := 0.001
const FAR := 1e6


## Its position in the node's space is `origin + direction * value`.
class Handle:
	var property: StringName
	var origin: Vector3
	var direction: Vector3
	var min_value: float
	var max_value: float

	func _init(of: StringName, from: Vector3, along: Vector3, lowest := STEP, most := FAR) -> void:
		property = of
		origin = from
		direction = along
		min_value = lowest
		max_value = most


## By instance id: what `dependencies` gave when each node was last drawn.
var _last_dependencies: Dictionary[int, Array] = {}


func _init() -> void:
	create_material("main", color())
	create_material("faint", Color(color(), 0.45))
	create_handle_material("handles")


## Subclasses override this method and the next four.
func handles_node(_node: Node3D) -> bool:
	return false


func color() -> Color:
	return Color.WHITE


## Pairs of points, under the keys "main" and "faint".
func lines(_node: Node3D) -> Dictionary[String, PackedVector3Array]:
	return {}


func handles(_node: Node3D) -> Array[Handle]:
	return []


## What its lines depend on besides its own properties. Nothing tells the node when that changes.
func dependencies(_node: Node3D) -> Array:
	return []


func redraw_outdated() -> void:
	for id: int in _last_dependencies.keys():
		var node := instance_from_id(id) as Node3D
		if node == null:
			_last_dependencies.erase(id)
		elif node.is_inside_tree() and dependencies(node) != _last_dependencies[id]:
			_last_dependencies[id] = dependencies(node)
			node.update_gizmos()


func _has_gizmo(node: Node3D) -> bool:
	return handles_node(node)


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node := gizmo.get_node_3d()
	if not node.is_inside_tree():
		return
	_last_dependencies[node.get_instance_id()] = dependencies(node)
	if is_zero_approx(node.global_basis.orthonormalized().determinant()):
		return
	var drawn := lines(node)
	for material in drawn:
		if not drawn[material].is_empty():
			gizmo.add_lines(drawn[material], get_material(material, gizmo))
			gizmo.add_collision_segments(drawn[material])
	var places := PackedVector3Array()
	for handle in handles(node):
		places.append(handle.origin + handle.direction * node.get(handle.property))
	if not places.is_empty():
		gizmo.add_handles(places, get_material("handles", gizmo), [])


func _get_handle_name(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> String:
	return handles(gizmo.get_node_3d())[id].property.capitalize()


func _get_handle_value(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> Variant:
	var node := gizmo.get_node_3d()
	return node.get(handles(node)[id].property)


func _set_handle(
	gizmo: EditorNode3DGizmo, id: int, _secondary: bool, camera: Camera3D, point: Vector2
) -> void:
	var node := gizmo.get_node_3d()
	var handle := handles(node)[id]
	var along := node.global_basis * handle.direction
	var sight := camera.project_ray_normal(point)
	# The place on the handle's line that is nearest to the line of sight.
	var across := along - sight * along.dot(sight)
	var offset := camera.project_ray_origin(point) - node.global_transform * handle.origin
	if across.length_squared() > 1e-6 * along.length_squared():
		var value := snappedf(offset.dot(across) / across.length_squared(), _snap())
		node.set(handle.property, clampf(value, handle.min_value, handle.max_value))


func _commit_handle(
	gizmo: EditorNode3DGizmo, id: int, _secondary: bool, restore: Variant, cancel: bool
) -> void:
	var node := gizmo.get_node_3d()
	var property := handles(node)[id].property
	if cancel:
		node.set(property, restore)
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Change %s of %s" % [property.capitalize(), node.name])
	history.add_do_property(node, property, node.get(property))
	history.add_undo_property(node, property, restore)
	history.commit_action()


## Godot tells scripts of the editor's snapping from 4.6 on.
func _snap() -> float:
	var editor: Object = EditorInterface
	if editor.has_method("is_node_3d_snap_enabled") and editor.call("is_node_3d_snap_enabled"):
		return editor.call("get_node_3d_translate_snap")
	return STEP
