extends "base.gd"


func _ready():
	add_multimesh(50.0).set_instance_transform(0, Transform3D.IDENTITY)
