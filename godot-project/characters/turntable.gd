extends AnimatableBody3D
## Turns steadily.

## Radians a second.
@export var speed := 0.7


func place(seconds: float) -> void:
	rotation.y = wrapf(speed * seconds, -PI, PI)
