extends "res://support/blob_case.gd"
## What has been released keeps working. A failure here is fixed in the addon, never in `promises`.

const Api = preload("res://promises/api.gd")
const StoredFixtures = preload("res://promises/keepsakes.gd")


func test_the_script_api_is_the_one_that_is_listed():
	var listed = FileAccess.get_file_as_string("res://promises/api.txt").split("\n", false)
	var present = Api.listing()
	var gone = Array(listed).filter(func(line): return line not in present)
	check_equal(gone, [], "what was released and has gone or changed")
	var added = present.filter(func(line): return line not in listed)
	check_equal(added, [], "what promises/write.gd has yet to list")


func test_stored_scenes_open_whole():
	for release in _releases():
		for extension in ["tscn", "scn"]:
			var scene = add(load("%s/scene.%s" % [release.folder, extension]).instantiate())
			for name in release.expected.get_section_keys("scene"):
				_check_values(scene.get_node(name), release.expected.get_value("scene", name))
			var terrain = scene.get_node("TerrainProvider3D")
			_check_heights(terrain.get_heightmap_data(), release)
			var cells = terrain.get_walkability().get_bytes()
			check_equal(cells, PackedByteArray([0, 1]), "the walkability")
			scene.free()


func test_stored_resources_open_whole():
	for release in _releases():
		var descriptor = load(release.folder + "/descriptor.tres")
		_check_values(descriptor, release.expected.get_value("resource", "descriptor"))
		_check_heights(load(release.folder + "/from_recipe.tres"), release)
		var data = load(release.folder + "/from_samples.tres")
		check_equal(data.get_size(), Vector2i(4, 3), "the size")
		var samples = PackedFloat32Array(StoredFixtures.SAMPLES).to_byte_array()
		check_equal(data.get_samples().to_byte_array(), samples, "the samples")


func test_cached_blobs_are_found_and_not_built_again():
	for release in _releases():
		for file in DirAccess.get_files_at(release.folder + "/blobs"):
			var bytes = FileAccess.get_file_as_bytes(release.folder + "/blobs/" + file)
			write_file("blobs/" + file, bytes)
		mark_stats()
		var blob = blob_of(StoredFixtures.RECIPE, "built again".to_ascii_buffer())
		check_equal(blob.get_bytes().get_string_from_ascii(), "kept", "the blob")
		var descriptor = load(release.folder + "/descriptor.tres")
		_check_heights(HeightmapData.from_descriptor(descriptor), release)
		check_growth({builds = 0, disk_hits = 2}, "from the stored cache")


func test_saved_states_load_whole():
	for release in _releases():
		var state_of = func(type):
			return FileAccess.get_file_as_bytes("%s/%s.state" % [release.folder, type])
		for type in release.expected.get_section_keys("state"):
			var node = add(ClassDB.instantiate(type))
			check(node.load_state(state_of.call(type)), "the state of a %s to load" % type)
			_check_values(node, release.expected.get_value("state", type))
		# The scene holds the blobs that the terrain's state names.
		var scene = add(load(release.folder + "/scene.tscn").instantiate())
		_check_heights(scene.get_node("TerrainProvider3D").get_heightmap_data(), release)
		var terrain = add(TerrainProvider3D.new())
		check(terrain.load_state(state_of.call("TerrainProvider3D")), "the terrain's state to load")
		_check_heights(terrain.get_heightmap_data(), release)
		check(not terrain.is_walkable(10, 0, 0) and terrain.is_walkable(-10, 0, 0), "its cells")
		scene.free()


func _releases():
	var releases = []
	for name in DirAccess.get_directories_at("res://promises"):
		releases.append({folder = "res://promises/" + name, expected = ConfigFile.new()})
		releases[-1].expected.load(releases[-1].folder + "/expected.cfg")
	return releases


func _check_values(object, values):
	for key in values:
		var subject = "%s.%s" % [object.get_class(), key]
		if values[key] is float:
			# Godot writes text with fewer digits.
			check_near(object.get(key), values[key], 1e-7 * absf(values[key]), subject)
		else:
			check_equal(object.get(key), values[key], subject)


func _check_heights(data, release):
	check_equal(data.get_samples(), release.expected.get_value("blob", "samples"), "the heights")
