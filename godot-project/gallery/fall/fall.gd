extends Node3D
## Slows the fall as it nears the hole, where everything happens quickly, and starts it again.

const PAUSE_SECONDS := 2.0

@export var speed := 1.0

@onready var _body: FreeFall3D = $Hole/Body
@onready var _time: HSlider = $Interface/Panel/Rows/Time/Slider
@onready var _reading: Label = $Interface/Panel/Rows/Time/Reading


func _ready() -> void:
	_body.ended.connect(_start_again)


func _process(_delta: float) -> void:
	_body.time_scale = speed * 0.12 * pow(_body.get_radius() + 0.5, 1.5)
	_time.set_value_no_signal(_body.proper_time)
	_reading.text = "%.1f M" % _body.proper_time


func _start_again() -> void:
	await get_tree().create_timer(PAUSE_SECONDS).timeout
	if _body.has_ended() and _body.playing:
		_body.proper_time = 0.0
