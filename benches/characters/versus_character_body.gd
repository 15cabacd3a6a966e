extends "res://characters/character_benchmark.gd"
## Controllers and a crowd against CharacterBody3D, from the same starts on the same paths.

const PHYSICS_BACK_END := "geodesic/physics/enabled"
## As many times as fast as CharacterBody3D on Jolt, on the hills.
const DEFAULT_NODES_GOAL := 5.0
const NODES_GOAL := 10.0
const CROWD_GOAL := 40.0

var _is_jolt := OS.has_feature("jolt")
## CharacterBody3D is ten times slower on Godot Physics' heightmaps, so that run has fewer.
var _count := 1000 if _is_jolt else 200


func _measure() -> void:
	var engine := "Jolt" if _is_jolt else "Godot Physics"
	var space := root.world_3d.direct_space_state.get_class()
	require(space.begins_with("Jolt") == _is_jolt, "%s, not %s" % [engine, space])
	print("One step of one of %d characters, with %s, median of %d" % [_count, engine, TICKS])
	var level := new_level()
	level.build_hills()
	await _compare("Hills", level, true)
	level.free()
	level = new_level()
	level.build_stairs_and_meshes()
	await _compare("Stairs and meshes", level, false)
	level.free()


func _compare(place: String, level: Level, has_targets: bool) -> void:
	var starts := level.pick_starts(_count, 0.5)
	var hills_collider := level.add_hills_collider()
	var body_walk := await _walk_bodies(starts)
	if hills_collider != null:
		hills_collider.free()
	report(place + ": CharacterBody3D", body_walk)
	report(place + ": nodes, physics back end", await _walk_nodes(starts, true, 0))
	if not _is_jolt:
		return
	var nodes := await _walk_nodes(starts, false, 0)
	report(place + ": nodes with no layer", nodes)
	var default_nodes := await _walk_nodes(starts, false, 1)
	report(place + ": nodes with default settings", default_nodes)
	var crowd := await walk_crowd(new_crowd(starts))
	report(place + ": crowd", crowd)
	var title := place + ": CharacterBody3D / "
	_ratio(title + "no layer", body_walk.usec / nodes.usec, NODES_GOAL, has_targets)
	_ratio(title + "default", body_walk.usec / default_nodes.usec, DEFAULT_NODES_GOAL, has_targets)
	_ratio(title + "crowd", body_walk.usec / crowd.usec, CROWD_GOAL, has_targets)


func _ratio(label: String, ratio: float, goal: float, is_target: bool) -> void:
	if is_target:
		print_target(label, "%.1f" % ratio, "at least %.0f" % goal, ratio >= goal)
	else:
		print_figure(label, "%.1f" % ratio)


func _walk_nodes(starts: PackedVector3Array, uses_physics: bool, layer: int) -> Walk:
	ProjectSettings.set_setting(PHYSICS_BACK_END, uses_physics)
	var nodes: Array[KinematicCharacterController3D] = []
	for start in starts:
		var node := KinematicCharacterController3D.new()
		node.collision_layer = layer
		node.position = start
		root.add_child(node)
		nodes.append(node)
	var steer := func(velocities: PackedVector3Array) -> void:
		for i in _count:
			nodes[i].move_velocity = velocities[i]
	var move := func() -> void:
		for node in nodes:
			node.step(DELTA)
	return await _walk_and_free(nodes, steer, move)


## They pass through each other, and keep their cheaper default floor snap.
func _walk_bodies(starts: PackedVector3Array) -> Walk:
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.4
	capsule.height = 1.8
	var bodies: Array[CharacterBody3D] = []
	for start in starts:
		var collider := CollisionShape3D.new()
		collider.shape = capsule
		collider.position.y = capsule.height / 2.0
		var body := CharacterBody3D.new()
		body.collision_layer = 2
		body.position = start
		body.add_child(collider)
		root.add_child(body)
		bodies.append(body)
	var steer := func(velocities: PackedVector3Array) -> void:
		for i in _count:
			var fall := 0.0 if bodies[i].is_on_floor() else bodies[i].velocity.y - 9.8 * DELTA
			bodies[i].velocity = velocities[i] + Vector3.UP * fall
	var move := func() -> void:
		for body in bodies:
			body.move_and_slide()
	return await _walk_and_free(bodies, steer, move)


func _walk_and_free(walkers: Array, steer: Callable, move: Callable) -> Walk:
	var locate := func() -> PackedVector3Array:
		return PackedVector3Array(walkers.map(func(node: Node3D) -> Vector3: return node.position))
	var result := await walk(steer, move, locate)
	for walker: Node3D in walkers:
		result.share_on_floor += float(walker.is_on_floor()) / _count
		walker.free()
	return result
