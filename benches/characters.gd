extends "res://harness/runner.gd"
## Measures controllers and crowds beside CharacterBody3D, and says which targets are met.
##
##     godot --headless --path benches --script res://characters.gd -- [SEED [PART]]


func _benchmarks() -> Dictionary:
	return {
		jolt = ["versus_character_body.gd", "jolt"],
		godot_physics = ["versus_character_body.gd", ""],
		crowds = ["crowds.gd", ""],
		states = ["states.gd", ""],
		bodies = ["bodies.gd", ""],
		scaling = ["scaling.gd", "jolt"],
	}
