extends Node3D
## Turns physics interpolation on for this scene alone. A game would do that in its project
## settings.


## Before the children enter the tree: a node that is already in it would be drawn out of place.
func _enter_tree() -> void:
	get_tree().physics_interpolation = true
