@tool
extends "gizmo.gd"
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
	var hole := _hole_of(disc)
	var rings := PackedVector3Array()
	for radius: float in [disc.get_inner_radius_in_use(), disc.outer_radius]:
		# From Boyer and Lindquist's radius to the scene's.
		var discriminant := maxf(radius ** 2 - 2.0 * radius + hole.spin ** 2, 0.0)
		rings += Outlines.ring(hole.mass * (radius - 1.0 + sqrt(discriminant)) / 2.0)
	return {"main": disc.global_transform.affine_inverse() * hole.global_transform * rings}


func dependencies(node: Node3D) -> Array:
	var hole := _hole_of(node)
	if hole == null:
		return []
	var poses := [node.global_transform, hole.global_transform]
	return poses + [hole.metric_model, hole.mass, hole.spin, node.get("retrograde")]


func _hole_of(disc: AccretionDisk3D) -> FieldSource3D:
	var path := ^".." if disc.black_hole.is_empty() else disc.black_hole
	return disc.get_node_or_null(path) as FieldSource3D
