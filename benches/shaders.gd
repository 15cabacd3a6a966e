extends "res://harness/runner.gd"
## Measures shaders and formulas beside the built-in materials and lenses that they can stand for.
##
##     cargo xtask bench shaders [SEED [PART]]

## Only a real renderer keeps the code of a standard material.
const RENDERERS: Array[String] = ["forward_plus"]


func _benchmarks() -> Dictionary:
	return {
		converted = ["converted.gd", ""],
		compiling = ["compiling.gd", ""],
		formula = ["formula.gd", ""],
	}
