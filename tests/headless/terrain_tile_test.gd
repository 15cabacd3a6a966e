extends "res://support/terrain_case.gd"
## Edits are saved as tile files beside their scene, and no fault of those loses more.


func test_a_save_writes_only_the_changed_tiles_and_the_next_only_the_new_ones():
	var terrain = _edited(1025)
	for file_name in ["level.tscn", "level.scn"]:
		var scene = save_scene(terrain, file_name)
		check(FileAccess.get_file_as_bytes(scene).size() < 6000, "a small scene")
		_check_same(_open(scene), terrain)
	var files = _tile_files("level")
	check_equal(files.size(), 4 + 4 + 4 + 4, "the tiles of heights, a layer, cells and plants")
	terrain.sculpt(TerrainProvider3D.SCULPT_LOWER, Vector3(288, 0, 288), 5.0, 1.0)
	var reopened = _open(save_scene(terrain, "level.tscn"))
	check_equal(_tile_files("level").size(), files.size() + 1, "the files after one more dab")
	reopened.sculpt(TerrainProvider3D.SCULPT_LOWER, Vector3(-288, 0, 288), 5.0, 1.0)
	_check_same(_open(save_scene(reopened, "level.tscn")), reopened)
	check_equal(_tile_files("level").size(), files.size() + 2, "the files after reopening")
	check_equal(reopened.get_warnings(), PackedStringArray(), "the warnings")


func test_a_scene_under_a_new_name_has_its_own_tiles_even_if_they_were_never_read():
	var terrain = _edited()
	var scene = ResourceLoader.load(save_scene(terrain, "first.tscn"))
	check_equal(ResourceSaver.save(scene, temp_path("second.tscn")), OK, "saving")
	DirAccess.rename_absolute(temp_path("first_terrain"), temp_path("gone"))
	_check_same(_open(temp_path("second.tscn")), terrain)


func test_a_scene_may_be_moved_alone_or_with_its_folder():
	var terrain = _edited()
	DirAccess.rename_absolute(save_scene(terrain, "level.tscn"), temp_path("moved.tscn"))
	_check_same(_open(temp_path("moved.tscn")), terrain)
	DirAccess.rename_absolute(temp_path("level_terrain"), temp_path("moved_terrain"))
	_check_same(_open(temp_path("moved.tscn")), terrain)


func test_copies_bundles_and_resources_of_their_own_are_whole():
	var terrain = _edited()
	_check_same(add(terrain.duplicate()), terrain)
	var id = terrain.heightmap.get_blob_id()
	check_equal(terrain.heightmap.duplicate(true).get_blob_id(), id, "the id of a copy")
	for case in [["heights.tres", 0], ["bundle.res", ResourceSaver.FLAG_BUNDLE_RESOURCES]]:
		check_equal(
			ResourceSaver.save(terrain.heightmap, temp_path(case[0]), case[1]), OK, "saving"
		)
		check_equal(load(temp_path(case[0])).get_blob_id(), id, "the id in " + case[0])
	check_equal([_tile_files("heights").size(), _tile_files("bundle").size()], [4, 0], "the files")


func test_a_missing_or_damaged_tile_is_named_and_survives_a_save():
	var terrain = _edited()
	save_scene(terrain, "level.tscn")
	var files = _tile_files("level")
	for index in files.size():
		var good = FileAccess.get_file_as_bytes(files[index])
		var bad = [null, good.slice(0, good.size() / 2), good.duplicate(), PackedByteArray()][
			index % 4
		]
		if index % 4 == 2:
			bad[bad.size() / 2] ^= 1
		_store(files[index], bad)
		var copy = _open(temp_path("level.tscn"))
		var warnings = copy.get_warnings() + copy.get_child(0).get_warnings()
		check_logged_once([files[index].get_file(), "damaged" if bad != null else "missing"])
		check(warnings.size() == 1 and files[index] in warnings[0], "a warning that names it")
		copy.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3(100, 0, 100), 5.0, 1.0)
		copy.paint(1, Vector3(100, 0, 100), 5.0, 1.0)
		DirAccess.copy_absolute(temp_path("level.tscn"), temp_path("backup"))
		save_scene(copy, "level.tscn")
		var now = FileAccess.get_file_as_bytes(files[index]) if bad != null else null
		check(now == bad and FileAccess.file_exists(files[index]) == (bad != null), "no new file")
		_store(files[index], good)
		check_equal(_read(_open(temp_path("level.tscn"))), _read(terrain), "the restored terrain")
		DirAccess.copy_absolute(temp_path("backup"), temp_path("level.tscn"))


func test_a_tile_that_is_damaged_while_its_scene_is_open_is_saved_under_a_new_name():
	var terrain = _edited()
	save_scene(terrain, "level.tscn")
	var file = _tile_files("level")[0]
	_store(file, "<<<<<<< HEAD".to_ascii_buffer())
	_check_same(_open(save_scene(terrain, "level.tscn")), terrain)
	check_logged_once([file.get_file(), "damaged"])
	check_equal(FileAccess.get_file_as_string(file), "<<<<<<< HEAD", "the damaged file")


func test_tiles_go_into_the_scene_if_their_folder_cannot_be_made():
	var terrain = _edited()
	write_file("level_terrain", "a file is in the way")
	var scene = save_scene(terrain, "level.tscn")
	check_equal(messages.claim(["level_terrain", "cannot be written"]), 4, "an error for each kind")
	_check_same(_open(scene), terrain)


