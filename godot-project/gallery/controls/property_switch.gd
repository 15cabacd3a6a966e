extends CheckButton
## Switches a flag of a node, or an enumeration between 0 and one other value.

@export var target: Node
@export var property: StringName
@export var value_when_on := 1


func _ready() -> void:
	set_pressed_no_signal(int(target.get(property)) == value_when_on)


func _toggled(is_on: bool) -> void:
	target.set(property, type_convert(value_when_on if is_on else 0, typeof(target.get(property))))
