extends Node3D
## Circles the hole. Drag with the mouse to look from elsewhere.

@onready var _rig: Node3D = $Rig


func _process(delta: float) -> void:
	_rig.rotation.y += 0.15 * delta


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion != null and motion.button_mask != 0:
		_rig.rotation.y -= 0.004 * motion.relative.x
		_rig.rotation.x = clampf(_rig.rotation.x - 0.004 * motion.relative.y, -1.4, 0.1)
