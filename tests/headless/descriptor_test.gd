extends "res://support/terrain_case.gd"
## Recipes: their ids, their heights and their limits.

const DEFAULTS = {
	resolution = 257,
	world_size = 256.0,
	max_height = 32.0,
	offset = Vector2.ZERO,
	seed = 0,
	frequency = 0.01,
	octaves = 4,
	lacunarity = 2.0,
	gain = 0.5,
	storage = 0,
}
const CHANGES = {
	resolution = 66,
	world_size = 200.0,
	max_height = 31.0,
	offset = Vector2(0, 9),
	seed = 1,
	frequency = 0.011,
	octaves = 5,
	lacunarity = 2.1,
	gain = 0.4,
}


func test_a_new_descriptor_has_the_documented_defaults():
	var descriptor = HeightmapDescriptor.new()
	for property in DEFAULTS:
		check_near(descriptor[property], DEFAULTS[property], 0.000001, property)
	check(descriptor.noise == null, "no noise")
	var ways = ["INLINE", "SHARED", "PACKED", "READ_ONLY"]
	for number in ways.size():
		var constant = "STORAGE_" + ways[number]
		check(ClassDB.class_has_integer_constant("HeightmapDescriptor", constant), constant)
		check_equal(
			ClassDB.class_get_integer_constant("HeightmapDescriptor", constant), number, constant
		)


func test_the_id_is_known_without_building():
	var id = recipe().get_blob_id()
	check_equal(recipe({resolution = 16385}).get_blob_id().length(), 64, "the length of an id")
	check_growth({builds = 0, live_blobs = 0}, "for ids")
	check_equal(HeightmapData.from_descriptor(recipe()).get_blob_id(), id, "the heightmap's id")


func test_every_input_changes_the_id_and_the_heights():
	var descriptor = recipe()
	var id = descriptor.get_blob_id()
	var samples = _samples(descriptor)
	for property in CHANGES:
		var old = descriptor[property]
		descriptor[property] = CHANGES[property]
		check(descriptor.get_blob_id() != id, property + " to change the id")
		check(_samples(descriptor) != samples, property + " to change the heights")
		descriptor[property] = old
		check_equal(descriptor.get_blob_id(), id, "the id after restoring " + property)


func test_the_sign_of_zero_and_the_resources_name_do_not_change_the_id():
	var minus_zero = PackedByteArray([0, 0, 0, 0x80]).decode_float(0)
	var other = recipe({offset = Vector2(minus_zero, minus_zero), gain = minus_zero})
	other.resource_name = "Hills"
	check_equal(other.get_blob_id(), recipe({gain = 0.0}).get_blob_id(), "the id")


func test_heights_spread_between_zero_and_max_height():
	for properties in [{octaves = 1}, {octaves = 16, gain = 1.0}, {seed = -7, max_height = 900.0}]:
		var descriptor = recipe(properties.merged({frequency = 0.047}))
		var samples = Array(_samples(descriptor))
		check(samples.all(func(height): return is_finite(height)), "finite heights")
		check(samples.min() >= 0.0, "no height below zero for %s" % properties)
		check(samples.max() <= descriptor.max_height, "none above max_height for %s" % properties)
		var spread = (samples.max() - samples.min()) / descriptor.max_height
		check(spread > 0.25, "hills for %s, not a spread of %s" % [properties, spread])


func test_resolution_and_offset_choose_samples_of_one_landscape():
	var whole = HeightmapData.from_descriptor(recipe({resolution = 129, world_size = 128.0}))
	var part = recipe({resolution = 17, world_size = 32.0, offset = Vector2(20, -30)})
	var expected = ReferenceTerrain.new(
		Vector2i(17, 17), func(column, row): return whole.get_sample(68 + 2 * column, 18 + 2 * row)
	)
	check_all_near(_samples(part), expected.samples, 0.0001, "the heights")
	var cell_size = HeightmapData.from_descriptor(part).get_cell_size()
	check_equal(cell_size, Vector2(2, 2), "the cell size")


