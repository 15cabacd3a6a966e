extends GasVolume3D
## Takes its formulas from a preset when the scene starts, so that the sample shows today's.

@export_enum("Torus:1", "Jet:2", "Hot Spot:3") var shown := 1


func _ready() -> void:
	preset = shown
