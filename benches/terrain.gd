extends "res://harness/runner.gd"
## Measures the blob cache and the terrain, and says which targets are met.
##
##     godot --headless --path benches --script res://terrain.gd -- [SEED [PART]]


func _benchmarks() -> Dictionary:
	return {
		reopen = ["reopen.gd", ""],
		godot_physics = ["queries.gd", ""],
		jolt = ["queries.gd", "jolt"],
		sharing = ["sharing.gd", ""],
		memory = ["memory.gd", ""],
		scaling = ["scaling.gd", ""],
		edits = ["edits.gd", ""],
		brush = ["brush.gd", ""],
		brush_jolt = ["brush.gd", "jolt"],
		plants = ["plants.gd", ""],
		flight = ["flight.gd", "jolt"],
		film = ["film.gd", ""],
	}
