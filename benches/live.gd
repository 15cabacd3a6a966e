extends "res://harness/runner.gd"
## Measures the live film in a game: its speed, the hybrid, memory, animated meshes and the budget.
##
##     godot --path benches --script res://live.gd -- [SEED [PART]]

## With a window, so that textures are really uploaded and meshes really posed.
const RENDERERS: Array[String] = ["gl_compatibility"]


func _benchmarks() -> Dictionary:
	return {
		game = ["game.gd", ""],
		hybrid = ["hybrid.gd", ""],
		memory = ["memory.gd", ""],
		refit = ["refit.gd", ""],
		budget = ["budget.gd", ""],
	}
