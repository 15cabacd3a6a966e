@tool
extends "hole_gizmo.gd"
## The edges of an accretion disc, which only the film draws, round its hole.

const Outlines := preload("outlines.gd")


func _get_gizmo_name() -> String:
	return "AccretionDisk3D"


func handles_node(node: Node3D) -> bool:
	return node is AccretionDisk3D


func color() -> Color:
	return Color(1.0, 0.7, 0.3)


func lines(node: Node3D) -> Dictionary[String, PackedVector3Array]:
	var disc := node as AccretionDisk3D
	if not disc.get_warnings().is_empty():
		return {}
	var hole := hole_of(disc)
	var rings := PackedVector3Array()
	for radius: float in [disc.get_inner_radius_in_use(), disc.outer_radius]:
		rings += Outlines.ring(scene_radius(hole, radius))
	return {"main": disc.global_transform.affine_inverse() * hole.global_transform * rings}


func dependencies(node: Node3D) -> Array:
	return hole_state(node) + [node.global_transform, node.get("retrograde")]
