extends "res://support/scene_case.gd"
## Every kind of mesh is read as Godot draws it, and read again when it changes.

## A square of side 2 that faces +Z, as a strip. Godot's front faces wind clockwise.
const CORNERS = [Vector3(-1, -1, 0), Vector3(-1, 1, 0), Vector3(1, -1, 0), Vector3(1, 1, 0)]
const TRIANGLES = [0, 1, 2, 2, 1, 3]


func test_triangles_and_strips_are_read_with_or_without_indices():
	var backward = [CORNERS[3], CORNERS[2], CORNERS[1], CORNERS[0]]
	var layouts = {
		"indexed triangles": [Mesh.PRIMITIVE_TRIANGLES, CORNERS, TRIANGLES],
		"triangles": [Mesh.PRIMITIVE_TRIANGLES, TRIANGLES.map(func(i): return CORNERS[i]), []],
		"a strip": [Mesh.PRIMITIVE_TRIANGLE_STRIP, CORNERS, []],
		"an indexed strip": [Mesh.PRIMITIVE_TRIANGLE_STRIP, backward, [3, 2, 1, 0]],
	}
	for label in layouts:
		var layout = layouts[label]
		var node = add_mesh(_add_surface(ArrayMesh.new(), layout[0], layout[1], layout[2]))
		check_equal(_sides_seen(Vector3(-0.5, -0.5, 0)), "front", "the first half of " + label)
		check_equal(_sides_seen(Vector3(0.5, 0.5, 0)), "front", "the second half of " + label)
		check_equal(_sides_seen(Vector3(1.5, 0, 0)), "", "the space beside " + label)
		node.free()


func test_lines_and_points_block_no_light():
	var mesh = ArrayMesh.new()
	for primitive in [Mesh.PRIMITIVE_POINTS, Mesh.PRIMITIVE_LINES, Mesh.PRIMITIVE_LINE_STRIP]:
		_add_surface(mesh, primitive, CORNERS, TRIANGLES)
	add_mesh(mesh)
	check_equal(_sides_seen(Vector3(-0.5, -0.5, 0)), "", "the sides seen")


func test_each_surface_is_culled_by_its_own_material():
	var modes = [BaseMaterial3D.CULL_BACK, BaseMaterial3D.CULL_FRONT, BaseMaterial3D.CULL_DISABLED]
	var mesh = ArrayMesh.new()
	for index in modes.size():
		_add_square(mesh, Vector3(3 * index, 0, 0))
		mesh.surface_set_material(index, material_of(Color.WHITE, {cull_mode = modes[index]}))
	add_mesh(mesh)
	check_equal(capture().get_instance_paths().size(), 1, "the instance count")
	check_equal(_sides_seen(Vector3(0, 0.5, 0)), "front", "a back-culled surface")
	check_equal(_sides_seen(Vector3(3, 0.5, 0)), "back", "a front-culled surface")
	check_equal(_sides_seen(Vector3(6, 0.5, 0)), "frontback", "an unculled surface")


func test_overrides_replace_the_materials_of_the_mesh():
	var mesh = _add_square(_add_square(ArrayMesh.new(), Vector3.ZERO), Vector3(3, 0, 0))
	mesh.surface_set_material(0, material_of(Color.RED))
	mesh.surface_set_material(1, material_of(Color.GREEN))
	var node = add_mesh(mesh)
	check_equal([_albedo_at(0), _albedo_at(3)], [Color.RED, Color.GREEN], "the mesh's colours")
	node.set_surface_override_material(1, material_of(Color.BLUE))
	check_equal([_albedo_at(0), _albedo_at(3)], [Color.RED, Color.BLUE], "one override")
	node.material_override = material_of(Color.YELLOW)
	check_equal([_albedo_at(0), _albedo_at(3)], [Color.YELLOW, Color.YELLOW], "a whole override")


func test_mirroring_keeps_the_outside_of_a_mesh_outside():
	for stretch in [Vector3(-1, 1, 1), Vector3(1, 1, -1), Vector3(-1, -1, 1), -Vector3.ONE]:
		var box = add_box({basis = Basis.from_scale(stretch)})
		var ray = capture().trace_ray(Vector3(0.1, 0.2, 5), Vector3.FORWARD)
		check_near(ray.position, Vector3(0.1, 0.2, 0.5), 0.0001, "the hit at scale %s" % stretch)
		check_near(ray.normal, Vector3.BACK, 0.001, "the normal at scale %s" % stretch)
		box.free()


