extends AnimatableBody3D
## A platform for the netfox addon. Its place follows from the tick's number, so nothing is sent.

## From where it starts to the far end of its way.
@export var travel := Vector3(0, 2, 0)
## Ticks for the way there and back.
@export_range(2, 1000) var period := 240

@onready var _start := position


func _ready() -> void:
	var rollback := get_node("/root/NetworkRollback")
	rollback.connect(&"on_prepare_tick", _place)
	rollback.connect(&"on_process_tick", func(tick: int) -> void: _place(tick + 1))


## It uses no `sin`, whose last bits differ between systems.
func _place(tick: int) -> void:
	position = _start + travel * (1.0 - absf(2.0 * posmod(tick, period) / period - 1.0))
