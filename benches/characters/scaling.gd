extends "res://characters/character_benchmark.gd"
## How a tick's time grows with the numbers of controllers and of rigid bodies among them.

const COUNTS: Array[int] = [200, 2000]
## Metres between two controllers, and between two bodies.
const SPACING := 4.0
const MOST_GROWTH := 12.0


func _measure() -> void:
	print("Controllers among as many rigid bodies, median of %d ticks" % TICKS)
	var times: Array[float] = []
	for count in COUNTS:
		var result := await _walk_among_bodies(count)
		report("A step among %d" % count, result)
		times.append(result.usec * count)
	print_figure("A tick of %d" % COUNTS[1], "%.1f ms" % (times[1] / 1000.0))
	var growth := times[1] / times[0]
	var goal := "at most %.0f times" % MOST_GROWTH
	print_target("Ten times the load", "%.1f times" % growth, goal, growth <= MOST_GROWTH)


func _walk_among_bodies(count: int) -> Walk:
	var level := new_level()
	level.add_solid(level.box(Vector3(1000, 1, 1000)), Transform3D(Basis(), Vector3.DOWN * 0.5))
	var crate := level.box(Vector3.ONE * 0.8)
	var side := ceili(sqrt(count))
	var nodes: Array[KinematicCharacterController3D] = []
	for i in count:
		@warning_ignore("integer_division")
		var place := Vector3(i % side, 0, i / side) * SPACING
		level.add_solid(crate, Transform3D(Basis(), place + Vector3(2, 0.4, 2)), RigidBody3D.new())
		var node := KinematicCharacterController3D.new()
		node.position = place
		level.add_child(node)
		nodes.append(node)
	var steer := func(velocities: PackedVector3Array) -> void:
		for i in count:
			nodes[i].move_velocity = velocities[i]
	var move := func() -> void:
		for node in nodes:
			node.step(DELTA)
	var locate := func() -> PackedVector3Array:
		return PackedVector3Array(nodes.map(func(node: Node3D) -> Vector3: return node.position))
	var result := await walk(steer, move, locate)
	for node in nodes:
		result.share_on_floor += float(node.is_on_floor()) / count
	level.free()
	return result
