extends "res://support/terrain_case.gd"
## The meshes that Godot is given to draw.

const WIDE = Vector2i(450, 300)


func test_the_finest_chunks_are_the_ground():
	add(Camera3D.new(), {current = true})
	for mirror in MIRRORS:
		var ground = hills(Vector2i(70, 67)).randomize_transform(random, mirror)
		ground.cut_hole(Rect2i(63, 20, 3, 2))
		var terrain = add_terrain(ground, {lod_distance = 16.0})
		terrain.update_chunks()
		var triangles = []
		for chunk in terrain.get_chunks():
			check_equal(chunk.level, 0, "the level")
			triangles += _triangles(chunk)
		var solid = spots_over(Rect2i(0, 0, 69, 66)).filter(
			func(spot): return not is_nan(ground.height(spot))
		)
		check_equal(triangles.size(), solid.size(), "the triangles with signs %s" % mirror)
		var centres = triangles.map(func(corners): return _centre(corners))
		var drawn = centres.map(func(centre): return centre.y)
		var expected = centres.map(func(centre): return ground.height(ground.spot_under(centre)))
		check_all_near(drawn, expected, MILLIMETRE, "the drawn heights")
		var places = centres.map(func(centre): return Vector2(centre.x, centre.z))
		check_all_near(drawn, terrain.get_heights(places), MILLIMETRE, "the queried heights")


func test_uvs_run_over_the_whole_terrain_and_normals_follow_the_slope():
	var slope = func(column, row): return 0.5 * column - 0.25 * row
	var ground = ReferenceTerrain.new(Vector2i(450, 70), slope).randomize_transform(random)
	var terrain = _add_seen_from(ground, Vector2.ZERO, {lod_distance = 1.5})
	check(_level_at(terrain, Vector2i(440, 0)) > 0, "more than one level")
	for chunk in terrain.get_chunks():
		var arrays = chunk.mesh.surface_get_arrays(0)
		var uvs = Array(chunk.transform * arrays[Mesh.ARRAY_VERTEX]).map(
			func(point): return ground.spot_under(point) / Vector2(449, 69)
		)
		check_all_near(arrays[Mesh.ARRAY_TEX_UV], uvs, 0.0001, "the UVs")
		var to_world = chunk.transform.basis.inverse().transposed()
		var normals = Array(arrays[Mesh.ARRAY_NORMAL]).map(
			func(normal): return (to_world * normal).normalized()
		)
		var expected = ground.normal(Vector2(0.2, 0.2))
		check_all_near(normals, normals.map(func(_normal): return expected), 0.002, "the normals")


func test_chunks_cover_every_cell_once_and_grow_coarser_with_distance():
	var terrain = _add_seen_from(_smooth(WIDE), Vector2(10, 10), {lod_distance = 1.5})
	var chunks = terrain.get_chunks()
	var cells = Rect2i(Vector2i.ZERO, WIDE - Vector2i.ONE)
	var area = 0
	for chunk in chunks:
		area += chunk.region.get_area()
		check(cells.encloses(chunk.region), "%s to lie on the terrain" % chunk.region)
		var overlapping = chunks.filter(func(other): return other.region.intersects(chunk.region))
		check_equal(overlapping.size(), 1, "the chunks on %s" % chunk.region)
		var side = 64 << chunk.level
		check_equal(chunk.region, cells.intersection(_square(chunk.region, side)), "the region")
	check_equal(area, cells.get_area(), "the cells covered")
	check_equal(_level_at(terrain, Vector2i(10, 10)), 0, "the level under the camera")
	check(_level_at(terrain, Vector2i(440, 290)) >= 1, "a coarser level far away")


