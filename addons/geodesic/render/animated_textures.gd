extends RefCounted
## Shows each AnimatedTexture at the game's time. Godot plays them by the wall clock, as it draws.

var _own_frames: Dictionary[AnimatedTexture, int] = {}


func seek(textures: Array[Texture2D], seconds: float) -> void:
	for texture in textures:
		var animated := texture as AnimatedTexture
		if animated != null and not animated.pause:
			_own_frames[animated] = animated.current_frame
			animated.current_frame = _frame_at(animated, seconds)


## Puts each texture back on the frame that it had before `seek`.
func restore() -> void:
	for texture in _own_frames:
		texture.current_frame = _own_frames[texture]
	_own_frames.clear()


static func _frame_at(texture: AnimatedTexture, seconds: float) -> int:
	var total := 0.0
	for frame in texture.frames:
		total += texture.get_frame_duration(frame)
	var left := seconds * absf(texture.speed_scale)
	if not texture.one_shot and total > 0.0:
		left = fmod(left, total)
	var frame := 0
	for _step in texture.frames - 1:
		left -= texture.get_frame_duration(frame)
		if (
			left < 0.0
			or texture.speed_scale == 0.0
			or texture.one_shot and texture.speed_scale < 0.0
		):
			break
		frame = posmod(frame + int(signf(texture.speed_scale)), texture.frames)
	return frame
