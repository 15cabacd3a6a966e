extends "res://harness/runner.gd"
## Measures the film beside a ray tracer that is built on Embree. `cargo xtask bench embree` builds
## that program, and names it in the environment variable GEODESIC_EMBREE_PEER.


func _benchmarks() -> Dictionary:
	return {valley = ["valley.gd", ""]}
