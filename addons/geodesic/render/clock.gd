extends RefCounted
## The game's time: none passes before frame 0, and each frame has the same number of physics ticks.

## Frame 0 is the time 0, but scripts must have had a `_process`. They may divide by its delta.
const FIRST_TIME_SCALE := 1e-6

var _tree: SceneTree
var _fps: int
## The rate was asked for, and is kept even if frames fall between its ticks.
var _is_exact: bool
var _game_time_scale := 1.0
## The physics rate to restore after the first frame, which has another.
var _saved_rate := 0


## `physics_fps` is 0 for the game's own rate.
func _init(tree: SceneTree, fps: int, physics_fps: int) -> void:
	_tree = tree
	_fps = fps
	_is_exact = physics_fps > 0
	if _is_exact:
		Engine.physics_ticks_per_second = physics_fps
	if physics_fps % fps != 0:
		print("Bodies will move unevenly: --physics-fps is not a multiple of --fps.")
	align_ticks()


## Raises the physics rate to a multiple of the frame rate. The game may set it at any time.
func align_ticks() -> void:
	# Even at a fixed rate, Godot would otherwise adjust each delta to fit the physics ticks.
	Engine.physics_jitter_fix = 0.0
	# The film sees nodes where the last tick left them, and a camera that follows one must agree.
	_tree.physics_interpolation = false
	if not _is_exact:
		Engine.physics_ticks_per_second += posmod(-Engine.physics_ticks_per_second, _fps)


## Call this once the scene is ready.
func freeze() -> void:
	align_ticks()
	_game_time_scale = Engine.time_scale
	Engine.time_scale *= FIRST_TIME_SCALE
	PhysicsServer3D.set_active(false)
	PhysicsServer2D.set_active(false)
	# Ticks that fell just on the frames would be moved to either side by rounding. This leaves
	# half a tick over from the first frame.
	if Engine.physics_ticks_per_second % _fps == 0:
		_saved_rate = Engine.physics_ticks_per_second
		Engine.physics_ticks_per_second += _fps >> 1
		_tree.physics_frame.connect(_restore_rate, CONNECT_ONE_SHOT)


## Call this in the first frame, after its physics.
func unfreeze() -> void:
	if Engine.time_scale == _game_time_scale * FIRST_TIME_SCALE:
		Engine.time_scale = _game_time_scale
	PhysicsServer3D.set_active(true)
	PhysicsServer2D.set_active(true)


func _restore_rate() -> void:
	Engine.physics_ticks_per_second = _saved_rate
