extends "res://support/terrain_case.gd"
## Writing height files, and importing another addon's.

const REGION_SIDE = 64


func test_exact_formats_keep_every_number_and_hole():
	var ground = hills(Vector2i(70, 33))
	ground.cut_hole(Rect2i(10, 10, 20, 9))
	var data = ground.to_heightmap()
	for file_name in ["a.exr", "a.tif", "B.TIFF", "a.r32"]:
		check_equal(data.save_file(temp_path(file_name)), OK, "writing " + file_name)
		var read = HeightmapData.load_file(temp_path(file_name), {size = ground.size})
		check(read.get_samples().to_byte_array() == data.get_samples().to_byte_array(), file_name)


func test_a_geotiff_keeps_the_cell_size():
	for side in [1.0, 64.0, 2000.0]:
		var data = HeightmapData.from_descriptor(recipe({world_size = side}))
		data.save_file(temp_path("a.tif"))
		var read = HeightmapData.load_file(temp_path("a.tif"))
		check_equal(read.get_cell_size(), data.get_cell_size(), "the cell size")


func test_sixteen_bit_formats_spread_the_range_and_warn_of_holes():
	var ground = hills(Vector2i(40, 21))
	var data = ground.to_heightmap()
	var heights = data.get_height_range()
	var expected = Array(ground.samples).map(
		func(it): return inverse_lerp(heights.x, heights.y, it)
	)
	for file_name in ["a.png", "a.r16", "a.raw"]:
		check_equal(data.save_file(temp_path(file_name)), OK, "writing " + file_name)
		var read = HeightmapData.load_file(temp_path(file_name), {size = ground.size})
		check_all_near(read.get_samples(), expected, 0.51 / 65535.0, file_name)
	HeightmapData.from_samples(Vector2i(2, 2), [NAN, 3, 3, 3]).save_file(temp_path("level.png"))
	check_logged_once(["level.png", "holes"])
	check_equal(
		HeightmapData.load_file(temp_path("level.png")).get_height_range(), Vector2.ZERO, "it"
	)


func test_a_file_that_cannot_be_written_gives_an_error_and_leaves_nothing():
	var data = hills(Vector2i(4, 4)).to_heightmap()
	DirAccess.make_dir_absolute(temp_path("folder.exr"))
	for case in [
		[data, "a.jpg"], [data, "no/a.exr"], [data, "folder.exr"], [HeightmapData.new(), "a.exr"]
	]:
		check(case[0].save_file(temp_path(case[1])) != OK, "an error for " + case[1])
		check_logged_once(["cannot write", case[1]])
	check_equal(DirAccess.get_files_at(temp_path("")), PackedStringArray(), "the files")


func test_terrain3d_regions_come_in_where_they_were_with_their_holes():
	_write_region("terrain3d_00_00.res", Vector2i(0, 0), Image.FORMAT_RF)
	_write_region("terrain3d-01-02.res", Vector2i(-1, -2), Image.FORMAT_RH)
	write_file("data/assets.tres", "not a region")
	var terrain = add(TerrainProvider3D.new(), {height_scale = 5.0})
	check_equal(terrain.import_terrain3d(temp_path("data")), OK, "importing")
	for copy in [terrain, add(load(save_scene(terrain, "level.tscn")).instantiate())]:
		for sample in [Vector2i(0, 0), Vector2i(63, 40), Vector2i(-64, -128), Vector2i(-3, -70)]:
			check_near(height_at(copy, sample * 2.0), _height(sample), 1e-4, "sample %s" % sample)
		check(is_nan(height_at(copy, Vector2(5, 7) * 2.0)), "the hole")
		check(is_nan(height_at(copy, Vector2(-30, 30))), "no ground where there is no region")


func test_a_bad_terrain3d_folder_is_refused_with_its_cause():
	var terrain = add(TerrainProvider3D.new())
	var path = _write_region("terrain3d_00_00.res", Vector2i.ZERO, Image.FORMAT_RF)
	var good = FileAccess.get_file_as_bytes(path)
	var check_import = func(folder, fragments):
		check(terrain.import_terrain3d(temp_path(folder)) != OK, "a refusal")
		check_logged_once(fragments)
	check_import.call("nowhere", ["nowhere"])
	check_import.call("", ["no region file"])
	for length in [0, 3, 30, 200, good.size() - 40]:
		write_file("data/terrain3d_00_00.res", good.slice(0, length))
		check_import.call("data", ["terrain3d_00_00.res"])
	write_file("data/terrain3d_00_00.res", good)
	write_file("data/terrain3d_999_999.res", good)
	check_import.call("data", ["limit"])
	check_equal(terrain.heightmap, null, "the heights")


func _height(sample):
	return 0.25 * sample.x - 0.5 * sample.y


## Godot saves a missing class under its own name. A region of 32-bit heights is compressed.
func _write_region(file_name, location, format):
	var heights = Image.create_empty(REGION_SIDE, REGION_SIDE, false, format)
	var control = PackedInt32Array()
	for index in REGION_SIDE * REGION_SIDE:
		var at = Vector2i(index % REGION_SIDE, index >> 6)
		heights.set_pixelv(at, Color(_height(location * REGION_SIDE + at), 0, 0))
		control.append(0x10000001 | (4 if at == Vector2i(5, 7) else 0))
	var region = MissingResource.new()
	region.original_class = "Terrain3DRegion"
	region.recording_properties = true
	region.set("region_size", REGION_SIDE)
	region.set("vertex_spacing", 2.0)
	region.set("height_range", Vector2(-99, 99))
	region.set("height_map", heights)
	var bits = control.to_byte_array()
	region.set(
		"control_map",
		Image.create_from_data(REGION_SIDE, REGION_SIDE, false, Image.FORMAT_RF, bits)
	)
	region.set("instances", {0: {Vector2i.ZERO: [[Transform3D.IDENTITY]]}})
	var path = write_file("data".path_join(file_name), "")
	ResourceSaver.save(
		region, path, ResourceSaver.FLAG_COMPRESS if format == Image.FORMAT_RF else 0
	)
	return path
