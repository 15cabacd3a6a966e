extends "res://harness/runner.gd"
## Measures the film's speed and error with each field model, many fields, gas and a moving eye.
##
##     godot --headless --path benches --script res://optics.gd -- [SEED [PART]]


func _benchmarks() -> Dictionary:
	return {
		models = ["models.gd", ""],
		many = ["many.gd", ""],
		grid = ["grid.gd", ""],
		relativity = ["relativity.gd", ""],
		errors = ["errors.gd", ""],
	}
