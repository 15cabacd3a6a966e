extends "res://support/blob_case.gd"
## Blobs in memory: their ids, their factories and their lifetimes.

var _bytes = PackedByteArray([1, 2, 3])


func test_a_factory_runs_once_while_its_blob_is_held():
	var first = blob_of("maze", _bytes)
	check_growth({builds = 1, memory_hits = 0, disk_hits = 0, live_blobs = 1}, "after a miss")
	var second = blob_of("maze", PackedByteArray([9]))
	check_growth({builds = 1, memory_hits = 1, disk_hits = 0, live_blobs = 1}, "after a hit")
	check_equal(second.get_bytes(), _bytes, "the bytes")
	var id = first.get_id()
	check_equal(second.get_id(), id, "the id")
	check(id.length() == 64 and id.is_valid_hex_number(), "64 hex digits, not " + id)
	check_equal(BlobCache.try_get(id).get_bytes(), _bytes, "the bytes found by id")


func test_the_last_handle_frees_a_blob():
	BlobCache.directory = ""
	var handles = [blob_of("large", random_bytes(100_000))]
	var id = handles[0].get_id()
	handles.append(BlobCache.try_get(id))
	check_near(growth("live_bytes"), 100_000, 1000, "the growth of live_bytes")
	handles.pop_front()
	check_growth({live_blobs = 1}, "with one handle left")
	handles.clear()
	check_growth({live_blobs = 0, live_bytes = 0}, "with none")
	check(BlobCache.try_get(id) == null, "the blob to be gone")
	check_equal(blob_of("large", _bytes).get_bytes(), _bytes, "the bytes of a new build")


func test_a_blob_does_not_change_with_the_arrays_that_went_in_or_came_out():
	var blobs = [blob_of("built", _bytes), BlobCache.put("put", _bytes)]
	_bytes[0] = 77
	for blob in blobs:
		var bytes = blob.get_bytes()
		bytes[1] = 88
		check_equal(blob.get_bytes(), PackedByteArray([1, 2, 3]), "the bytes")


func test_a_blob_may_be_empty():
	check_equal(blob_of("nothing", PackedByteArray()).get_bytes(), PackedByteArray(), "the bytes")
	check_equal(blob_of("nothing", _bytes).get_bytes(), PackedByteArray(), "the bytes read back")


func test_key_order_the_sign_of_zero_and_string_names_make_no_difference():
	var minus_zero = PackedByteArray([0, 0, 0, 0x80]).decode_float(0)
	for pair in [
		[{"a": 1, "b": {"c": 2, "d": 3}}, {"b": {"d": 3, "c": 2}, "a": 1}],
		[{1: "x", "1": "y"}, {"1": "y", 1: "x"}],
		[{&"key": &"value"}, {"key": "value"}],
		[0.0, minus_zero],
		[Vector3(0, 1, 0), Vector3(minus_zero, 1, minus_zero)],
		[Color(0, 0, 0), Color(minus_zero, 0, 0)],
		[Transform3D.IDENTITY, Transform3D(Basis.IDENTITY, Vector3(minus_zero, 0, 0))],
		[PackedFloat32Array([0.0]), PackedFloat32Array([minus_zero])],
		[PackedVector2Array([Vector2.ZERO]), PackedVector2Array([Vector2(0, minus_zero)])],
	]:
		check_equal(_id(pair[1]), _id(pair[0]), "the id of %s" % [pair[1]])


func test_different_recipes_have_different_ids():
	var recipes = [null, false, true, 0, 1, 1.0, 1.0 + 1e-15, -1, 1 << 32, "", "1", "é", "e"]
	recipes += [[], {}, [[]], [null], [1, 2], [2, 1], [[1], 2], [[1, 2]], {1: 2}, {2: 1}]
	recipes += [["ab", "c"], ["a", "bc"], {a = 1, b = 2}, {a = 2, b = 1}]
	recipes += [Vector2(1, 2), Vector2(2, 1), Vector2i(1, 2), Vector3(1, 2, 0), Rect2(1, 2, 3, 4)]
	recipes += [Vector4(1, 2, 3, 4), Color(1, 2, 3, 4), Quaternion(1, 2, 3, 4), Plane(1, 2, 3, 4)]
	recipes += [PackedByteArray([1, 2]), PackedInt32Array([1, 2]), PackedFloat32Array([1, 2])]
	recipes += [PackedStringArray(["ab", "c"]), PackedStringArray(["a", "bc"]), ^"a/b", ^"a/c"]
	var seen = {}
	for recipe in recipes:
		var id = _id(recipe)
		check(id not in seen, "%s to differ from %s" % [var_to_str(recipe), seen.get(id)])
		seen[id] = var_to_str(recipe)


func test_a_resource_counts_by_its_class_and_stored_properties():
	var noise = FastNoiseLite.new()
	var id = _id(noise)
	check_equal(_id(FastNoiseLite.new()), id, "the id of an equal resource")
	noise.seed = 5
	check(_id(noise) != id, "a property to change the id")
	check(_id(Resource.new()) != _id(StyleBoxEmpty.new()), "the class to change the id")
	var texture = configure(GradientTexture1D.new(), {gradient = Gradient.new()})
	id = _id([texture])
	texture.gradient.set_color(0, Color.RED)
	check(_id([texture]) != id, "a nested resource to change the id")


