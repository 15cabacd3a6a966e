extends "res://support/scene_case.gd"
## What a snapshot holds, in which order, and what its hash depends on.


func test_an_empty_scene_has_empty_tables():
	var snapshot = capture()
	check_equal(_listing(snapshot), [[], [], []], "the paths")
	check_equal(snapshot.get_mesh_count(), 0, "the mesh count")
	check_equal(snapshot.get_field_params().size(), 0, "the parameter count")
	check_equal(snapshot.accel_at(Vector3.ONE), Vector3.ZERO, "the bend")


func test_entities_follow_the_ordinal_order_of_whole_paths():
	var expected = ["A", "A b", "A/x", "B", "N10", "N2", "a"]
	for maker in [add_box, add_field]:
		var branch = add(Node3D.new())
		for label in ["a", "N2", "B", "A b", "N10", "A"]:
			maker.call({name = label}, branch)
		maker.call({name = "x"}, branch.get_node("A"))
		var wanted = [expected, expected, []] if maker == add_box else [[], [], expected]
		check_equal(_listing(SceneSnapshot.capture(branch)), wanted, "the paths")


func test_the_root_of_a_capture_is_included_and_its_siblings_are_not():
	var box = add_box({name = "Box"})
	add_box({name = "Child"}, box)
	add_box({name = "Sibling"})
	check_equal(Array(SceneSnapshot.capture(box).get_instance_paths()), [".", "Child"], "the paths")


func test_the_hash_is_256_bits_of_hexadecimal():
	var digest = capture().get_hash()
	check(digest.length() == 64 and digest.is_valid_hex_number(), "64 hex digits, not " + digest)


func test_the_hash_ignores_the_order_of_insertion():
	var digests = []
	for order in [[0, 1, 2, 3], [3, 1, 0, 2]]:
		var branch = add(Node3D.new())
		for index in order:
			var mesh = configure(BoxMesh.new(), {size = Vector3.ONE * (index + 1)})
			var material = material_of(Color(index / 4.0, 0, 0))
			add_mesh(mesh, {name = "Box%d" % index, material_override = material}, branch)
			add_field({name = "Field%d" % index, amp = 0.1 * index}, branch)
		digests.append(SceneSnapshot.capture(branch).get_hash())
	check_equal(digests[1], digests[0], "the hash")


func test_the_hash_ignores_automatic_names_and_instance_ids():
	var digests = []
	for _copy in 2:
		var branch = add(Node3D.new())
		check(add_box({}, branch).name.begins_with("@"), "an automatic name")
		add_field({}, branch)
		digests.append(SceneSnapshot.capture(branch).get_hash())
	check_equal(digests[1], digests[0], "the hash")


func test_the_hash_ignores_the_frame_and_the_grid_centre():
	add_field()
	var digest = capture().get_hash()
	await frames(2)
	check_equal(SceneSnapshot.capture(self, Vector3(9, 8, 7)).get_hash(), digest, "the hash")


func test_the_hash_follows_every_property_and_returns_with_it():
	var box = add_box({name = "Box"})
	var field = add_field({name = "Field"})
	var hole = add_black_hole({name = "Hole"})
	var original = capture().get_hash()
	for edit in [
		[box, "position", Vector3(0, 0.001, 0)],
		[box, "layers", 2],
		[box, "mesh", PrismMesh.new()],
		[box, "material_override", material_of(Color.RED)],
		[box, "visible", false],
		[field, "position", Vector3.ONE],
		[field, "metric_model", FieldSource3D.METRIC_ATTRACT],
		[field, "shape_type", FieldSource3D.SHAPE_BOX],
		[field, "curve_type", FieldSource3D.CURVE_POWER],
		[field, "mode_flags", FieldSource3D.FLAG_HOLLOW],
		[field, "r_inner", 1.0],
		[field, "r_outer", 6.0],
		[field, "amp", 0.2],
		[field, "curve_a", 2.0],
		[hole, "mass", 0.5],
	]:
		var old = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		check(capture().get_hash() != original, "%s to change the hash" % edit[1])
		edit[0].set(edit[1], old)
		check_equal(capture().get_hash(), original, "the hash after restoring %s" % edit[1])


func test_equal_meshes_and_materials_are_stored_once():
	for _copy in 3:
		add_box({material_override = material_of(Color.RED)})
	add_box({material_override = material_of(Color.BLUE)})
	add_mesh(PrismMesh.new(), {material_override = material_of(Color.BLUE)})
	add_mesh(CylinderMesh.new(), {material_override = material_of(Color.RED)})
	var snapshot = capture()
	check_equal(snapshot.get_instance_paths().size(), 6, "the instance count")
	check_equal(snapshot.get_mesh_count(), 3, "the mesh count")
	check_equal(snapshot.get_material_count(), 2, "the material count")


