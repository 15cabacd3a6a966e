extends AnimatableBody3D
## Turns steadily. `sync_to_physics` is off, so that a character sees each move in the same tick.

## Radians a second.
@export var speed := 0.7


func place(seconds: float) -> void:
	rotation.y = wrapf(speed * seconds, -PI, PI)
