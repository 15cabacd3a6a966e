@tool
extends "gizmo.gd"
## A character's capsule, or a crowd's. Neither follows its node's scale or tilt.

const Outlines := preload("outlines.gd")
## Further members of a crowd are left out.
const MAX_MEMBERS := 200
## The range of `radius` and `height`.
const MIN_SIZE := 0.01
const MAX_SIZE := 100.0


func _get_gizmo_name() -> String:
	return "Geodesic characters"


func handles_node(node: Node3D) -> bool:
	return node is KinematicCharacterController3D or node is CharacterCrowd3D


func color() -> Color:
	return Color(0.45, 1.0, 0.6)


func lines(node: Node3D) -> Dictionary[String, PackedVector3Array]:
	var height: float = node.get("height")
	var radius := minf(node.get("radius"), height / 2.0)
	var capsule := Outlines.capsule(radius, height)
	var to_local := node.global_transform.affine_inverse()
	var members := PackedVector3Array()
	if node is CharacterCrowd3D:
		for feet in (node as CharacterCrowd3D).positions.slice(0, MAX_MEMBERS):
			members += to_local.translated_local(feet) * capsule
	var step := Vector3.UP * float(node.get("step_height"))
	var at_node := to_local * _place_of(node)
	members += at_node * Outlines.arc(step, Vector3.RIGHT * radius, Vector3.BACK * radius)
	return {"main": at_node * capsule, "faint": members}


func handles(node: Node3D) -> Array[Handle]:
	var place := node.global_transform.affine_inverse() * _place_of(node)
	var middle := place * (Vector3.UP * float(node.get("height")) / 2.0)
	return [
		Handle.new(&"radius", middle, place.basis.x, MIN_SIZE, MAX_SIZE),
		Handle.new(&"height", place.origin, place.basis.y, MIN_SIZE, MAX_SIZE),
	]


func dependencies(node: Node3D) -> Array:
	return [node.global_transform, _place_of(node), node.get("radius"), node.get("height")]


## Of the feet, with Y pointing up.
func _place_of(node: Node3D) -> Transform3D:
	var controller := node as KinematicCharacterController3D
	if controller == null:
		return Transform3D(Basis.IDENTITY, node.global_position)
	var upright := Basis(Quaternion(Vector3.UP, controller.up_direction))
	return Transform3D(upright, controller.get_feet_position())