func test_a_full_disk_leaves_the_last_good_terrain():
	if OS.get_name() != "Linux":
		skip("the size of files is limited with a Linux shell")
		return
	var terrain = _edited()
	var scene = save_scene(terrain, "level.tscn")
	var options = godot_options("res://processes/terrain_saver.gd", [scene, 1])
	# In blocks of 512 bytes: no room for the scene, and room for the scene but for no tile.
	for blocks in [1, 12]:
		var lines = ["trap '' XFSZ", "ulimit -f %d" % blocks, 'exec "$@"']
		var output = []
		var limiter = write_file("limit.sh", "\n".join(lines))
		OS.execute("sh", [limiter, OS.get_executable_path()] + options, output, true)
		check(
			"was not saved" in output[0] and "failed: true" in output[0], "an error: " + output[0]
		)
		_check_same(_open(scene), terrain)
	check(_tile_files("level").all(func(it): return it.ends_with(".tile")), "no half of a file")


func test_a_kill_in_mid_save_leaves_a_whole_terrain():
	var terrain = _edited()
	var scene = save_scene(terrain, "level.tscn")
	var options = godot_options("res://processes/terrain_saver.gd", [scene, 100_000])
	var rise = 0.0
	for _kill in 6:
		var before = FileAccess.get_file_as_string(scene)
		var process = OS.create_process(OS.get_executable_path(), ["--quiet"] + options)
		await until(func(): return FileAccess.get_file_as_string(scene) != before, "a save")
		OS.delay_usec(random.randi_range(0, 60_000))
		OS.kill(process)
		var copy = _open(scene)
		var rises = range(-120, 121, 60).map(
			func(x): return roundf(copy.get_height(x, -x) - terrain.get_height(x, -x))
		)
		check(rises.min() == rises.max() and rises[0] > rise, "one whole save, not %s" % [rises])
		rise = rises[0]


func test_a_list_from_a_later_release_or_with_a_path_in_it_is_refused_and_kept():
	var text = FileAccess.get_file_as_string(save_scene(_edited(), "level.tscn"))
	var name = _tile_files("level")[0].get_file().get_basename()
	for case in [['"version": 1', '"version": 9', "version 9", 4], [name, "../x", "damaged", 1]]:
		var copy = _open(write_file("later.tscn", text.replace(case[0], case[1])))
		check_equal(messages.claim([case[2]]), case[3], "the errors")
		check(case[1] in FileAccess.get_file_as_string(save_scene(copy, "again.tscn")), "the list")


func test_an_edit_of_a_file_outside_the_project_does_not_need_that_file():
	var path = write_file("field.r32", hills(Vector2i(130, 130)).samples.to_byte_array())
	var terrain = add(TerrainProvider3D.new(), {heightmap = HeightmapData.load_file(path)})
	terrain.set_heights(Rect2i(3, 3, 1, 1), [7.0])
	var scene = save_scene(terrain, "level.tscn")
	DirAccess.remove_absolute(path)
	check_equal(_open(scene).heightmap.get_blob_id(), terrain.heightmap.get_blob_id(), "the id")


func test_only_tiles_that_no_saved_file_names_are_unused():
	var terrain = _edited()
	var scene = save_scene(terrain, "level.tscn")
	DirAccess.copy_absolute(scene, temp_path("backup.tscn"))
	terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3(5, 0, 5), 2.0, 1.0)
	save_scene(terrain, "level.tscn")
	check_equal(TerrainProvider3D.find_unused_tiles(scene).size(), 0, "the unused, with a backup")
	DirAccess.remove_absolute(temp_path("backup.tscn"))
	var unused = TerrainProvider3D.find_unused_tiles(scene)
	check_equal(unused.size(), 1, "the unused tiles")
	DirAccess.remove_absolute(unused[0])
	_check_same(_open(scene), terrain)


func _edited(resolution = 257):
	var descriptor = recipe({resolution = resolution, world_size = resolution - 1.0})
	var layers = layers_of([Color.RED, Color.GREEN])
	var terrain = add(TerrainProvider3D.new(), {descriptor = descriptor, texture_layers = layers})
	var scatter = add(TerrainScatter3D.new(), {mesh = BoxMesh.new(), density = 0.2}, terrain)
	scatter.owner = terrain
	terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3.ZERO, 20.0, 4.0)
	terrain.sculpt(TerrainProvider3D.SCULPT_HOLE, Vector3(9, 0, 9), 2.0, 1.0)
	terrain.paint(1, Vector3(1, 0, 2), 20.0, 0.8)
	terrain.paint_walkability(false, Vector3(2, 0, 1), 9.0)
	scatter.paint(Vector3(-3, 0, 1), 15.0, -1.0)
	return terrain


## With its heights, paint and plants read.
func _open(scene):
	var terrain = add(
		ResourceLoader.load(scene, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
	)
	terrain.save_state()
	terrain.get_children().map(
		func(scatter): return scatter.get_transforms(AABB(Vector3.ZERO, Vector3.ONE))
	)
	return terrain


## All that is around the middle.
func _read(terrain):
	var values = [terrain.get_child(0).get_transforms(AABB(-Vector3.ONE * 50, Vector3.ONE * 100))]
	for x in range(-20, 21, 5):
		for z in range(-20, 21, 5):
			var weight = terrain.get_layer_weight(1, x, z)
			values.append([str(terrain.get_height(x, z)), weight, terrain.is_walkable(x, 0, z)])
	return values.hash()


func _check_same(copy, terrain):
	check_equal(copy.heightmap.get_blob_id(), terrain.heightmap.get_blob_id(), "the heights' id")
	check_equal(_read(copy), _read(terrain), "the ground, the paint and the plants")


func _tile_files(stem):
	var folder = temp_path(stem + "_terrain")
	if not DirAccess.dir_exists_absolute(folder):
		return []
	return Array(DirAccess.get_files_at(folder)).map(folder.path_join)


func _store(path, bytes):
	if bytes == null:
		DirAccess.remove_absolute(path)
	else:
		FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
