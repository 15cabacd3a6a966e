extends RefCounted
## Feeds Godot the events of a keyboard and mouse, or of a gamepad. They are spelled out here rather
## than read from the input map, so that the map is checked too.

const KEYS := {
	move_forward = KEY_W,
	move_left = KEY_A,
	move_back = KEY_S,
	move_right = KEY_D,
	jump = KEY_SPACE,
	sprint = KEY_SHIFT,
	crouch = KEY_C,
	rewind = KEY_R,
	menu = KEY_M,
}
const STICKS := {
	move_forward = [JOY_AXIS_LEFT_Y, -1.0],
	move_left = [JOY_AXIS_LEFT_X, -1.0],
	move_back = [JOY_AXIS_LEFT_Y, 1.0],
	move_right = [JOY_AXIS_LEFT_X, 1.0],
	look_right = [JOY_AXIS_RIGHT_X, 1.0],
}
const BUTTONS := {
	jump = JOY_BUTTON_A,
	sprint = JOY_BUTTON_RIGHT_SHOULDER,
	crouch = JOY_BUTTON_B,
	rewind = JOY_BUTTON_LEFT_SHOULDER,
	menu = JOY_BUTTON_START,
}

var is_gamepad := false


func hold(control: String, is_down: bool) -> void:
	if is_gamepad and control in STICKS:
		var tilt := InputEventJoypadMotion.new()
		tilt.axis = STICKS[control][0]
		tilt.axis_value = STICKS[control][1] if is_down else 0.0
		_send(tilt)
	elif is_gamepad:
		var button := InputEventJoypadButton.new()
		button.button_index = BUTTONS[control]
		button.pressed = is_down
		_send(button)
	elif control in KEYS:
		var key := InputEventKey.new()
		key.physical_keycode = KEYS[control]
		key.pressed = is_down
		_send(key)
	elif control == "look_right" and is_down:
		var drag := InputEventMouseMotion.new()
		drag.button_mask = MOUSE_BUTTON_MASK_LEFT
		drag.screen_relative = Vector2(400.0, 0.0)
		_send(drag)


func _send(event: InputEvent) -> void:
	Input.parse_input_event(event)
	Input.flush_buffered_events()
