extends "res://support/terrain_case.gd"
## Height files as a script or the inspector loads them. The decoders have their own tests in Rust.

const REFERENCE_FOLDER = "../../shared/reference/heightmaps"
const GRID = """ncols 3
nrows 2
xllcorner 500000
yllcorner 4000000
cellsize 30
NODATA_value -9999
1.5 2 3
4 -9999 -6
"""
const GRID_SAMPLES = [1.5, 2.0, 3.0, 4.0, NAN, -6.0]


func test_every_reference_file_gives_the_values_in_its_manifest():
	var folder = ProjectSettings.globalize_path("res://").path_join(REFERENCE_FOLDER)
	var manifest = folder.simplify_path().path_join("manifest.json")
	if not FileAccess.file_exists(manifest):
		skip("there is no " + manifest)
		return
	for entry in JSON.parse_string(FileAccess.get_file_as_string(manifest)):
		var path = manifest.get_base_dir().path_join(entry.file)
		var data = HeightmapData.load_file(path, {encoding = entry.encoding})
		if check(data != null, entry.file + " to load"):
			_check_entry(data, entry)


func test_a_grid_brings_its_size_cell_size_and_holes():
	var data = HeightmapData.load_file(write_file("site.ASC", GRID))
	check_equal(data.get_size(), Vector2i(3, 2), "the size")
	check_equal(data.get_cell_size(), Vector2(30, 30), "the cell size")
	check_all_near(data.get_samples(), GRID_SAMPLES, 0.0, "the samples")
	var terrain = add(TerrainProvider3D.new(), {heightmap = data})
	check_near(terrain.get_height(-27, -15), 1.55, 0.0001, "the height along the first row")
	terrain.cell_size = Vector2(1, 1)
	check_near(terrain.get_height(-0.9, -0.5), 1.55, 0.0001, "the height with its own cell size")


func test_a_prj_file_beside_a_grid_gives_its_units_and_is_read_again():
	var path = write_file("site.asc", GRID)
	var data = HeightmapData.load_file(path)
	write_file("site.PRJ", 'LOCAL_CS["Site",UNIT["Foot",0.3048]],VERTCS["Up",UNIT["Foot",0.3048]]')
	data.reload()
	check_near(data.get_cell_size(), Vector2(9.144, 9.144), 1e-5, "the cell size")
	check_near(data.get_sample(1, 0), 0.6096, 1e-6, "a height")
	write_file("site.PRJ", 'PROJCS["Cut sho')
	check(HeightmapData.load_file(path) == null, "nothing with a damaged .prj file")
	check_logged_once(["site.asc", ".prj"])


func test_raw_files_take_a_size_and_a_byte_order():
	var path = write_file("field.r16", PackedByteArray([0, 0, 255, 255, 1, 0, 0, 1, 2, 1, 0, 128]))
	var orders = {false: [0, 65535, 1, 256, 258, 32768], true: [0, 65535, 256, 1, 513, 128]}
	for big_endian in orders:
		var data = HeightmapData.load_file(path, {size = Vector2i(2, 3), big_endian = big_endian})
		check_equal(data.get_size(), Vector2i(2, 3), "the size")
		var expected = orders[big_endian].map(func(value): return value / 65535.0)
		check_all_near(data.get_samples(), expected, 1e-7, "the samples")


func test_a_square_raw_file_needs_no_size():
	var ground = hills(Vector2i(70, 70))
	var data = HeightmapData.load_file(write_file("field.R32", ground.samples.to_byte_array()))
	check_equal(data.get_size(), ground.size, "the size")
	check(data.get_samples() == ground.samples, "the file's own numbers")


func test_the_encoding_decides_what_a_pngs_colours_mean():
	var colors = [[1, 1, 1], [128, 128, 128], [200, 200, 200], [77, 77, 77]]
	var plain = HeightmapData.load_file(_write_png("grey.png", colors))
	check_all_near(plain.get_samples(), colors.map(func(rgb): return rgb[0] / 255.0), 1e-7, "plain")
	colors = [[1, 134, 160], [128, 0, 0], [2, 3, 4], [127, 255, 128]]
	var path = _write_png("tile.png", colors)
	var formulas = {
		"terrarium": func(rgb): return rgb[0] * 256.0 + rgb[1] + rgb[2] / 256.0 - 32768.0,
		"terrain_rgb": func(rgb): return (rgb[0] * 65536 + rgb[1] * 256 + rgb[2]) * 0.1 - 10000.0,
	}
	for encoding in formulas:
		var data = HeightmapData.load_file(path, {"encoding": encoding})
		var expected = PackedFloat32Array(colors.map(formulas[encoding]))
		check_all_near(data.get_samples(), expected, 0.001, encoding)


func test_bad_options_are_refused_by_name():
	var path = write_file("field.r16", random_bytes(8))
	for options in [
		{encoding = "mapbox"},
		{encoding = 1.5},
		{size = "2x2"},
		{size = Vector2i(-2, -2)},
		{big_endian = "yes"},
		{big_endain = true},
	]:
		check(HeightmapData.load_file(path, options) == null, "nothing with %s" % options)
		check_logged_once([str(options.keys()[0])])


