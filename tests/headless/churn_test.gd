extends "res://support/single_pixel_case.gd"
## The capture keeps nothing of nodes and resources that have gone.


func test_blobs_and_objects_do_not_pile_up():
	var counts = []
	for lap in 3:
		for index in 20:
			var group = _add_one_of_each(lap * 20 + index)
			seen()
			await frames(1)
			group.free()
		seen()
		await frames(2)
		counts.append(
			[BlobCache.get_stats().live_blobs, Performance.get_monitor(Performance.OBJECT_COUNT)]
		)
	check_equal(counts[2], counts[1], "the live blobs and objects")


func test_the_hash_does_not_depend_on_the_order_of_adding_nodes():
	var hashes = []
	for is_reversed in [false, true]:
		var group = _add_one_of_each(1, is_reversed)
		hashes.append(SceneSnapshot.capture(group).get_hash())
		check_equal(
			SceneSnapshot.capture(group).get_geometry_paths().size(), 5, "the geometry count"
		)
		group.free()
	check_equal(hashes[1], hashes[0], "the hash")


## No two `serial`s share a mesh, texture or text.
func _add_one_of_each(serial, is_reversed = false):
	var side = 1.0 + serial / 100.0
	var picture = texture_of([[Color8(serial, 0, 0)]])
	var box = configure(BoxMesh.new(), {size = Vector3.ONE * side})
	box.material = material_of(
		Color.WHITE, {albedo_texture = picture, grow = true, grow_amount = 0.1}
	)
	var multimesh = configure(MultiMesh.new(), {mesh = box, instance_count = 1})
	multimesh.buffer = [1, 0, 0, side, 0, 1, 0, 0]
	var map = configure(GridMap.new(), {mesh_library = MeshLibrary.new()})
	map.mesh_library.create_item(0)
	map.mesh_library.set_item_mesh(0, box)
	map.set_cell_item(Vector3i(serial, 0, 0), 0)
	var nodes = [
		map,
		configure(MultiMeshInstance3D.new(), {multimesh = multimesh}),
		configure(CSGSphere3D.new(), {radius = side}),
		configure(Sprite3D.new(), {texture = picture, pixel_size = side}),
		configure(Label3D.new(), {text = str(serial), pixel_size = side}),
		configure(OmniLight3D.new(), {omni_range = side}),
		SpotLight3D.new(),
	]
	if is_reversed:
		nodes.reverse()
	var group = add(Node3D.new())
	for node in nodes:
		add(node, {name = node.get_class()}, group)
	return group