func test_normals_stay_perpendicular_under_uneven_scale():
	# Stretching the plane x + z = 0 twofold along X gives the plane x + 2z = 0.
	var stretched = add(Node3D.new(), {scale = Vector3(2, 1, 1)})
	add_wall(4.0, {rotation = Vector3(0, PI / 4.0, 0)}, stretched)
	var ray = capture().trace_ray(Vector3(1, 0, 5), Vector3.FORWARD)
	check_near(ray.position, Vector3(1, 0, -0.5), 0.0001, "the hit")
	check_near(ray.normal, Vector3(1, 0, 2).normalized(), 0.001, "the normal")
	check_near(ray.length, 5.5, 0.0001, "the length")


func test_an_edit_to_a_primitive_mesh_shows_in_the_next_capture():
	var box = add_box()
	add_mesh(BoxMesh.new(), {position = Vector3(10, 0, 0)})
	for depth in [1.0, 3.0, 2.0]:
		box.mesh.size.z = depth
		check_near(_depth_at(0), depth / 2.0, 0.0001, "the edited face")
		check_near(_depth_at(10), 0.5, 0.0001, "the face of a mesh that was its equal")


func test_edits_to_an_array_mesh_show_in_the_next_capture():
	var mesh = _add_square(ArrayMesh.new(), Vector3.ZERO)
	add_mesh(mesh)
	check_near(_depth_at(0), 0.0, 0.0001, "the first surface")
	_add_square(mesh, Vector3(0, 0, 1))
	check_near(_depth_at(0), 1.0, 0.0001, "the added surface")
	mesh.clear_surfaces()
	check_equal(capture().get_instance_paths().size(), 0, "the instances of a cleared mesh")
	_add_square(mesh, Vector3(0, 0, 2))
	check_near(_depth_at(0), 2.0, 0.0001, "the refilled mesh")
	mesh.clear_surfaces()
	_add_square(mesh, Vector3(0, 0, 3))
	check_near(_depth_at(0), 3.0, 0.0001, "a mesh cleared and refilled between captures")


func test_a_redrawn_immediate_mesh_shows_in_the_next_capture():
	var mesh = ImmediateMesh.new()
	add_mesh(mesh)
	for depth in [1.0, 2.0, -1.0]:
		mesh.clear_surfaces()
		mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLES)
		for index in TRIANGLES:
			mesh.surface_add_vertex(CORNERS[index] + Vector3(0, 0, depth))
		mesh.surface_end()
		check_near(_depth_at(0), depth, 0.0001, "the redrawn square")
	mesh.clear_surfaces()
	check_equal(capture().get_instance_paths().size(), 0, "the instances of a cleared mesh")


func test_an_edit_to_a_material_shows_in_the_next_capture():
	var material = material_of(Color.RED)
	var wall = add_wall(2.0)
	wall.mesh.material = material
	check_equal(_albedo_at(0), Color.RED, "the first colour")
	material.albedo_color = Color.BLUE
	check_equal(_albedo_at(0), Color.BLUE, "the edited colour")
	material.cull_mode = BaseMaterial3D.CULL_FRONT
	check_equal(_sides_seen(Vector3(0, 0.5, 0)), "back", "the side seen")
	wall.mesh.material = material_of(Color.GREEN)
	check_equal(_albedo_at(0), Color.GREEN, "the colour of a new material")


func _add_surface(mesh, primitive, vertices, indices):
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(vertices)
	if not indices.is_empty():
		arrays[Mesh.ARRAY_INDEX] = PackedInt32Array(indices)
	mesh.add_surface_from_arrays(primitive, arrays)
	return mesh


func _add_square(mesh, middle):
	var vertices = CORNERS.map(func(corner): return corner + middle)
	return _add_surface(mesh, Mesh.PRIMITIVE_TRIANGLES, vertices, TRIANGLES)


## From which sides a ray along Z through `point` is stopped; "front" is from +Z.
func _sides_seen(point):
	var snapshot = capture()
	var sides = {front = Vector3.BACK, back = Vector3.FORWARD}
	var seen = ""
	for side in sides:
		if snapshot.trace_ray(point + sides[side], -sides[side]).status == SceneSnapshot.STATUS_HIT:
			seen += side
	return seen


func _depth_at(x):
	var ray = capture().trace_ray(Vector3(x, 0.25, 9), Vector3.FORWARD)
	return ray.position.z if ray.status == SceneSnapshot.STATUS_HIT else NAN


## Rounded to eight bits, so that pure colours compare exactly.
func _albedo_at(x):
	var film = add_film({film_size = Vector2i.ONE, position = Vector3(x, 0.25, 5)})
	var color = render(film, FilmCamera3D.VIEW_ALBEDO).get_pixel(0, 0)
	film.free()
	return Color.html(color.to_html(false))
