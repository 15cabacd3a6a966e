extends Node
## What one player wants in a tick. netfox records it, and sends it to the other peers.

var movement := Vector3.ZERO
var wants_jump := false


func _ready() -> void:
	get_node("/root/NetworkTime").connect(&"before_tick_loop", _gather)


func _gather() -> void:
	if is_inside_tree() and is_multiplayer_authority():
		var stick := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
		movement = Vector3(stick.x, 0.0, stick.y)
		wants_jump = Input.is_action_pressed(&"jump")
