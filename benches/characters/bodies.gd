extends "res://characters/character_benchmark.gd"
## What the built-in back end spends on keeping up with bodies that the character never meets.

const STILL := 10_000
const MOVING := 100
const STEPS_A_FRAME := 50

var _character: KinematicCharacterController3D


func _measure() -> void:
	print("One controller among bodies, median of %d frames" % TICKS)
	_character = KinematicCharacterController3D.new()
	root.add_child(_character)
	await _time("No bodies", new_level(), false)
	await _time("%d static" % STILL, _new_boxes(STILL, StaticBody3D, false), false)
	await _time("%d in geodesic_static" % STILL, _new_boxes(STILL, StaticBody3D, true), false)
	await _time(
		"%d animatable, at rest" % MOVING, _new_boxes(MOVING, AnimatableBody3D, false), false
	)
	await _time(
		"%d moved for each step" % MOVING, _new_boxes(MOVING, AnimatableBody3D, false), true
	)
	_character.free()


func _new_boxes(count: int, kind: Object, is_in_group: bool) -> Level:
	var level := Level.new(random)
	if is_in_group:
		level.add_to_group(&"geodesic_static")
	var shape := level.box(Vector3.ONE)
	for i in count:
		var body: StaticBody3D = kind.new()
		if body is AnimatableBody3D:
			body.sync_to_physics = false
		var place := Vector3.RIGHT.rotated(Vector3.UP, i) * (10.0 + 2.0 * sqrt(i))
		level.add_solid(shape, Transform3D(Basis.IDENTITY, place), body)
	root.add_child(level)
	return level


## A frame's first step reads the whole scene, and the later ones only what is made to move.
func _time(label: String, level: Level, moves: bool) -> void:
	var movers: Array = level.get_children() if moves else []
	var first_usec: Array[float] = []
	var later_usec: Array[float] = []
	for _frame in TICKS:
		await physics_frame
		first_usec.append(_step_usec(movers))
		var total := 0.0
		for _step in STEPS_A_FRAME:
			total += _step_usec(movers)
		later_usec.append(total / STEPS_A_FRAME)
	if level.get_child_count() > 0:
		var body: Node3D = level.get_child(-1)
		var hit := _character.cast_ray(body.position + Vector3.UP * 2.0, body.position)
		require(hit.get("collider") == body, "the controller to see the bodies")
	var medians := [median(first_usec), median(later_usec)]
	print_figure(label, "%.0f µs for a frame's first step, %.1f µs for each later one" % medians)
	level.free()


func _step_usec(movers: Array) -> float:
	for body: Node3D in movers:
		body.position.y = random.randf()
	var start := Time.get_ticks_usec()
	_character.step(DELTA)
	return 1000.0 * ms_since(start)
