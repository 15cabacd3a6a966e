extends "res://support/process_case.gd"
## The characters' tests under other physics engines.

const MOVEMENT = ["walking", "climbing", "settings", "signal", "cast", "terrain", "blocked_ground"]


func test_the_physics_back_end_passes_under_jolt():
	var subjects = MOVEMENT + ["platform", "layer", "provider", "property", "wormhole"]
	_check_passes(subjects + ["body", "sliding", "up", "portal"], "Jolt Physics", true)


func test_bodies_are_pushed_and_go_through_portals_under_jolt():
	_check_passes(["body", "pushing", "portal"], "Jolt Physics")


func test_the_built_in_back_end_needs_no_physics_engine():
	_check_passes(MOVEMENT + ["shape", "world", "rollback", "wormhole", "up"], "Dummy")


func _check_passes(subjects, engine, uses_engine = false):
	var scripts = subjects.map(
		func(subject): return "res://headless/character_%s_test.gd" % subject
	)
	run_tests_under(engine, scripts + ["res://processes/chosen_engine.gd"], uses_engine)
