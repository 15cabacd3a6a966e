extends "res://support/single_pixel_case.gd"
## A tree of CSG shapes is one mesh, which a still shows as it is now.


func test_a_tree_is_drawn_as_soon_as_it_is_added():
	var block = add(CSGBox3D.new(), {name = "Block", size = Vector3(4, 4, 2)})
	_add_cut(block)
	check_near(depth(1.5, 0.2), 1.0, 0.0001, "the block's face")
	check_near(depth(), 0.5, 0.0001, "the floor of the cut")
	check_equal(Array(capture().get_instance_paths()), ["Block"], "the instances")


func test_edits_show_in_the_next_capture():
	var block = add(CSGBox3D.new(), {size = Vector3(4, 4, 2)})
	var cut = _add_cut(block)
	await frames(1)
	check_near(depth(), 0.5, 0.0001, "the first cut")
	cut.position.z = 0.75
	check_near(depth(), 0.25, 0.0001, "the moved cut")
	cut.size.z = 2.0
	check_near(depth(), -0.25, 0.0001, "the deeper cut")
	cut.operation = CSGShape3D.OPERATION_UNION
	check_near(depth(), 1.75, 0.0001, "the union")
	cut.visible = false
	check_near(depth(), 1.0, 0.0001, "the block with its child hidden")
	cut.visible = true
	check_near(depth(), 1.75, 0.0001, "the block with its child shown")
	cut.free()
	check_near(depth(), 1.0, 0.0001, "the block with its child freed")


func test_an_unchanged_tree_is_not_built_again():
	var block = add(CSGBox3D.new())
	await frames(1)
	capture()
	var mesh = block.get_meshes()[1]
	block.position.x = 3.0
	capture()
	check(block.get_meshes()[1] == mesh, "the same mesh")


func test_each_shape_keeps_its_material_unless_the_root_overrides_it():
	var block = add(CSGBox3D.new(), {size = Vector3(4, 4, 2), material = unshaded(Color.RED)})
	_add_cut(block).material = unshaded(Color.GREEN)
	check_near(seen(1.5, 0.2), RED, CLOSE, "the block")
	check_near(seen(), GREEN, CLOSE, "the cut")
	block.material_override = unshaded(Color.BLUE)
	check_near(seen(), BLUE, CLOSE, "the override")


func test_live_frames_follow_an_edit():
	var block = add(CSGBox3D.new())
	configure(film, {position = Vector3(0.1, 0.2, 10), live = true})
	await live_frames(film)
	block.size.z = 4.0
	await live_frames(film, 2)
	var ray = FrameSnapshotBus.get_snapshot().trace_ray(film.position, Vector3.FORWARD)
	check_near(ray.position.z, 2.0, 0.0001, "the face")


func test_an_empty_tree_is_passed_over():
	add(CSGCombiner3D.new())
	add(CSGMesh3D.new())
	check_equal(capture().get_instance_paths().size(), 0, "the instance count")


func _add_cut(block):
	var properties = {operation = CSGShape3D.OPERATION_SUBTRACTION, position = Vector3(0, 0, 1)}
	return add(CSGBox3D.new(), properties, block)
