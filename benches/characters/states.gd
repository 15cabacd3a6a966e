extends "res://characters/character_benchmark.gd"
## Saving and loading the state of a controller and of a crowd.

const MEMBERS := 10_000
const RUNS := 21


func _measure() -> void:
	print("save_state, load_state and the state's size, median of %d" % RUNS)
	var level := new_level()
	level.build_hills()
	var starts := level.pick_starts(MEMBERS, 0.0)
	var node := KinematicCharacterController3D.new()
	node.position = starts[0]
	root.add_child(node)
	_time("A controller", node, 1000)
	_time("A crowd of %d" % MEMBERS, new_crowd(starts), 2)


## Frees the subject afterwards. Loads alternate between two states, so that each has work to do.
func _time(label: String, subject: Node3D, calls: int) -> void:
	var states: Array[PackedByteArray] = [subject.save_state()]
	for _tick in WARM_UP:
		subject.step(DELTA)
	states.append(subject.save_state())
	var save_usec: Array[float] = []
	var load_usec: Array[float] = []
	for _run in RUNS:
		var start := Time.get_ticks_usec()
		for _call in calls:
			subject.save_state()
		save_usec.append(1000.0 * ms_since(start) / calls)
		start = Time.get_ticks_usec()
		for i in calls:
			subject.load_state(states[i & 1])
		load_usec.append(1000.0 * ms_since(start) / calls)
	require(states[0] != states[1], "two states")
	require(subject.load_state(states[0]) and subject.save_state() == states[0], "the state back")
	var figures := [median(save_usec), median(load_usec), states[1].size()]
	print_figure(label, "%.2f µs, %.2f µs, %d bytes" % figures)
	subject.free()
