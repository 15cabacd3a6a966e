extends "res://gallery/controls/camera_pivot.gd"
## Keeps the middle of the orbit on the ground.

@export var terrain: TerrainProvider3D


func _process(delta: float) -> void:
	super(delta)
	position.y = terrain.get_height(position.x, position.z)
