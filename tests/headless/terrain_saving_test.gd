extends "res://support/terrain_case.gd"
## Terrain starts as documented, and survives saving, loading and duplication.

const DEFAULTS = {
	cell_size = Vector2.ZERO,
	height_scale = 1.0,
	interpolation = 0,
	layers = 1,
	cast_shadows = true,
	lod_distance = 2.0,
	collision_enabled = false,
	collision_layer = 1,
	collision_mask = 1,
	rollback_window = 0,
}
const SETTINGS = {
	cell_size = Vector2(0.5, 2),
	height_scale = 3.0,
	interpolation = 1,
	layers = 6,
	cast_shadows = false,
	lod_distance = 3.5,
	collision_enabled = true,
	collision_layer = 12,
	collision_mask = 5,
	rollback_window = 8,
}


func test_a_new_provider_has_the_documented_defaults():
	_check_settings(add(TerrainProvider3D.new()), DEFAULTS)
	var constants = [
		TerrainProvider3D.INTERPOLATION_TRIANGLES, TerrainProvider3D.INTERPOLATION_BILINEAR
	]
	check_equal(constants, [0, 1], "the interpolations")


func test_a_provider_refuses_bad_values_and_keeps_the_old_ones():
	var terrain = add_terrain(hills(Vector2i(5, 5)), {name = "Hills"})
	var bad_values = {
		cell_size = [Vector2(-1, 1), Vector2(1, NAN), Vector2(INF, 1)],
		height_scale = [NAN, INF],
		interpolation = [-1, 2],
		lod_distance = [-1.0, NAN],
		rollback_window = [-2],
	}
	for property in bad_values:
		check_refused(terrain, property, bad_values[property])


func test_every_setting_survives():
	var terrain = add_terrain(hills(Vector2i(5, 5)), SETTINGS)
	terrain.material = material_of(Color.RED)
	terrain.physics_material = configure(PhysicsMaterial.new(), {bounce = 0.25})
	for copy in _copies(terrain):
		_check_settings(copy, SETTINGS)
		check_equal(copy.material.albedo_color, Color.RED, "the material's colour")
		check_equal(copy.physics_material.bounce, 0.25, "the bounce")


func test_a_descriptor_is_saved_as_its_recipe():
	for noise in [null, configure(FastNoiseLite.new(), {seed = 8})]:
		var descriptor = recipe({resolution = 129, seed = 5, frequency = 0.0137, noise = noise})
		configure(descriptor, {offset = Vector2(0.1, 3), gain = 1.0 / 3.0, storage = 2})
		var ground = ground_of(descriptor)
		for source in [
			{descriptor = descriptor}, {heightmap = HeightmapData.from_descriptor(descriptor)}
		]:
			var terrain = add(TerrainProvider3D.new(), source)
			_check_small(terrain)
			for copy in _copies(terrain):
				check_heights(copy, ground, "the heights")
				var id = copy.get_heightmap_data().get_blob_id()
				check_equal(id, descriptor.get_blob_id(), "the id")


func test_a_file_is_saved_by_reference_with_its_options():
	var size = Vector2i(150, 91)
	var path = write_file("field.r32", hills(size).samples.to_byte_array())
	var terrain = add(TerrainProvider3D.new())
	terrain.heightmap = HeightmapData.load_file(path, {size = size})
	_check_small(terrain)
	var scenes = [save_scene(terrain, "file.tscn"), save_scene(terrain, "file.scn")]
	var newer = hills(size)
	write_file("field.r32", newer.samples.to_byte_array())
	for scene in scenes:
		check_heights(add(load(scene).instantiate()), newer, "the heights of the newer file")


func test_a_scene_whose_file_is_missing_loads_and_keeps_the_reference():
	var path = write_file("field.r32", hills(Vector2i(4, 4)).samples.to_byte_array())
	var terrain = add(TerrainProvider3D.new(), {heightmap = HeightmapData.load_file(path)})
	var scene = save_scene(terrain, "missing.tscn")
	DirAccess.remove_absolute(path)
	var copy = add(load(scene).instantiate())
	check_equal(copy.get_height(0, 0), 0.0, "the height of flat ground")
	check_logged_once(["field.r32"])
	check(
		path in FileAccess.get_file_as_string(save_scene(copy, "again.tscn")),
		"the path to be saved"
	)


func test_samples_and_holes_are_saved_bit_for_bit():
	var ground = hills(Vector2i(70, 33)).randomize_transform(random)
	ground.cut_hole(Rect2i(10, 10, 20, 9))
	var terrain = add_terrain(ground)
	for copy in _copies(terrain):
		check_heights(copy, ground, "the heights")
		check_equal(copy.heightmap.get_blob_id(), terrain.heightmap.get_blob_id(), "the id")


