@tool
extends "hole_gizmo.gd"
## The path of a falling body, and where it starts.

const Outlines := preload("outlines.gd")


func _get_gizmo_name() -> String:
	return "FreeFall3D"


func handles_node(node: Node3D) -> bool:
	return node is FreeFall3D


func color() -> Color:
	return Color(0.5, 1.0, 0.6)


func lines(node: Node3D) -> Dictionary[String, PackedVector3Array]:
	var points := (node as FreeFall3D).get_path_points()
	if points.size() < 2:
		return {}
	var pairs := PackedVector3Array()
	for index in range(1, points.size()):
		pairs.append_array([points[index - 1], points[index]])
	var mark := Outlines.sphere(2.0 * points[0].distance_to(points[1]))
	var to_local := node.global_transform.affine_inverse()
	return {"main": to_local * pairs, "faint": to_local.translated_local(points[0]) * mark}


func dependencies(node: Node3D) -> Array:
	var body := node as FreeFall3D
	return hole_state(body) + [body.global_transform, body.start_position, body.start_velocity]
