extends "base.gd"


func _ready():
	add_box()
	for type in [
		"GPUParticles3D", "CPUParticles3D", "Decal", "ReflectionProbe", "VisualInstance3D"
	]:
		add_child(ClassDB.instantiate(type))
