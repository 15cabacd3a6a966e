extends "res://harness/benchmark.gd"
## The base script of the benchmarks that characters.gd runs: a level, and walkers timed on it.

const Level := preload("res://characters/level.gd")

const DELTA := 1.0 / 60.0
## Ticks in which walkers land and caches fill, and then ticks that are timed.
const WARM_UP := 30
const TICKS := 120
const SPEED := 4.0
## Radians a tick by which every walker's direction turns.
const CURVE := 0.005


## The median cost of one character's step, and signs that the characters really walked.
class Walk:
	var usec: float
	var metres: float
	var share_on_floor: float

	func _to_string() -> String:
		var cost := ("%.3f µs" % usec).rpad(14)
		return "%s%.1f m walked, %.0f%% on the floor" % [cost, metres, 100.0 * share_on_floor]


func new_level() -> Level:
	var level := Level.new(random)
	root.add_child(level)
	return level


func new_crowd(starts: PackedVector3Array) -> CharacterCrowd3D:
	var crowd := CharacterCrowd3D.new()
	crowd.default_ground = false
	crowd.positions = starts
	root.add_child(crowd)
	return crowd


## Frees the crowd afterwards.
func walk_crowd(crowd: CharacterCrowd3D) -> Walk:
	var steer := func(velocities: PackedVector3Array) -> void: crowd.move_velocities = velocities
	var locate := func() -> PackedVector3Array: return crowd.positions.duplicate()
	var result := await walk(steer, crowd.step.bind(DELTA), locate)
	result.share_on_floor = float(crowd.get_floor_flags().count(1)) / crowd.positions.size()
	crowd.free()
	return result


## One tick a physics frame, timing only `move`. Every walk has the same paths.
func walk(steer: Callable, move: Callable, locate: Callable) -> Walk:
	var starts: PackedVector3Array = locate.call()
	var velocities: PackedVector3Array
	for i in starts.size():
		velocities.append(Vector3.RIGHT.rotated(Vector3.UP, i) * SPEED)
	var times: Array[float] = []
	for tick in range(-WARM_UP, TICKS):
		await physics_frame
		steer.call(Transform3D(Basis(Vector3.UP, CURVE * tick)) * velocities)
		var start := Time.get_ticks_usec()
		move.call()
		times.append(ms_since(start))
	var result := Walk.new()
	result.usec = 1000.0 * median(times.slice(WARM_UP)) / starts.size()
	var ends: PackedVector3Array = locate.call()
	for i in starts.size():
		result.metres += (ends[i] - starts[i]).slide(Vector3.UP).length() / starts.size()
	return result


func report(label: String, result: Walk) -> void:
	print_figure(label, str(result))
	require(result.metres > 3.0 and result.share_on_floor > 0.9, "%s to walk" % label)
