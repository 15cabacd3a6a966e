extends Node3D
## Drives along Z, and starts again from the far end.

## Metres a second.
@export var speed := 14.0
@export var road := Vector2(-700.0, 60.0)


func _process(delta: float) -> void:
	position.z = wrapf(position.z + speed * delta, road.x, road.y)