func test_recipes_without_a_lasting_meaning_are_refused():
	var recipes = [NAN, INF, -INF, Vector3(0, NAN, 0), PackedFloat32Array([1, INF]), {NAN: 1}]
	recipes += [self, [{deep = self}], _id, ready, get_world_3d().space]
	for recipe in recipes:
		check(blob_of(recipe, _bytes) == null, "no blob for %s" % [recipe])
		check_logged_once(["recipe"])
	check_growth({builds = 0}, "after refusals")


func test_recipes_nest_at_most_64_deep():
	var nested = 1
	for _level in 64:
		nested = [nested]
	check(blob_of(nested, _bytes) != null, "a blob at 64 levels")
	var endless = []
	endless.append(endless)
	for recipe in [[nested], endless]:
		check(blob_of(recipe, _bytes) == null, "no blob beyond 64 levels")
		check_logged_once(["64"])
	endless.clear()


func test_a_factory_that_returns_no_bytes_fails_and_is_not_remembered():
	for result in [null, "text", [1, 2], PackedFloat32Array([1])]:
		check(blob_of("flaky", result) == null, "no blob from %s" % [result])
		check_logged_once(["PackedByteArray"])
	check(BlobCache.get_or_build("flaky", Callable()) == null, "no blob from no factory")
	check_logged_once(["factory"])
	check_equal(blob_of("flaky", _bytes).get_bytes(), _bytes, "the bytes of a good factory")


func test_factories_may_ask_for_other_blobs():
	check_equal(_count_down(5).get_bytes(), PackedByteArray([0, 1, 2, 3, 4, 5]), "the bytes")
	check_growth({builds = 6}, "after nested builds")


func test_a_factory_that_asks_for_its_own_blob_is_refused():
	var inner = []
	var through_another = func():
		inner.append(blob_of("outer", _bytes))
		return _bytes
	var outer = func():
		inner.append(blob_of("outer", _bytes))
		check_logged_once(["factory", "same blob"])
		BlobCache.get_or_build("middle", through_another)
		check_logged_once(["factory", "same blob"])
		return _bytes
	BlobCache.get_or_build("outer", outer)
	check_equal(inner, [null, null], "the inner results")


func test_put_stores_bytes_under_any_text():
	for id in ["level 1", "Level 1", "../up/and:over", "地形", "x".repeat(1000), "ab".repeat(32)]:
		check(BlobCache.try_get(id) == null, "nothing yet at " + id)
		var blob = BlobCache.put(id, id.to_utf8_buffer())
		check_equal(BlobCache.try_get(id).get_bytes(), id.to_utf8_buffer(), "the bytes")
		var again = BlobCache.try_get(blob.get_id())
		check_equal(again.get_bytes(), id.to_utf8_buffer(), "the bytes found by get_id()")
	check_equal(files_on_disk().size(), 6, "the files in the cache's folder")


func test_put_refuses_an_empty_id():
	check(BlobCache.put("", _bytes) == null, "no blob")
	check_logged_once(["id"])
	check(BlobCache.try_get("") == null, "nothing found")


func test_put_replaces_a_blob_only_once_it_is_no_longer_live():
	var other = PackedByteArray([4, 5, 6])
	var held = BlobCache.put("slot", _bytes)
	check_equal(BlobCache.put("slot", _bytes).get_id(), held.get_id(), "the id of the same content")
	check(BlobCache.put("slot", other) == null, "no blob for other content")
	check_logged_once(["slot"])
	check_growth({live_blobs = 1}, "after three puts")
	held = null
	check_equal(BlobCache.try_get("slot").get_bytes(), _bytes, "the bytes kept on disk")
	check_equal(BlobCache.put("slot", other).get_bytes(), other, "the new bytes")
	check_equal(BlobCache.try_get("slot").get_bytes(), other, "the new bytes on disk")


func test_meshes_are_blobs_that_live_as_long_as_they_are_used():
	var mesh = configure(TorusMesh.new(), {inner_radius = 0.123})
	var nodes = [add_mesh(mesh)]
	var snapshots = [capture()]
	snapshots[0].trace_ray(Vector3.UP, Vector3.DOWN)
	check(growth("live_blobs") > 0 and growth("builds") > 0, "the mesh to be built as blobs")
	mark_stats()
	nodes.append(add_mesh(mesh.duplicate()))
	snapshots.append(capture())
	snapshots[1].trace_ray(Vector3.UP, Vector3.DOWN)
	check_growth({builds = 0, live_blobs = 0, live_bytes = 0}, "for an equal mesh")
	for node in nodes:
		node.free()
	mesh = null
	snapshots.clear()
	await until(_has_shrunk_after_capture, "the mesh's blobs to be freed")


func _has_shrunk_after_capture():
	capture()
	return growth("live_blobs") < 0


func _id(recipe):
	return blob_of(recipe, _bytes).get_id()


func _count_down(level):
	var factory = func():
		var below = _count_down(level - 1).get_bytes() if level > 0 else PackedByteArray()
		return below + PackedByteArray([level])
	return BlobCache.get_or_build(["count", level], factory)
