extends KinematicCharacterController3D
## A player for the netfox addon, which predicts it and rolls it back.
##
## It has three children. `Input` has `player_input.gd`, and belongs to the player's peer.
## A `RollbackSynchronizer` has the state property `:state`, and the input properties
## `Input:movement` and `Input:wants_jump`. A `TickInterpolator` has the property `:transform`.

const PlayerInput := preload("player_input.gd")

## Metres a second.
@export var speed := 5.0

@onready var _input: PlayerInput = $Input


func _ready() -> void:
	get_node("/root/NetworkRollback").connect(&"after_prepare_tick", _refresh)


func _rollback_tick(delta: float, _tick: int, _is_fresh: bool) -> void:
	move_velocity = _input.movement * speed
	if _input.wants_jump:
		jump()
	step(delta)


## netfox has just put the world back, and the character must read it before it steps.
func _refresh(_tick: int) -> void:
	if is_inside_tree():
		refresh_world()
