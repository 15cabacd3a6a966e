extends "res://support/scene_case.gd"
## An export that strips visuals leaves placeholders for meshes and materials.


func test_a_stripped_mesh_stops_rays_at_its_box_from_every_side():
	var box = configure(BoxMesh.new(), {size = Vector3(1, 2, 3)})
	var wall = add_mesh(box.create_placeholder(), {name = "Wall"})
	var snapshot = capture()
	check_logged_once(["Wall", "PlaceholderMesh", "bounding box"])
	for axis in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		for side in [axis, -axis]:
			var ray = snapshot.trace_ray(
				10.0 * side + Vector3(0.1, 0.2, 0.3) * (Vector3.ONE - axis), -side
			)
			check_equal(ray.node, wall, "what is hit from %s" % side)
			check_near(
				ray.length, 10.0 - box.size.dot(axis) / 2.0, 1e-4, "the length from %s" % side
			)
	wall.mesh.aabb = AABB(-Vector3.ONE * 4.0, Vector3.ONE * 8.0)
	check_near(capture().get_geometry_bounds()[0].size.x, 8.0, 1e-4, "the new width")


func test_a_beam_alone_names_each_kind_of_node_once():
	var stripped = QuadMesh.new().create_placeholder()
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, stripped)
	add(GridMap.new(), {name = "Cells", mesh_library = library}).set_cell_item(Vector3i(9, 9, 9), 0)
	var many = configure(MultiMesh.new(), {mesh = stripped, instance_count = 1})
	many.buffer = [1, 0, 0, 20, 0, 1, 0, 0]
	add(MultiMeshInstance3D.new(), {name = "Many", multimesh = many})
	add_box(
		{name = "Painted", material_override = PlaceholderMaterial.new(), position = Vector3.UP * 5}
	)
	var wall = add_mesh(stripped, {name = "Wall", position = Vector3(0.1, 0.2, -5)})
	var beam = add(RayBeam3D.new())
	await frames(3)
	check_equal(beam.get_hit_node(), wall, "what the beam hits")
	for node in ["Cells", "Many", "Painted", "Wall"]:
		check_logged_once([node, "Placeholder"])


func test_a_whole_stripped_level_does_not_fill_the_log():
	var stripped = BoxMesh.new().create_placeholder()
	var level = add(Node3D.new(), {}, add_world())
	for _index in 40:
		add_mesh(stripped, {}, level)
	SceneSnapshot.capture(level)
	check_logged_once(["No more such nodes"])
	check_equal(messages.claim(["PlaceholderMesh"]), 15, "the other warnings")
