extends VBoxContainer
## Gives a field the formula that is typed, at each key, and shows its warnings.

const EXAMPLES: Dictionary[String, String] = {
	"Rippling glass": "1.25 + 0.02 * sin(9.0 * length(POSITION.xy) - 2.0 * TIME)",
	"Luneburg lens": "sqrt(2.0 - dot(POSITION, POSITION))",
	"Maxwell's fish-eye": "2.0 / (1.0 + dot(POSITION, POSITION))",
	"Glass ball": "1.5",
	"Air bubble in water": "1.0 / 1.33",
}

@export var field: FieldSource3D

@onready var _examples: OptionButton = $Examples
@onready var _text: LineEdit = $Text
@onready var _warnings: Label = $Warnings


func _ready() -> void:
	for title in EXAMPLES:
		_examples.add_item(title)
	_examples.item_selected.connect(_show_example)
	_text.text_changed.connect(_apply)
	_show_example(0)


func _show_example(index: int) -> void:
	_text.text = EXAMPLES.values()[index]
	_apply(_text.text)


func _apply(formula: String) -> void:
	field.index_formula = formula
	_warnings.text = "\n".join(field.get_warnings())
	_warnings.visible = not _warnings.text.is_empty()