func test_geometry_carries_world_bounds_and_instance_ids():
	var parent = add(Node3D.new(), {position = Vector3(1, 2, 3), basis = random_rotation()})
	var pose = Transform3D(random_rotation() * Basis.from_scale(Vector3(-1, 2, 3)), Vector3.ONE)
	var boxes = [add_box({name = "A"}, parent), add_box({name = "B", transform = pose}, parent)]
	var snapshot = capture()
	for index in boxes.size():
		var box = boxes[index]
		var expected = box.global_transform * box.get_aabb()
		var bounds = snapshot.get_geometry_bounds()[index]
		check_near(bounds.position, expected.position, 0.001, "the low corner")
		check_near(bounds.end, expected.end, 0.001, "the high corner")
		check_equal(snapshot.get_geometry_instance_ids()[index], box.get_instance_id(), "the id")


func test_an_enabled_collision_shape_is_geometry_but_is_not_drawn():
	var body = add(StaticBody3D.new(), {name = "Body", position = Vector3(0, 0, -5)})
	var shape = configure(BoxShape3D.new(), {size = Vector3(2, 4, 6)})
	add(CollisionShape3D.new(), {name = "On", shape = shape}, body)
	add(CollisionShape3D.new(), {name = "Off", shape = shape, disabled = true}, body)
	var snapshot = capture()
	check_equal(_listing(snapshot), [[], ["Body/On"], []], "the paths")
	check_near(snapshot.get_geometry_bounds()[0].position, Vector3(-1, -2, -8), 0.001, "the corner")
	check_near(snapshot.get_geometry_bounds()[0].size, shape.size, 0.001, "the size")
	var ray = snapshot.trace_ray(Vector3.ZERO, Vector3.FORWARD)
	check_equal(ray.status, SceneSnapshot.STATUS_ESCAPED, "the status")


func test_field_parameters_are_packed_eight_to_a_field_in_path_order():
	add_field({name = "B"})
	var field = add_field({name = "A", r_inner = 1.0, r_outer = 2.0, amp = 3.0})
	configure(field, {curve_a = 4.0, curve_b = 5.0, curve_c = 6.0})
	var expected = PackedFloat32Array([1, 2, 3, 4, 5, 6, 0, 0, 0, 5, 0.1, 1, 0, 0, 0, 0])
	check_equal(capture().get_field_params(), expected, "the parameters")


func test_hidden_nodes_and_their_children_are_left_out():
	add_box({visible = false})
	add_field({visible = false})
	var hidden = add(Node3D.new(), {name = "Hidden", visible = false})
	add_box({}, hidden)
	add_field({}, hidden)
	check_equal(_listing(capture()), [[], [], []], "the paths")


func test_visibility_is_not_inherited_through_a_plain_node():
	var hidden = add(Node3D.new(), {name = "Hidden", visible = false})
	var box = add_box({name = "Box"}, add(Node.new(), {name = "Plain"}, hidden))
	var expected = ["Hidden/Plain/Box"] if box.is_visible_in_tree() else []
	check_equal(Array(capture().get_instance_paths()), expected, "the paths")


func test_other_worlds_are_left_out_but_viewports_of_this_one_are_not():
	var other = add_world()
	add_box({name = "Box"}, other)
	add_field({name = "Field"}, other)
	add_field({name = "Field"}, add(SubViewport.new(), {name = "Shared"}))
	check_equal(_listing(capture()), [[], [], ["Shared/Field"]], "this world")
	check_equal(_listing(SceneSnapshot.capture(other)), [["Box"], ["Box"], ["Field"]], "the other")


func test_a_snapshot_does_not_change_with_the_scene():
	var box = add_box({position = Vector3(0, 0, -3)})
	var snapshot = capture()
	var digest = snapshot.get_hash()
	box.mesh.size = Vector3(3, 3, 3)
	box.position.x = 10.0
	check(capture().get_hash() != digest, "a new capture to differ")
	check_equal(snapshot.get_hash(), digest, "the old hash")
	var ray = snapshot.trace_ray(Vector3.ZERO, Vector3.FORWARD)
	check_near(ray.position, Vector3(0, 0, -2.5), 0.0001, "the old hit")


func _listing(snapshot):
	return [
		Array(snapshot.get_instance_paths()),
		Array(snapshot.get_geometry_paths()),
		Array(snapshot.get_field_paths()),
	]
