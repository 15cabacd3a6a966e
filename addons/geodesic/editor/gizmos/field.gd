@tool
extends "gizmo.gd"
## A field's shape, and the main features of its model inside that shape.

const Outlines := preload("outlines.gd")
## The radius of a black hole's shadow, in masses.
const SHADOW := 5.196152


func _get_gizmo_name() -> String:
	return "FieldSource3D"


func handles_node(node: Node3D) -> bool:
	return node is FieldSource3D


func color() -> Color:
	return Color(0.45, 0.8, 1.0)


func lines(node: Node3D) -> Dictionary[String, PackedVector3Array]:
	var field := node as FieldSource3D
	var extent := field.r_outer
	var is_box := field.shape_type == FieldSource3D.SHAPE_BOX
	var outline := Outlines.cube if is_box else Outlines.sphere
	var inside := PackedVector3Array()
	match field.metric_model:
		FieldSource3D.METRIC_REPEL, FieldSource3D.METRIC_ATTRACT:
			inside = outline.call(field.r_inner)
		FieldSource3D.METRIC_BLACK_HOLE:
			var shadow := SHADOW * field.mass
			inside = Outlines.sphere(shadow)
			inside += Outlines.sphere(field.mass * sqrt(1.0 - field.spin ** 2) / 2.0)
			inside += Outlines.arrow(
				Vector3.ZERO, Vector3.UP * 2.0 * shadow * field.spin, Vector3.RIGHT
			)
		FieldSource3D.METRIC_ROD:
			inside = [Vector3.FORWARD * extent, Vector3.BACK * extent]
		FieldSource3D.METRIC_MIRAGE:
			for height: float in [0.0, clampf(field.curve_a, 0.0, extent)]:
				var radius := extent * sqrt(2.0) if is_box else sqrt(extent ** 2 - height ** 2)
				var corner := Vector3(1, 0, 1).normalized() * radius
				var next := corner.rotated(Vector3.UP, PI / 2.0)
				inside += Outlines.arc(Vector3.UP * height, corner, next, TAU, 4 if is_box else 64)
	if not _has_boundary(field):
		return {"main": inside}
	if field.edge_fade > 0.0:
		inside += outline.call(extent * (1.0 - field.edge_fade))
	return {"main": outline.call(extent), "faint": inside}


func handles(node: Node3D) -> Array[Handle]:
	var field := node as FieldSource3D
	var all: Array[Handle] = []
	if _has_boundary(field):
		all.append(Handle.new(&"r_outer", Vector3.ZERO, Vector3.RIGHT))
	match field.metric_model:
		FieldSource3D.METRIC_REPEL, FieldSource3D.METRIC_ATTRACT:
			all.append(Handle.new(&"r_inner", Vector3.ZERO, Vector3.LEFT, 0.0, field.r_outer))
		FieldSource3D.METRIC_BLACK_HOLE:
			all.append(Handle.new(&"mass", Vector3.ZERO, Vector3.LEFT * SHADOW, 0.0))
		FieldSource3D.METRIC_MIRAGE:
			all.append(Handle.new(&"curve_a", Vector3.LEFT * field.r_outer / 2.0, Vector3.UP))
	return all


func _has_boundary(field: FieldSource3D) -> bool:
	return field.bounded or field.metric_model != FieldSource3D.METRIC_BLACK_HOLE
