extends HBoxContainer
## A slider for one number of a node. It shows its own name as the title.

@export var target: Node
@export var property: NodePath
@export var limits := Vector2(0.0, 1.0)
@export var step := 0.01
@export var format := "%.2f"

@onready var _slider: HSlider = $Slider
@onready var _reading: Label = $Reading


func _ready() -> void:
	($Title as Label).text = name
	_slider.min_value = limits.x
	_slider.max_value = limits.y
	_slider.step = step
	_slider.value = target.get_indexed(property)
	_slider.value_changed.connect(_apply)
	_reading.text = format % _slider.value


func _apply(value: float) -> void:
	target.set_indexed(property, type_convert(value, typeof(target.get_indexed(property))))
	_reading.text = format % value
