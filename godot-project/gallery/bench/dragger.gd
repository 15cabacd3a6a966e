extends Node
## Slides the nodes of the group `draggable` over the table with the left mouse button.

## Metres from a node within which a press takes hold of it.
const GRAB_RADIUS := 1.3

## Half the sides of the part of the table that they stay on.
@export var bounds := Vector2(7.0, 4.0)

var _held: Node3D
var _offset: Vector3


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if button != null and button.button_index == MOUSE_BUTTON_LEFT:
		_held = _nearest(button.position) if button.pressed else null
	var motion := event as InputEventMouseMotion
	if motion != null and _held != null:
		var place := _under(motion.position, _held) + _offset
		var corner := Vector3(bounds.x, INF, bounds.y)
		if place.is_finite():
			_held.global_position = place.clamp(-corner, corner)
		get_viewport().set_input_as_handled()


func _nearest(pointer: Vector2) -> Node3D:
	var nearest: Node3D
	_offset = Vector3.RIGHT * GRAB_RADIUS
	for node: Node3D in get_tree().get_nodes_in_group(&"draggable"):
		var offset := node.global_position - _under(pointer, node)
		if offset.length() < _offset.length():
			nearest = node
			_offset = offset
	return nearest


## The point under the pointer at that node's height. Infinite if there is none.
func _under(pointer: Vector2, node: Node3D) -> Vector3:
	var camera := get_viewport().get_camera_3d()
	var level := Plane(Vector3.UP, node.global_position.y)
	var eye := camera.project_ray_origin(pointer)
	var point: Variant = level.intersects_ray(eye, camera.project_ray_normal(pointer))
	return Vector3.INF if point == null else point