func test_an_error_names_the_file_and_the_cause():
	var png = FileAccess.get_file_as_bytes(_write_png("whole.png", [[1], [2], [3], [4]]))
	for case in [
		["empty.png", "", ["empty"]],
		["cut.png", png.slice(0, 45), []],
		["mislabelled.exr", png, ["PNG"]],
		["ambiguous.raw", random_bytes(2 * 12), ["size"]],
		["short.asc", GRID.replace(" -6", ""), ["5", "6"]],
		["wordy.asc", GRID.replace("1.5", "high"), ["high"]],
		["line.asc", GRID.replace("ncols 3\nnrows 2", "ncols 6\nnrows 1"), ["2"]],
		["vast.asc", GRID.replace("ncols 3\nnrows 2", "ncols 20000\nnrows 20000"), ["16385"]],
		["photo.jpg", random_bytes(100), []],
	]:
		var file_name = "x" + case[0].md5_text().left(6) + "." + case[0].get_extension()
		check(HeightmapData.load_file(write_file(file_name, case[1])) == null, "no " + case[0])
		check_logged_once([file_name] + case[2])
	for path in [temp_path("absent.png"), "res://absent.png", temp_path("")]:
		check(HeightmapData.load_file(path) == null, "nothing from " + path)
		check_logged_once([path])
	check_growth({live_blobs = 0}, "after failures")


func test_the_id_follows_the_bytes_and_the_options_but_not_the_path():
	var bytes = random_bytes(32)
	var path = write_file("one.r16", bytes)
	var first = HeightmapData.load_file(path)
	var id = first.get_blob_id()
	var copy = HeightmapData.load_file(write_file("elsewhere/two.R16", bytes))
	check_equal(copy.get_blob_id(), id, "the id of a copy")
	check_growth({builds = 1}, "for two files with the same bytes")
	for options in [{big_endian = true}, {size = Vector2i(8, 2)}]:
		check(HeightmapData.load_file(path, options).get_blob_id() != id, "another id for options")
	bytes[31] ^= 1
	check(HeightmapData.load_file(write_file("one.r16", bytes)).get_blob_id() != id, "another id")


func test_a_file_is_decoded_once_and_then_read_from_the_cache():
	var path = write_file("site.asc", GRID)
	HeightmapData.load_file(path)
	var data = HeightmapData.load_file(path)
	check_growth({builds = 1, disk_hits = 1}, "for two loads")
	check_all_near(data.get_samples(), GRID_SAMPLES, 0.0, "the samples")
	check_equal(data.get_cell_size(), Vector2(30, 30), "the cell size")


func test_the_properties_may_be_set_in_any_order_before_the_first_use():
	var path = write_file("field.r16", random_bytes(24))
	var data = configure(HeightmapData.new(), {file = path, big_endian = true})
	data.raw_size = Vector2i(4, 3)
	check_growth({builds = 0}, "before the first use")
	var loaded = HeightmapData.load_file(path, {size = Vector2i(4, 3), big_endian = true})
	check_equal(data.get_blob_id(), loaded.get_blob_id(), "the id")
	check_equal(
		[loaded.file, loaded.raw_size, loaded.big_endian], [path, Vector2i(4, 3), true], "settings"
	)


func test_a_provider_follows_a_reload_and_a_change_of_file():
	var grounds = [hills(Vector2i(9, 9)), hills(Vector2i(12, 12)), hills(Vector2i(5, 5))]
	var data = HeightmapData.load_file(_write_ground("a.r32", grounds[0]))
	var terrain = add(TerrainProvider3D.new(), {heightmap = data})
	_write_ground("a.r32", grounds[1])
	check_heights(terrain, grounds[0], "the heights before the reload")
	data.reload()
	check_heights(terrain, grounds[1], "the heights after it")
	data.file = _write_ground("b.r32", grounds[2])
	check_heights(terrain, grounds[2], "the heights of another file")


func test_the_last_good_ground_stays_when_a_file_fails():
	var ground = hills(Vector2i(9, 9))
	var data = HeightmapData.load_file(_write_ground("field.r32", ground))
	var terrain = add(TerrainProvider3D.new(), {name = "Terrain", heightmap = data})
	check_heights(terrain, ground, "the first heights")
	write_file("field.r32", random_bytes(7))
	data.reload()
	await _check_fails_once(terrain, ground, "field.r32")
	terrain.heightmap = configure(HeightmapData.new(), {file = temp_path("absent.tif")})
	await _check_fails_once(terrain, ground, "absent.tif")

	var mended = hills(Vector2i(6, 6))
	terrain.heightmap.file = _write_ground("mended.r32", mended)
	check_heights(terrain, mended, "the mended heights")
	check_equal(terrain.get_warnings(), PackedStringArray(), "the warnings")


func _check_fails_once(terrain, ground, file_name):
	check_heights(terrain, ground, "the heights without " + file_name)
	await frames(3)
	check_logged_once([file_name])
	check(file_name in "".join(terrain.get_warnings()), "a warning about " + file_name)


func _check_entry(data, entry):
	check_equal(data.get_size(), Vector2i(entry.width, entry.height), "the size of " + entry.file)
	var extremes = data.get_height_range()
	var actual = [extremes.x, extremes.y]
	var expected = [entry.min, entry.max]
	for sample in entry.samples:
		actual.append(data.get_sample(sample.column, sample.row))
		expected.append(sample.raw)
	var scaled = expected.map(func(raw): return raw / entry.full_scale)
	check_all_near(actual, scaled, 2e-7 * scaled[1], "the values of " + entry.file)
	var holes = 0
	for sample in data.get_samples():
		holes += int(is_nan(sample))
	check_equal(holes, int(entry.nodata_count), "the holes of " + entry.file)


func _write_ground(file_name, ground):
	return write_file(file_name, ground.samples.to_byte_array())


## Four pixels, each a list of one or of three bytes.
func _write_png(file_name, pixels):
	var bytes = PackedByteArray(pixels.reduce(func(all, pixel): return all + pixel))
	var format = Image.FORMAT_L8 if bytes.size() == 4 else Image.FORMAT_RGB8
	var image = Image.create_from_data(2, 2, false, format, bytes)
	return write_file(file_name, image.save_png_to_buffer())