func test_chunks_of_different_levels_share_every_inner_edge():
	var ground = _smooth(Vector2i(400, 140))
	var terrain = _add_seen_from(ground, Vector2(10, 10), {lod_distance = 1.5})
	check(_level_at(terrain, Vector2i(300, 100)) > 0, "more than one level")
	var open_edges = {}
	for chunk in terrain.get_chunks():
		var faces = chunk.transform * chunk.mesh.get_faces()
		for index in faces.size():
			var from = Vector3i((faces[index] * 64.0).round())
			var to = Vector3i((faces[index - index % 3 + (index + 1) % 3] * 64.0).round())
			if not open_edges.erase([to, from]):
				open_edges[[from, to]] = true
	check_equal(open_edges.size(), 2 * (399 + 139), "the open edges, one for each cell of the rim")


func test_levels_follow_the_camera_over_a_few_frames_with_no_gaps():
	var ground = _smooth(WIDE)
	var terrain = _add_seen_from(ground, Vector2(10, 10), {lod_distance = 1.5})
	get_viewport().get_camera_3d().position = ground.point(Vector2(440, 290))
	var areas = {}
	var has_followed = func():
		areas[terrain.get_chunks().reduce(_add_area, 0)] = true
		return (
			_level_at(terrain, Vector2i(440, 290)) == 0 and _level_at(terrain, Vector2i(10, 10)) > 0
		)
	await until(has_followed, "fine chunks under the camera, and coarse ones where it was")
	check_equal(areas.keys(), [449 * 299], "the cells covered in each frame")


func test_lod_viewers_and_lod_distance_bring_detail():
	var ground = _smooth(WIDE)
	var terrain = _add_seen_from(ground, Vector2(10, 10), {lod_distance = 1.5})
	var viewer = add(Node3D.new(), {position = ground.point(Vector2(440, 290))})
	terrain.lod_viewers = [terrain.get_path_to(viewer)] as Array[NodePath]
	terrain.update_chunks()
	var levels = [_level_at(terrain, Vector2i(10, 10)), _level_at(terrain, Vector2i(440, 290))]
	check_equal(levels, [0, 0], "the levels under the camera and the viewer")
	viewer.free()
	terrain.update_chunks()
	check(_level_at(terrain, Vector2i(440, 290)) > 0, "a coarse chunk once the viewer is gone")
	terrain.lod_distance = 10.0
	terrain.update_chunks()
	check_equal(terrain.get_chunks().size(), 8 * 5, "the chunks at full detail")


func test_every_viewport_that_shows_the_world_brings_detail():
	var ground = _smooth(WIDE)
	var terrain = _add_seen_from(ground, Vector2(10, 10), {lod_distance = 1.5})
	for case in [
		[{}, true],
		[{own_world_3d = true}, false],
		[{disable_3d = true}, false],
		[{render_target_update_mode = SubViewport.UPDATE_DISABLED}, false],
	]:
		var viewport = add(SubViewport.new(), case[0])
		add(Camera3D.new(), {position = ground.point(Vector2(440, 290))}, viewport)
		terrain.update_chunks()
		check_equal(_level_at(terrain, Vector2i(10, 10)), 0, "the level under the first camera")
		check_equal(_level_at(terrain, Vector2i(440, 290)) == 0, case[1], "detail for %s" % case[0])
		viewport.free()


func test_a_terrain_in_one_half_of_a_split_screen_follows_the_other_half_too():
	var ground = _smooth(WIDE)
	var halves = [add(SubViewport.new(), {world_3d = World3D.new()})]
	halves.append(add(SubViewport.new(), {world_3d = halves[0].world_3d}))
	var terrain = add_terrain(ground, {lod_distance = 1.5}, halves[0])
	var spots = [Vector2i(10, 10), Vector2i(440, 290)]
	for index in 2:
		add(Camera3D.new(), {position = ground.point(Vector2(spots[index]))}, halves[index])
	var is_fine = func(spot): return _level_at(terrain, spot) == 0
	await until(func(): return spots.all(is_fine), "fine chunks under both cameras")
	check(_level_at(terrain, Vector2i(10, 290)) > 0, "a coarse chunk away from both")


