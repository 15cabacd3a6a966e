extends "res://support/process_case.gd"
## The collider works under Jolt too.


func test_the_colliders_tests_pass_under_jolt():
	var scripts = [
		"res://processes/collider_under_jolt.gd", "res://headless/terrain_bodies_test.gd"
	]
	check_clean_exit(run_tests_under("Jolt Physics", scripts))
