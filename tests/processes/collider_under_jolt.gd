extends "res://headless/terrain_collider_test.gd"
## The collider's tests, for a project whose physics engine is Jolt.


func _init():
	# Jolt rounds each height to a few bits within its block of samples.
	tolerance = 0.02


func test_the_engine_is_jolt():
	var space = get_world_3d().direct_space_state.get_class()
	check(space.begins_with("Jolt"), "Jolt, not " + space)
