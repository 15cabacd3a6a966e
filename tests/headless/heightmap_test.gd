extends "res://support/terrain_case.gd"
## HeightmapData made of samples, and the blobs behind it.


func test_samples_come_back_bit_for_bit_at_any_size():
	for size in [Vector2i(2, 2), Vector2i(64, 65), Vector2i(66, 129), Vector2i(200, 2)]:
		var ground = hills(size)
		var data = ground.to_heightmap()
		check_equal(data.get_size(), size, "the size")
		check_equal(data.get_cell_size(), Vector2.ONE, "the cell size")
		check(data.get_samples() == ground.samples, "the samples at %s" % size)
		check(
			ReferenceTerrain.new(size, data.get_sample).samples == ground.samples,
			"each at %s" % size
		)


func test_the_height_range_leaves_out_holes():
	var data = HeightmapData.from_samples(Vector2i(3, 2), [NAN, -2.5, 7.0, 1.0, NAN, 3.0])
	check_equal(data.get_height_range(), Vector2(-2.5, 7), "the range")
	check(is_nan(data.get_sample(1, 1)), "a hole")


func test_the_id_follows_the_samples_and_their_shape():
	var samples = PackedFloat32Array([1, 2, 3, 4, 5, 6])
	var data = HeightmapData.from_samples(Vector2i(3, 2), samples)
	var id = data.get_blob_id()
	check_equal(HeightmapData.from_samples(Vector2i(3, 2), samples).get_blob_id(), id, "the id")
	check(HeightmapData.from_samples(Vector2i(2, 3), samples).get_blob_id() != id, "another shape")
	samples[5] = 6.000001
	check(HeightmapData.from_samples(Vector2i(3, 2), samples).get_blob_id() != id, "other samples")
	check_equal(data.get_sample(2, 1), 6.0, "the first heightmap's sample")


func test_a_heightmap_is_one_blob_more_than_its_distinct_tiles():
	var ground = hills(Vector2i(193, 129))
	var maps = [ground.to_heightmap(), ground.to_heightmap()]
	check_growth({live_blobs = 7}, "for six tiles held twice")
	check_near(growth("live_bytes") / (4.0 * 193 * 129), 1.25, 0.25, "the bytes for each byte")
	maps.clear()
	check_growth({live_blobs = 0, live_bytes = 0}, "after freeing")
	maps.append(
		ReferenceTerrain.new(Vector2i(193, 129), func(_column, _row): return 2.0).to_heightmap()
	)
	check_growth({live_blobs = 2}, "for six equal tiles")


func test_a_heightmaps_id_gives_a_shared_blob_that_anchors_it():
	var ground = hills()
	var data = ground.to_heightmap()
	var id = data.get_blob_id()
	var blob = BlobCache.try_get(id)
	data = null
	check_equal(blob.get_id(), id, "the id")
	check(blob.get_bytes() == ground.samples.to_byte_array(), "the samples as floats")
	check(BlobCache.try_get(id) != null, "the heightmap to be anchored")
	blob = null
	check(BlobCache.try_get(id) == null, "the heightmap to be gone")


func test_a_recipes_id_finds_its_heightmap_on_disk():
	var samples = HeightmapData.from_descriptor(recipe({resolution = 70})).get_samples()
	check_growth({builds = 1, live_blobs = 0}, "after freeing")
	var blob = BlobCache.try_get(recipe({resolution = 70}).get_blob_id())
	check(blob != null and blob.get_bytes() == samples.to_byte_array(), "the samples as floats")


func test_bad_samples_are_refused():
	for case in [
		[Vector2i(2, 2), [1, 2, 3], ["4", "3"]],
		[Vector2i(2, 2), [1, 2, 3, 4, 5], ["4", "5"]],
		[Vector2i(1, 4), [1, 2, 3, 4], ["2"]],
		[Vector2i(-2, -2), [1, 2, 3, 4], ["2"]],
		[Vector2i.ZERO, [], ["2"]],
		[Vector2i(65536, 65536), [], ["16385"]],
		[Vector2i(2, 2), [1, 2, INF, 4], ["finite"]],
	]:
		check(HeightmapData.from_samples(case[0], case[1]) == null, "nothing from %s" % [case])
		check_logged_once(case[2])


func test_a_sample_outside_the_heightmap_is_an_error():
	var data = hills(Vector2i(5, 3)).to_heightmap()
	for sample in [Vector2i(-1, 0), Vector2i(0, -1), Vector2i(5, 0), Vector2i(0, 3)]:
		check(is_nan(data.get_sample(sample.x, sample.y)), "NaN at %s" % sample)
		check_logged_once()


func test_a_new_heightmap_has_no_heights():
	var data = HeightmapData.new()
	check_equal(data.get_size(), Vector2i.ZERO, "the size")
	check_equal(data.get_blob_id(), "", "the id")
	check_equal(data.get_samples(), PackedFloat32Array(), "the samples")