func test_an_edit_replaces_only_the_meshes_that_it_touches():
	var ground = hills(Vector2i(193, 129))
	var terrain = _add_seen_from(ground, Vector2.ZERO, {lod_distance = 16.0})
	for case in [[Rect2i(80, 20, 9, 9), 1], [Rect2i(128, 30, 1, 1), 2], [Rect2i(64, 64, 1, 1), 4]]:
		var before = terrain.get_chunks().map(func(chunk): return chunk.mesh)
		terrain.set_heights(case[0], ground.edit(case[0], func(_column, _row): return 30.0))
		terrain.update_chunks()
		var fresh = terrain.get_chunks().filter(func(chunk): return chunk.mesh not in before)
		check_equal(fresh.size(), case[1], "the new meshes after an edit of %s" % case[0])
		for chunk in fresh:
			var top = (chunk.transform * chunk.mesh.get_aabb()).end.y
			check_near(top, 30.0, MILLIMETRE, "the top of a new mesh")


func test_an_edit_reaches_coarse_chunks_and_the_normals_of_its_neighbours():
	var ground = _smooth(Vector2i(400, 140))
	var terrain = _add_seen_from(ground, Vector2(10, 10), {lod_distance = 1.5})
	for region in [Rect2i(63, 20, 1, 9), Rect2i(20, 65, 9, 1), Rect2i(250, 60, 80, 70)]:
		terrain.set_heights(region, ground.edit(region, func(_column, _row): return 3.0))
		terrain.update_chunks()
	var fresh = add_terrain(ground, {lod_distance = 1.5}, add_world())
	add(Camera3D.new(), {position = ground.point(Vector2(10, 10)), current = true}, fresh)
	fresh.update_chunks()
	check(_surfaces(terrain) == _surfaces(fresh), "the meshes of a provider made afresh")


func test_a_move_keeps_the_meshes_and_carries_them_along():
	var ground = hills()
	var terrain = _add_seen_from(ground, Vector2.ZERO, {lod_distance = 16.0})
	var before = terrain.get_chunks()
	terrain.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(5, 6, 7))
	await frames(2)
	var after = terrain.get_chunks()
	check_equal(after.size(), 6, "the chunks")
	for index in after.size():
		check(after[index].mesh == before[index].mesh, "the same mesh")
		var expected = terrain.transform * before[index].transform
		check(after[index].transform.is_equal_approx(expected), "the chunk to move")


func test_there_are_no_chunks_without_a_camera_or_without_heights():
	var terrain = add_terrain(hills())
	await frames(3)
	check_equal(terrain.get_chunks().size(), 0, "the chunks with no camera")
	add(Camera3D.new(), {current = true})
	await until(func(): return not terrain.get_chunks().is_empty(), "chunks with a camera")
	terrain.heightmap = null
	await until(func(): return terrain.get_chunks().is_empty(), "no chunks on flat ground")


func _smooth(size):
	return ReferenceTerrain.new(size, ReferenceTerrain.smooth_hills)


func _add_seen_from(ground, spot, properties):
	add(Camera3D.new(), {position = ground.point(spot), current = true})
	var terrain = add_terrain(ground, properties)
	terrain.update_chunks()
	check(not terrain.get_chunks().is_empty(), "some chunks")
	return terrain


## In world space. `Mesh.get_faces` would round the corners.
func _triangles(chunk):
	var arrays = chunk.mesh.surface_get_arrays(0)
	var points = chunk.transform * arrays[Mesh.ARRAY_VERTEX]
	var indices = arrays[Mesh.ARRAY_INDEX]
	return range(0, indices.size(), 3).map(
		func(at): return [points[indices[at]], points[indices[at + 1]], points[indices[at + 2]]]
	)


func _centre(corners):
	return (corners[0] + corners[1] + corners[2]) / 3.0


func _surfaces(terrain):
	var surfaces = {}
	for chunk in terrain.get_chunks():
		surfaces[chunk.region] = chunk.mesh.surface_get_arrays(0)
	return surfaces


func _level_at(terrain, cell):
	for chunk in terrain.get_chunks():
		if chunk.region.has_point(cell):
			return chunk.level
	return -1


func _square(region, side):
	return Rect2i(region.position / side * side, Vector2i(side, side))


func _add_area(area, chunk):
	return area + chunk.region.get_area()
