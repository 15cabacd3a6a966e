extends "res://harness/runner.gd"
## Measures the film on the valley, how it scales, its memory, and the capture that comes before it.
##
##     godot --headless --path benches --script res://film.gd -- [SEED [PART]]


func _benchmarks() -> Dictionary:
	return {
		frames = ["frames.gd", ""],
		fields = ["fields.gd", ""],
		scaling = ["scaling.gd", ""],
		memory = ["memory.gd", ""],
		capture = ["capture.gd", ""],
	}
