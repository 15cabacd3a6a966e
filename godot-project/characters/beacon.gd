extends Area3D
## A trigger that switches a beam of light on or off each time that a character walks into it.

@export var character: KinematicCharacterController3D
@export var fade_seconds := 0.6

var is_lit := false

## From 0 to 1.
var _glow := 0.0

@onready var _beam: Node3D = $Beam
@onready var _light: OmniLight3D = $Light


func _ready() -> void:
	character.trigger_entered.connect(_on_trigger_entered)


func _process(_delta: float) -> void:
	_beam.visible = _glow > 0.0
	_beam.scale.y = maxf(_glow * _glow, 0.001)
	_light.light_energy = 1.5 * _glow


func simulate(delta: float) -> void:
	_glow = move_toward(_glow, float(is_lit), delta / fade_seconds)


## Loading a character's state emits no signal, so what its signals did must be saved too.
func save_state() -> PackedByteArray:
	return var_to_bytes([is_lit, _glow])


func load_state(bytes: PackedByteArray) -> void:
	var values: Array = bytes_to_var(bytes)
	is_lit = values[0]
	_glow = values[1]


func _on_trigger_entered(area: Area3D) -> void:
	if area == self:
		is_lit = not is_lit
