@tool
extends "hole_gizmo.gd"
## The ball that holds a gas, which only the film draws.

const Outlines := preload("outlines.gd")


func _get_gizmo_name() -> String:
	return "GasVolume3D"


func handles_node(node: Node3D) -> bool:
	return node is GasVolume3D


func color() -> Color:
	return Color(1.0, 0.5, 0.7)


func lines(node: Node3D) -> Dictionary[String, PackedVector3Array]:
	var radius := (node as GasVolume3D).radius
	var hole := hole_of(node)
	if hole == null:
		return {"main": Outlines.sphere(radius)}
	var ball := Outlines.sphere(scene_radius(hole, radius / hole.mass))
	return {"main": node.global_transform.affine_inverse() * hole.global_transform * ball}


func handles(node: Node3D) -> Array[Handle]:
	if hole_of(node) != null:
		return []
	return [Handle.new(&"radius", Vector3.ZERO, Vector3.RIGHT)]


func dependencies(node: Node3D) -> Array:
	return hole_state(node) + [node.global_transform]
