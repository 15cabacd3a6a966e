extends "res://support/character_case.gd"
## What a real renderer holds of a crowd's MultiMesh.


func test_instances_are_placed_and_keep_their_colours():
	await _check_placed_and_red()


## The server then keeps one buffer to write and another to draw.
func test_they_do_so_with_physics_interpolation_too():
	get_tree().physics_interpolation = true
	await _check_placed_and_red()
	get_tree().physics_interpolation = false


func _check_placed_and_red():
	var layout = {transform_format = MultiMesh.TRANSFORM_3D, use_colors = true, instance_count = 1}
	var multimesh = configure(MultiMesh.new(), layout.merged({mesh = BoxMesh.new()}))
	var crowd = add_crowd([Vector3.ZERO], {default_ground = true})
	add(MultiMeshInstance3D.new(), {multimesh = multimesh}, crowd)
	multimesh.set_instance_color(0, Color.RED)
	crowd.multimesh = multimesh
	crowd.move_velocities = [AHEAD]
	for _step in 3:
		await physics_frames(1)
		crowd.step(1.0)
	await physics_frames(3)
	check_near(
		multimesh.get_instance_transform(0).origin, AHEAD * 3.0, contact_margin, "the origin"
	)
	check_near(multimesh.get_instance_color(0), Color.RED, 0.001, "the colour")