func test_edits_to_a_recipe_and_to_a_file_are_saved():
	var descriptor = recipe({world_size = 100.0})
	var grid = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 30\n0 0 0\n1 1 1\n2 2 2\n"
	var site = ReferenceTerrain.new(Vector2i(3, 3), func(_column, row): return row)
	site.cell_size = Vector2(30, 30)
	for case in [
		[{descriptor = descriptor}, ground_of(descriptor)],
		[{heightmap = HeightmapData.load_file(write_file("site.asc", grid))}, site],
	]:
		var terrain = add(TerrainProvider3D.new(), case[0])
		var region = Rect2i(Vector2i.ONE, case[1].size / 2)
		terrain.set_heights(region, case[1].edit(region, ReferenceTerrain.smooth_hills))
		for copy in _copies(terrain):
			check_heights(copy, case[1], "the edited heights")


func test_walkability_is_saved():
	var terrain = add_terrain(hills(Vector2i(7, 5)))
	terrain.set_walkability(Vector2i(3, 2), PackedByteArray([0, 1, 0, 0, 0, 255]))
	for copy in _copies(terrain):
		var walkable = []
		for z in [-1, 1]:
			walkable += [-2, 0, 2].map(func(x): return copy.is_walkable(x, 0, z))
		check_equal(walkable, [true, false, true, true, true, false], "the cells")


func test_chunks_and_colliders_are_not_saved_or_duplicated():
	var terrain = add_terrain(hills(), {collision_enabled = true})
	add(Camera3D.new(), {current = true})
	terrain.update_chunks()
	await frames(2)
	check_equal(terrain.get_child_count(), 0, "the public children")
	check_equal(load(save_scene(terrain, "bare.tscn")).get_state().get_node_count(), 1, "the nodes")
	var copy = add(terrain.duplicate())
	copy.update_chunks()
	await frames(2)
	check_equal(copy.get_child_count(true), terrain.get_child_count(true), "all the children")


func test_a_duplicate_shares_the_heights_until_one_is_edited():
	var ground = hills()
	var terrain = add_terrain(ground)
	mark_stats()
	var copy = add(terrain.duplicate())
	var resource_copy = terrain.heightmap.duplicate()
	check_heights(copy, ground, "the copy's heights")
	check_equal(resource_copy.get_blob_id(), terrain.heightmap.get_blob_id(), "the resource's id")
	check_growth({live_blobs = 0, live_bytes = 0}, "for the copies")
	copy.set_heights(Rect2i(Vector2i.ZERO, ground.size), hills().samples)
	check_heights(terrain, ground, "the original's heights")


func test_a_heightmap_is_saved_as_a_resource_of_its_own():
	var ground = hills(Vector2i(9, 6))
	for file_name in ["heights.tres", "heights.res"]:
		check_equal(ResourceSaver.save(ground.to_heightmap(), temp_path(file_name)), OK, "saving")
		check_growth({live_blobs = 0}, "before loading")
		check(load(temp_path(file_name)).get_samples() == ground.samples, "the samples")


func test_every_source_can_be_loaded_and_instantiated_on_other_threads():
	var ground = hills(Vector2i(70, 70))
	var path = write_file("field.r32", ground.samples.to_byte_array())
	var noisy = recipe({noise = FastNoiseLite.new()})
	var cases = [
		[{descriptor = recipe()}, ground_of(recipe())],
		[{descriptor = noisy}, ground_of(noisy)],
		[{heightmap = HeightmapData.load_file(path)}, ground],
		[{heightmap = ground.to_heightmap(), collision_enabled = true}, ground],
	]
	for index in cases.size():
		var saved = save_scene(add(TerrainProvider3D.new(), cases[index][0]), "%d.tscn" % index)
		var scene = await load_threaded(saved)
		for copy in await on_threads(1, func(_index): return scene.instantiate()):
			check_heights(add(copy), cases[index][1], "the heights of source %d" % index)


## Copies by way of a text scene, a binary scene and `duplicate`.
func _copies(terrain):
	var stem = str(terrain.get_instance_id())
	var copies = [".tscn", ".scn"].map(
		func(extension): return load(save_scene(terrain, stem + extension)).instantiate()
	)
	return (copies + [terrain.duplicate()]).map(add)


func _check_small(terrain):
	terrain.get_height(0, 0)
	for file_name in ["small.tscn", "small.scn"]:
		var length = FileAccess.get_file_as_bytes(save_scene(terrain, file_name)).size()
		check(length < 4000, "a scene without samples, not one of %d bytes" % length)


func _check_settings(terrain, settings):
	for property in settings:
		check_equal(terrain[property], settings[property], property)
