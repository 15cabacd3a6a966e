@tool
extends "gizmo.gd"
## A wormhole mouth's throat, outer radius and forward direction, and a line to the other mouth.

const Outlines := preload("outlines.gd")


func _get_gizmo_name() -> String:
	return "Wormhole3D"


func handles_node(node: Node3D) -> bool:
	return node is Wormhole3D


func color() -> Color:
	return Color(0.85, 0.55, 1.0)


func lines(node: Node3D) -> Dictionary[String, PackedVector3Array]:
	var mouth := node as Wormhole3D
	var throat := _sphere(mouth) if mouth.shape == Wormhole3D.SHAPE_SPHERE else _doorway(mouth)
	var beyond := PackedVector3Array()
	if _has_boundary(mouth):
		beyond = Outlines.sphere(mouth.r_outer)
	var partner := mouth.get_partner()
	if partner != null and partner.get_world_3d() == mouth.get_world_3d():
		beyond.append_array([Vector3.ZERO, mouth.to_local(partner.global_position)])
	return {"main": throat, "faint": beyond}


func handles(node: Node3D) -> Array[Handle]:
	if (node as Wormhole3D).shape != Wormhole3D.SHAPE_SPHERE:
		return []
	var all: Array[Handle] = [Handle.new(&"throat_radius", Vector3.ZERO, Vector3.LEFT / 2.0)]
	if _has_boundary(node as Wormhole3D):
		all.append(Handle.new(&"r_outer", Vector3.ZERO, Vector3.RIGHT))
	return all


func dependencies(node: Node3D) -> Array:
	var partner := (node as Wormhole3D).get_partner()
	return [node.global_transform, partner.global_position] if partner != null else []


func _has_boundary(mouth: Wormhole3D) -> bool:
	var is_sphere := mouth.shape == Wormhole3D.SHAPE_SPHERE
	return is_sphere and mouth.chart == Wormhole3D.CHART_ELLIS and mouth.bounded


func _sphere(mouth: Wormhole3D) -> PackedVector3Array:
	var forward := Vector3.FORWARD * mouth.throat_radius
	var arrow := Outlines.arrow(forward / 2.0, forward * 1.25, Vector3.RIGHT)
	return Outlines.sphere(mouth.throat_radius / 2.0) + arrow


## The arrow points out of its front.
func _doorway(mouth: Wormhole3D) -> PackedVector3Array:
	var right := Vector3.RIGHT * mouth.size.x / 2.0
	var up := Vector3.UP * mouth.size.y / 2.0
	var arrow := Outlines.arrow(Vector3.ZERO, Vector3.BACK * minf(right.x, up.y), Vector3.RIGHT)
	if mouth.shape == Wormhole3D.SHAPE_ELLIPSE:
		return Outlines.arc(Vector3.ZERO, right, up) + arrow
	return Outlines.arc(Vector3.ZERO, right + up, up - right, TAU, 4) + arrow
