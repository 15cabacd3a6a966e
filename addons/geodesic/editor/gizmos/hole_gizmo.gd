@tool
extends "gizmo.gd"
## What the gizmos of the nodes that go round a black hole share.


## The one that the node's `black_hole` names, or else its parent, if that is one and has a mass.
func hole_of(node: Node3D) -> FieldSource3D:
	var path: NodePath = node.get("black_hole")
	var hole := node.get_node_or_null(^".." if path.is_empty() else path) as FieldSource3D
	var is_hole := hole != null and hole.metric_model == FieldSource3D.METRIC_BLACK_HOLE
	return hole if is_hole and hole.mass > 0.0 else null


## For `dependencies`.
func hole_state(node: Node3D) -> Array:
	var hole := hole_of(node)
	return [] if hole == null else [hole.global_transform, hole.mass, hole.spin]


## From Boyer and Lindquist's radius, in masses, to the radius in the hole's own space.
func scene_radius(hole: FieldSource3D, radius: float) -> float:
	var discriminant := maxf(radius ** 2 - 2.0 * radius + hole.spin ** 2, 0.0)
	return hole.mass * maxf(radius - 1.0 + sqrt(discriminant), 0.0) / 2.0
