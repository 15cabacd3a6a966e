extends "res://characters/character_benchmark.gd"
## Large crowds on the hills, and what their options cost.

const SMALL := 10_000
const LARGE := 100_000
## Ten times the members, with room for the smaller crowd's fitting in the processor's caches.
const LIMIT := 12.0


func _measure() -> void:
	print("One step of one member of a crowd, on all threads, median of %d" % TICKS)
	var level := new_level()
	level.build_hills()
	var many := level.pick_starts(LARGE, 0.0)
	var few := many.slice(0, SMALL)
	var small := await walk_crowd(new_crowd(few))
	report("%d members" % SMALL, small)
	var large := await walk_crowd(new_crowd(many))
	report("%d members" % LARGE, large)
	var small_ms := small.usec * SMALL / 1000.0
	var large_ms := large.usec * LARGE / 1000.0
	var times := "The whole step: %.2f ms to %.2f ms" % [small_ms, large_ms]
	var ratio := large_ms / small_ms
	print_target(times, "%.1f" % ratio, "at most %.0f" % LIMIT, ratio <= LIMIT)

	await _try("on one thread", few, &"thread_count", 1)
	await _try("with a multimesh", few, &"multimesh", MultiMesh.new())
	await _try("with avoid_each_other", few, &"avoid_each_other", true)
	await _try("with avoid_each_other", many, &"avoid_each_other", true)
	level.free()


func _try(label: String, starts: PackedVector3Array, option: StringName, value: Variant) -> void:
	var crowd := new_crowd(starts)
	crowd.set(option, value)
	report("%d members %s" % [starts.size(), label], await walk_crowd(crowd))
