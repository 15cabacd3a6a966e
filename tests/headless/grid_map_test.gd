extends "res://support/single_pixel_case.gd"
## A GridMap's cells are drawn where Godot says that they are.

const BOX = 0
const PRISM = 7


func test_cells_are_where_godot_puts_their_meshes():
	var map = _add_map({cell_size = Vector3(2, 3, 4), cell_scale = 0.7, cell_center_y = false})
	map.transform = Transform3D(random_rotation(), Vector3(1, 2, 3))
	map.mesh_library.set_item_mesh_transform(PRISM, Transform3D(random_rotation(), Vector3.ONE / 5))
	for index in 24:
		map.set_cell_item(Vector3i(index % 5 - 2, index / 5 - 2, -index), PRISM, index)
	var twins = add(Node3D.new(), {transform = map.transform})
	var placed = map.get_meshes()
	for index in range(0, placed.size(), 2):
		add_mesh(placed[index + 1], {transform = placed[index]}, twins)
	var cells = SceneSnapshot.capture(map)
	var meshes = SceneSnapshot.capture(twins)
	check_equal(cells.get_instance_paths().size(), 24, "the instance count")
	for twin in twins.get_children():
		var heading = random_vector(1.0).normalized()
		var start = twin.global_position - heading
		var expected = meshes.trace_ray(start, heading)
		check_equal(expected.status, SceneSnapshot.STATUS_HIT, "the twin's status")
		check_near(cells.trace_ray(start, heading).position, expected.position, 0.001, "the hit")


func test_edits_show_in_the_next_capture():
	var map = _add_map()
	map.set_cell_item(Vector3i.ZERO, BOX)
	check_near(depth(1, 1.1), 1.5, 0.0001, "the first cell")
	map.set_cell_item(Vector3i(0, 0, 1), BOX)
	check_near(depth(1, 1.1), 3.5, 0.0001, "an added cell")
	map.cell_scale = 2.0
	check_near(depth(1, 1.1), 4.0, 0.0001, "a scaled cell")
	map.mesh_library.set_item_mesh_transform(BOX, Transform3D(Basis.IDENTITY, Vector3.BACK))
	check_near(depth(1, 1.1), 6.0, 0.0001, "a moved item")
	map.position.z = -1.0
	check_near(depth(1, 1.1), 5.0, 0.0001, "a moved map")
	map.clear()
	check_empty(1, 1.1, "a cleared map")


func test_the_hash_does_not_depend_on_the_order_of_setting_cells():
	var places = range(40).map(
		func(index): return Vector3i(index % 7 - 3, index / 7 - 3, index % 2)
	)
	var hashes = []
	for _round in 2:
		var map = _add_map({name = "Map"})
		for place in places:
			map.set_cell_item(place, PRISM if place.z else BOX)
		hashes.append(capture().get_hash())
		map.set_cell_item(places[0], GridMap.INVALID_CELL_ITEM)
		check(capture().get_hash() != hashes[-1], "another hash without a cell")
		map.free()
		places.reverse()
	check_equal(hashes[1], hashes[0], "the hash")


func test_an_item_has_its_own_material_and_shadow_setting():
	var map = _add_map({position = Vector3(1, -1, 1)})
	map.mesh_library.get_item_mesh(BOX).material = unshaded(Color.RED)
	map.set_cell_item(Vector3i.ZERO, BOX)
	add_wall(9.0, {material_override = matte()})
	add(DirectionalLight3D.new(), {rotation = Vector3(0, PI / 4, 0), shadow_enabled = true})
	check_near(seen(2, 0.1), RED, CLOSE, "the cell")
	check_near(seen(), Vector3.ZERO, CLOSE, "its shadow")
	map.mesh_library.set_item_mesh_cast_shadow(BOX, RenderingServer.SHADOW_CASTING_SETTING_OFF)
	check_near(seen(), Vector3.ONE * cos(PI / 4), CLOSE, "the wall with no shadow")


func test_cells_with_no_mesh_are_passed_over():
	var map = _add_map()
	map.mesh_library.create_item(3)
	for item in [3, 99, BOX]:
		map.set_cell_item(Vector3i(item, 0, 0), item)
	check_equal(capture().get_instance_paths().size(), 1, "the instance count")
	map.mesh_library = null
	check_equal(capture().get_instance_paths().size(), 0, "the count with no library")


func _add_map(properties = {}):
	var library = MeshLibrary.new()
	for item in [BOX, PRISM]:
		library.create_item(item)
		library.set_item_mesh(item, PrismMesh.new() if item == PRISM else BoxMesh.new())
	return add(GridMap.new(), properties.merged({mesh_library = library}))