func test_the_four_storages_give_the_same_heights_under_different_ids():
	var ground = ground_of(recipe({resolution = 150}))
	var ids = {}
	for storage in 4:
		var descriptor = recipe({resolution = 150, storage = storage})
		ids[descriptor.get_blob_id()] = true
		check(_samples(descriptor) == ground.samples, "the samples built in %d" % storage)
		mark_stats()
		var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor})
		check_heights(terrain, ground, "the heights read back in %d" % storage)
		check_growth({builds = 0, disk_hits = 1}, "in %d" % storage)
		terrain.free()
		check_growth({live_blobs = 0, live_bytes = 0}, "after freeing %d" % storage)
	check_equal(ids.size(), 4, "the number of ids")


func test_a_noise_resource_is_read_in_metres():
	var noise = configure(FastNoiseLite.new(), {seed = 3, frequency = 0.03})
	var properties = {resolution = 70, world_size = 138.0, offset = Vector2(11, -5), noise = noise}
	var height = func(column, row):
		return (noise.get_noise_2d(2 * column - 69 + 11, 2 * row - 69 - 5) * 0.5 + 0.5) * 32.0
	var expected = ReferenceTerrain.new(Vector2i(70, 70), height).samples
	check_all_near(_samples(recipe(properties)), expected, 0.0001, "the heights")


func test_a_noise_resource_takes_the_place_of_the_perlin_settings_in_the_id():
	var id = recipe({noise = FastNoiseLite.new()}).get_blob_id()
	check(id != recipe().get_blob_id(), "noise to change the id")
	var unused = recipe({noise = FastNoiseLite.new(), seed = 4, octaves = 2})
	check_equal(unused.get_blob_id(), id, "the id with other Perlin settings")
	unused.noise.seed = 4
	check(unused.get_blob_id() != id, "the noise's seed to change the id")


func test_a_provider_follows_edits_to_its_descriptor_and_its_noise():
	var descriptor = recipe()
	var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor})
	check_heights(terrain, ground_of(descriptor), "the first heights")
	for property in CHANGES:
		descriptor[property] = CHANGES[property]
		check_heights(terrain, ground_of(descriptor), "the heights after " + property)
	descriptor.noise = FastNoiseLite.new()
	check_heights(terrain, ground_of(descriptor), "the heights of noise")
	descriptor.noise.seed = 9
	check_heights(terrain, ground_of(descriptor.duplicate(true)), "the heights of edited noise")


func test_a_provider_stops_following_a_descriptor_that_it_has_given_up():
	var old = recipe()
	var terrain = add(TerrainProvider3D.new(), {descriptor = old})
	terrain.descriptor = recipe({seed = 1})
	old.seed = 2
	await frames(2)
	check_heights(terrain, ground_of(recipe({seed = 1})), "the heights")
	var last = terrain.descriptor
	terrain.free()
	last.seed = 3


func test_a_heightmap_does_not_change_with_the_descriptor_that_made_it():
	var descriptor = recipe()
	var data = HeightmapData.from_descriptor(descriptor)
	descriptor.seed = 1
	check_equal(data.get_blob_id(), recipe().get_blob_id(), "the id")
	check(data.get_samples() == _samples(recipe()), "the same samples")


func test_bad_values_are_refused_and_the_ground_stays():
	var descriptor = recipe()
	var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor})
	check_refused(descriptor, "resolution", [1, 0, -5, 16386], ["2", "16385"])
	check_refused(descriptor, "octaves", [0, 17], ["1", "16"])
	check_refused(descriptor, "world_size", [0.0, -1.0, NAN, INF])
	for property in ["max_height", "frequency", "lacunarity", "gain"]:
		check_refused(descriptor, property, [NAN, INF, -INF])
	check_refused(descriptor, "max_height", [-1.0])
	check_refused(descriptor, "offset", [Vector2(NAN, 0), Vector2(0, INF)])
	check_refused(descriptor, "storage", [-1, 4])
	check_heights(terrain, ground_of(recipe()), "the heights")


func test_the_smallest_recipes_make_ground():
	var descriptor = recipe({resolution = 2, octaves = 1, offset = Vector2(3, 7)})
	var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor})
	check_heights(terrain, ground_of(descriptor), "the heights of one cell")
	descriptor.max_height = 0.0
	check_equal(terrain.get_height(1, 2), 0.0, "the height with no max_height")


func test_no_descriptor_gives_no_heightmap():
	check(HeightmapData.from_descriptor(null) == null, "no heightmap")
	check_logged_once(["descriptor"])


func _samples(descriptor):
	return HeightmapData.from_descriptor(descriptor).get_samples()
