extends "res://support/single_pixel_case.gd"
## A MultiMesh is one node of many instances.


func test_each_instance_is_placed_by_its_node_and_its_own_transform():
	var turned = Transform3D(
		Basis(Vector3.BACK, PI / 2).scaled_local(Vector3(4, 1, 1)), Vector3.BACK
	)
	_add_boxes([_at(3, 0, 0), turned], {name = "Crowd", position = Vector3(0, 0, 2)})
	check_near(depth(3, 0.1), 2.5, 0.0001, "the first box")
	check_near(depth(0.1, 1.9), 3.5, 0.0001, "the far end of the second")
	check_empty(1.9, 0.1, "the place where it would lie unturned")
	var snapshot = capture()
	check_equal(Array(snapshot.get_instance_paths()), ["Crowd", "Crowd"], "the instances")
	check_equal(Array(snapshot.get_geometry_paths()), ["Crowd"], "the geometry")
	check_equal(snapshot.get_mesh_count(), 1, "the mesh count")
	var whole = AABB(Vector3(-0.5, -2, 1.5), Vector3(4, 4, 2))
	check_bounds(snapshot.get_geometry_bounds()[0], whole, 0.001, "the bounds")


func test_flat_transforms_colours_and_custom_data_are_told_apart():
	var multimesh = configure(MultiMesh.new(), {use_colors = true, use_custom_data = true})
	configure(multimesh, {mesh = BoxMesh.new(), instance_count = 2})
	multimesh.buffer = (
		[1, 0, 0, -2, 0, 1, 0, 1, 1, 0, 0, 1, 9, 9, 9, 9]
		+ [1, 0, 0, 2, 0, 1, 0, -1, 0, 0.5, 0, 1, 9, 9, 9, 9]
	)
	var material = configure(unshaded(Color.WHITE), {vertex_color_use_as_albedo = true})
	add(MultiMeshInstance3D.new(), {multimesh = multimesh, material_override = material})
	check_near(seen(-2, 1.1), RED, CLOSE, "the first colour")
	check_near(seen(2, -1.1), GREEN * 0.5, CLOSE, "the second colour")
	material.vertex_color_use_as_albedo = false
	check_near(seen(-2, 1.1), Vector3.ONE, CLOSE, "a colour that the material does not use")


func test_edits_show_in_the_next_capture():
	var node = _add_boxes([_at(0, 0, 0), _at(0, 0, 2)])
	check_near(depth(), 2.5, 0.0001, "both boxes")
	node.multimesh.visible_instance_count = 1
	check_near(depth(), 0.5, 0.0001, "the first box alone")
	node.multimesh.buffer = _buffer([_at(0, 0, -1), _at(0, 0, 2)])
	check_near(depth(), -0.5, 0.0001, "the moved box")
	node.position.z = 3.0
	check_near(depth(), 2.5, 0.0001, "the moved node")
	node.multimesh.visible_instance_count = 0
	check_empty(0.1, 0.2, "a MultiMesh that shows none")


func test_an_instance_of_zero_scale_is_hidden_silently():
	_add_boxes([_at(0, 0, 0), _at(0, 0, 2).scaled_local(Vector3.ZERO)])
	check_near(seen(0.1, 0.2, FilmCamera3D.VIEW_POSITION).z, 0.5, 0.001, "the other box")


func test_instances_with_bad_transforms_are_left_out_with_one_warning():
	_add_boxes([_at(NAN, 0, 0), _at(0, 0, 0), _at(0, INF, 0)], {name = "Crowd"})
	for _round in 2:
		check_near(seen(0.1, 0.2, FilmCamera3D.VIEW_POSITION).z, 0.5, 0.001, "the good box")
	check_logged_once(["NaN", "Crowd"])


func test_a_colour_that_is_nan_leaves_the_picture_finite():
	var multimesh = configure(MultiMesh.new(), {use_colors = true, mesh = BoxMesh.new()})
	configure(multimesh, {instance_count = 1, buffer = [1, 0, 0, 0, 0, 1, 0, 0, NAN, INF, 1, NAN]})
	var material = configure(unshaded(Color.WHITE), {vertex_color_use_as_albedo = true})
	add(MultiMeshInstance3D.new(), {multimesh = multimesh, material_override = material})
	check(seen().is_finite(), "a finite pixel")


func test_instances_that_headless_godot_forgets_are_named():
	var multimesh = configure(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D})
	configure(multimesh, {mesh = BoxMesh.new(), instance_count = 3})
	multimesh.set_instance_transform(0, Transform3D.IDENTITY)
	add(MultiMeshInstance3D.new(), {multimesh = multimesh, name = "Forgotten"})
	seen()
	check_logged_once(["Forgotten", "headless", "buffer"])


func test_too_many_instances_are_refused_before_they_are_read():
	var multimesh = configure(MultiMesh.new(), {mesh = BoxMesh.new(), instance_count = 1 << 30})
	add(MultiMeshInstance3D.new(), {multimesh = multimesh, name = "Horde"})
	add_box()
	check_near(depth(), 0.5, 0.0001, "the rest of the scene")
	check_logged_once(["Horde", "at most 2097152 instances"])


func test_a_multimesh_with_nothing_to_draw_is_passed_over():
	add(MultiMeshInstance3D.new())
	add(MultiMeshInstance3D.new(), {multimesh = configure(MultiMesh.new(), {instance_count = 2})})
	add(MultiMeshInstance3D.new(), {multimesh = configure(MultiMesh.new(), {mesh = BoxMesh.new()})})
	check_equal(seen(), Vector3.ZERO, "the picture")


func _at(x, y, z):
	return Transform3D(Basis.IDENTITY, Vector3(x, y, z))


func _buffer(transforms):
	var buffer = PackedFloat32Array()
	for pose in transforms:
		for row in 3:
			var basis = pose.basis
			buffer.append_array([basis.x[row], basis.y[row], basis.z[row], pose.origin[row]])
	return buffer


func _add_boxes(transforms, properties = {}):
	var multimesh = configure(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D})
	configure(multimesh, {mesh = BoxMesh.new(), instance_count = transforms.size()})
	multimesh.buffer = _buffer(transforms)
	return add(MultiMeshInstance3D.new(), properties.merged({multimesh = multimesh}))
