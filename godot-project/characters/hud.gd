extends CanvasLayer
## Shows how much time can be undone, and tints the picture while it is.

const Timeline := preload("res://characters/timeline.gd")

@export var timeline: Timeline

@onready var _history: ProgressBar = %History
@onready var _tint: ColorRect = %Tint


func _process(_delta: float) -> void:
	_history.ratio = float(timeline.get_history_length()) / timeline.history_limit
	_tint.visible = timeline.is_rewinding
