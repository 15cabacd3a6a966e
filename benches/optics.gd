extends "res://harness/runner.gd"
## Measures the film's speed and error with each field model and with many fields.
##
##     godot --headless --path benches --script res://optics.gd -- [SEED [PART]]


func _benchmarks() -> Dictionary:
	return {
		models = ["models.gd", ""],
		many = ["many.gd", ""],
		grid = ["grid.gd", ""],
		errors = ["errors.gd", ""],
	}
