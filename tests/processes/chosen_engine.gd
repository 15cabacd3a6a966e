extends "res://support/test_case.gd"
## Godot falls back on its default engine silently if it does not know the one named.


func test_the_engine_is_the_one_that_the_project_names():
	var named = ProjectSettings.get_setting("physics/3d/physics_engine").get_slice(" ", 0)
	var server = PhysicsServer3D.get_class() + " " + get_world_3d().direct_space_state.get_class()
	check(named in server, "%s, not %s" % [named, server])
