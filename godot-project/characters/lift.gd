extends AnimatableBody3D
## Rises from where the scene puts it and comes down again, with a wait at each end.

@export var rise := 4.8
@export var travel_seconds := 3.0
@export var wait_seconds := 2.0

@onready var _bottom := position.y


func place(seconds: float) -> void:
	var progress := pingpong(seconds, travel_seconds + wait_seconds) - wait_seconds / 2.0
	position.y = _bottom + rise * smoothstep(0.0, travel_seconds, progress)
