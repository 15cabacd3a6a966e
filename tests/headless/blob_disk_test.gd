extends "res://support/blob_case.gd"
## The cache's folder: what goes there, and that no damage to it gives a wrong result.

const BlobWork = preload("res://processes/blob_work.gd")

var _bytes = "the content of a blob".to_utf8_buffer()


func test_a_freed_blob_is_read_back_and_not_built_again():
	var id = blob_of("kept", _bytes).get_id()
	check_equal(files_on_disk(), [id + ".blob"], "the files")
	check_equal(blob_of("kept", PackedByteArray()).get_bytes(), _bytes, "the bytes by recipe")
	check_equal(BlobCache.try_get(id).get_bytes(), _bytes, "the bytes by id")
	check_growth({builds = 1, disk_hits = 2, memory_hits = 0, live_blobs = 0}, "after two reads")


func test_a_file_has_the_documented_layout():
	var id = blob_of("layout", _bytes).get_id()
	var file = FileAccess.get_file_as_bytes(_path(id))
	check_equal(file.slice(0, 8).get_string_from_ascii(), "GEODBLOB", "the magic number")
	check_equal([file.decode_u32(8), file.decode_u32(12)], [1, 1], "the version and the parts")
	check_equal(file.slice(16, 48).hex_encode(), id, "the id")
	check_equal(file.decode_u64(80), _bytes.size(), "the part's length")
	check_equal(file.slice(80 + 40 + 32), _bytes, "the part")


func test_a_file_cut_at_any_length_or_lengthened_costs_a_rebuild():
	var file = FileAccess.get_file_as_bytes(_path(blob_of("victim", _bytes).get_id()))
	var cut = range(file.size()).map(func(length): return file.slice(0, length))
	_check_rebuilt_from(cut + [file + PackedByteArray([0])])


func test_a_flipped_bit_in_any_byte_costs_a_rebuild():
	var file = FileAccess.get_file_as_bytes(_path(blob_of("victim", _bytes).get_id()))
	_check_rebuilt_from(range(file.size()).map(func(index): return _flip(file, index)))


func test_another_blobs_file_under_its_name_costs_a_rebuild():
	var other = blob_of("other", PackedByteArray([1])).get_id()
	_check_rebuilt_from([FileAccess.get_file_as_bytes(_path(other))])


func test_a_damaged_heightmap_is_built_again_in_every_storage():
	for storage in 4:
		var descriptor = configure(HeightmapDescriptor.new(), {resolution = 100, storage = storage})
		var samples = HeightmapData.from_descriptor(descriptor).get_samples()
		var id = descriptor.get_blob_id()
		var file = FileAccess.get_file_as_bytes(_path(id))
		var versions = [file.slice(0, file.size() / 2), _flip(file, file.size() - 1)]
		for _flips in 4:
			versions.append(_flip(file, random.randi() % file.size()))
		mark_stats()
		for version in versions + [file]:
			write_file("blobs/%s.blob" % id, version)
			check(HeightmapData.from_descriptor(descriptor).get_samples() == samples, "the heights")
		check_growth({builds = versions.size(), disk_hits = 1, live_blobs = 0}, "in %d" % storage)


func test_a_folder_that_is_deleted_is_made_again():
	var id = blob_of("victim", _bytes).get_id()
	DirAccess.remove_absolute(_path(id))
	check_equal(DirAccess.remove_absolute(BlobCache.directory), OK, "removing the folder")
	check_equal(blob_of("victim", _bytes).get_bytes(), _bytes, "the bytes")
	check_growth({builds = 2}, "without the file")
	check_equal(files_on_disk(), [id + ".blob"], "the files")


func test_an_unusable_folder_costs_rebuilds_and_one_warning():
	# Permissions do not stop root, but nobody can make a folder inside a file.
	BlobCache.directory = write_file("plain file", "").path_join("blobs")
	for _attempt in 3:
		check_equal(blob_of("homeless", _bytes).get_bytes(), _bytes, "the bytes")
	check_equal(BlobCache.put("homeless", _bytes).get_bytes(), _bytes, "the bytes put")
	check_growth({builds = 3, disk_hits = 0}, "without a folder")
	check_logged_once(["plain file"])


func test_an_empty_directory_turns_the_disk_off():
	var folder = BlobCache.directory
	var id = blob_of("before", _bytes).get_id()
	BlobCache.directory = ""
	check(BlobCache.try_get(id) == null, "nothing to be read")
	blob_of("during", _bytes)
	BlobCache.directory = folder
	check_equal(files_on_disk(), [id + ".blob"], "the files")


func test_the_directory_may_be_a_user_path():
	BlobCache.directory = "user://geodesic/blobs of a test"
	check_equal(BlobCache.directory, "user://geodesic/blobs of a test", "the directory")
	var path = _path(blob_of("at home", _bytes).get_id())
	check_equal(DirAccess.remove_absolute(path), OK, "removing " + path)
	DirAccess.remove_absolute(BlobCache.directory)


func test_past_the_limit_the_files_used_longest_ago_are_deleted():
	var content = random_bytes(10_000)
	BlobCache.max_disk_bytes = 55_000
	var ids = []
	for index in 7:
		ids.append(blob_of(index, content).get_id())
		# Far enough apart for the file system's clock to tell the uses apart.
		OS.delay_msec(20)
		check(BlobCache.try_get(ids[0]) != null, "the blob in use to stay on disk")
		OS.delay_msec(20)
	var kept = ids.map(func(id): return FileAccess.file_exists(_path(id)))
	check_equal(kept.slice(0, 3) + [kept[6]], [true, false, false, true], "the files kept")
	check(kept.count(true) <= 5, "at most five files, not %s" % [kept])


