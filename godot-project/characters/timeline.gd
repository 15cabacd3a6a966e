extends Node
## The tick loop: runs the world forward, or back through its history while `rewind` is held.

## Each has `place(seconds)`. Where it is depends on the time alone, so it needs no history.
@export var platforms: Array[Node3D]
## Each has `simulate(delta)`, `save_state()` and `load_state(bytes)`, and is run in this order.
@export var actors: Array[Node3D]
## The most ticks that can be undone.
@export var history_limit := 600

var tick := 0
var is_rewinding := false

## The actors' states before each of the latest ticks, oldest first.
var _history: Array[Array] = []


func _ready() -> void:
	_go_to(0)


func _physics_process(delta: float) -> void:
	is_rewinding = Input.is_action_pressed(&"rewind")
	if not is_rewinding:
		_advance(delta)
	elif not _history.is_empty():
		_undo()


func get_history_length() -> int:
	return _history.size()


func _advance(delta: float) -> void:
	var states: Array[PackedByteArray] = []
	for actor in actors:
		states.append(actor.save_state())
	_history.push_back(states)
	if _history.size() > history_limit:
		_history.pop_front()
	_go_to(tick + 1)
	for actor in actors:
		actor.simulate(delta)


func _undo() -> void:
	# The platforms go back first, so that a character finds its floor where it was.
	_go_to(tick - 1)
	var states: Array[PackedByteArray] = _history.pop_back()
	for i in actors.size():
		actors[i].load_state(states[i])


func _go_to(new_tick: int) -> void:
	tick = new_tick
	for platform in platforms:
		platform.place(float(tick) / Engine.physics_ticks_per_second)