func test_eviction_leaves_other_files_and_live_blobs_alone():
	var other_files = ["notes.txt", "save.blob", "draft.tmp", "ab".repeat(32) + ".png"]
	for unrelated in other_files:
		write_file("blobs/" + unrelated, random_bytes(2000))
	BlobCache.max_disk_bytes = 1000
	var content = random_bytes(600)
	var blobs = range(4).map(func(index): return blob_of(index, content))
	check(not FileAccess.file_exists(_path(blobs[0].get_id())), "the first file to be deleted")
	check_equal(BlobCache.try_get(blobs[0].get_id()).get_bytes(), content, "the live blob")
	for unrelated in other_files:
		check(unrelated in files_on_disk(), unrelated + " to stay")


func test_a_negative_limit_is_refused():
	BlobCache.max_disk_bytes = -1
	check_logged_once(["max_disk_bytes"])
	check_equal(BlobCache.max_disk_bytes, 2 << 30, "the limit")


func test_samples_edits_walkability_and_changed_meshes_stay_off_the_disk():
	var ball = add_mesh(configure(SphereMesh.new(), {radius = 0.321}))
	capture().trace_ray(Vector3.UP, Vector3.DOWN)
	var terrain = add(TerrainProvider3D.new(), {descriptor = HeightmapDescriptor.new()})
	terrain.get_height(0, 0)
	var files = files_on_disk()
	check(terrain.descriptor.get_blob_id() + ".blob" in files, "the recipe on disk")

	terrain.set_heights(Rect2i(3, 3, 1, 1), PackedFloat32Array([5]))
	terrain.set_walkability(Vector2i(2, 1), PackedByteArray([0, 1]))
	HeightmapData.from_samples(Vector2i(2, 2), PackedFloat32Array([1, 2, 3, 4]))
	ball.mesh.radius = 0.432
	capture().trace_ray(Vector3.UP, Vector3.DOWN)
	check_equal(files_on_disk(), files, "the files")


func test_what_is_made_anew_in_every_frame_leaves_no_files():
	var lasting = HeightmapData.from_descriptor(HeightmapDescriptor.new())
	var ball = add_mesh(null)
	var terrain = add(TerrainProvider3D.new(), {descriptor = HeightmapDescriptor.new()})
	terrain.descriptor.octaves = 1
	var trail = PackedByteArray()
	trail.resize(200_000)
	for frame in 30:
		ball.mesh = configure(SphereMesh.new(), {radius = 0.5 + frame * 0.001})
		capture().trace_ray(Vector3.UP, Vector3.DOWN)
		terrain.descriptor.offset.x = frame
		blob_of(frame, trail)
		await frames(1)
	check(growth("builds") > 90, "three builds a frame")
	check(lasting.get_blob_id() + ".blob" in files_on_disk(), "the lasting recipe on disk")
	# A busy machine may make a build slow enough to be worth a file.
	check(files_on_disk().size() < 5, "hardly any files, not %d" % files_on_disk().size())
	var last = terrain.descriptor.get_blob_id() + ".blob"
	await until(func(): return last in files_on_disk(), "the recipe that stayed to be written")


func test_a_second_process_builds_nothing():
	var digest = BlobWork.work(self)
	check(growth("builds") > BlobWork.RECIPE_COUNT, "this process to build")
	var report = _report(run_godot("res://processes/blob_work.gd", [BlobCache.directory]))
	check_equal(report.digest, digest, "the digest")
	check_equal(int(report.stats.builds), 0, "the second process's builds")
	check(report.stats.disk_hits > BlobWork.RECIPE_COUNT, "it to read the disk")
	check_equal(report.directory, "user://geodesic/blobs", "the directory that it started with")


func test_processes_may_fill_one_folder_at_once():
	var options = godot_options("res://processes/blob_work.gd", [BlobCache.directory])
	var endings = await on_threads(2, func(_index): return execute_godot(options))
	var digest = BlobWork.work(self)
	check_growth({builds = 0}, "after the others")
	for ending in endings:
		check_equal(_report(check_clean_exit(ending)).digest, digest, "the digest")
	var leftovers = files_on_disk().filter(func(file): return not file.ends_with(".blob"))
	check_equal(leftovers, [], "the temporary files left")


func test_a_process_that_is_killed_while_it_writes_leaves_nothing_wrong():
	var options = godot_options("res://processes/blob_work.gd", [BlobCache.directory])
	var child = OS.execute_with_pipe(OS.get_executable_path(), options)
	await until(func(): return not files_on_disk().is_empty(), "the first file")
	OS.kill(child.pid)
	var digest = BlobWork.work(self)
	BlobCache.directory = ""
	check_equal(digest, BlobWork.work(self), "the digest")


func _report(output):
	return JSON.parse_string(output.get_slice("report ", 1).get_slice("\n", 0))


func _path(id):
	return BlobCache.directory.path_join(id + ".blob")


func _flip(file, index):
	var flipped = file.duplicate()
	flipped[index] ^= 1 << (random.randi() % 8)
	return flipped


func _check_rebuilt_from(damaged_files):
	var id = blob_of("victim", _bytes).get_id()
	mark_stats()
	for file in damaged_files:
		write_file("blobs/%s.blob" % id, file)
		check(BlobCache.try_get(id) == null, "no blob from " + file.hex_encode())
		check_equal(blob_of("victim", _bytes).get_bytes(), _bytes, "the bytes")
	check_growth({builds = damaged_files.size(), disk_hits = 0}, "from damaged files")
	check(BlobCache.try_get(id) != null, "the rebuild to mend the file")
