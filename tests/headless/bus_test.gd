extends "res://support/scene_case.gd"
## What films and probes publish on the bus, and what probes read from it.


func test_the_bus_holds_the_latest_snapshot_until_it_is_cleared():
	check(FrameSnapshotBus.get_snapshot() == null, "an empty bus at first")
	for id in [7, 8]:
		add_box()
		var snapshot = capture()
		FrameSnapshotBus.publish(snapshot, id)
		check_equal(FrameSnapshotBus.get_snapshot().get_hash(), snapshot.get_hash(), "the hash")
		check_equal(FrameSnapshotBus.get_frame_id(), id, "the frame id")
	FrameSnapshotBus.clear()
	check(FrameSnapshotBus.get_snapshot() == null, "an empty bus after clearing")
	check(FrameSnapshotBus.get_world_snapshot(get_world_3d()) == null, "no snapshot of this world")


func test_a_listener_may_read_the_bus_while_it_publishes():
	var ids = _record_publications()
	FrameSnapshotBus.publish(capture(), 41)
	add_film().render_now()
	check_equal(ids, [41, Engine.get_process_frames()], "the ids heard")


func test_render_now_publishes_the_whole_world():
	add_box({name = "Box"})
	add_film({}, add(Node3D.new())).render_now()
	var snapshot = FrameSnapshotBus.get_world_snapshot(get_world_3d())
	check_equal(Array(snapshot.get_instance_paths()), ["Test/Box"], "the paths")


func test_each_world_keeps_its_own_snapshot():
	var other = add_world()
	add_field({name = "Here"})
	add_field({name = "There"}, other)
	add_film().render_now()
	add_film({}, other).render_now()
	var here = FrameSnapshotBus.get_world_snapshot(get_world_3d())
	var there = FrameSnapshotBus.get_world_snapshot(other.find_world_3d())
	check_equal(_field_names(here), ["Here"], "this world's fields")
	check_equal(_field_names(there), ["There"], "the other world's fields")
	check_equal(_field_names(FrameSnapshotBus.get_snapshot()), ["There"], "the latest fields")


func test_films_and_probes_share_one_capture_a_frame():
	add_field()
	for _copy in 2:
		add_film({live = true})
		add(FieldProbe3D.new())
	await frames(2)
	var ids = _record_publications()
	var first = Engine.get_process_frames()
	await frames(6)
	check_equal(ids, range(first, first + 6), "the frames published")


func test_nothing_is_captured_without_a_live_film_or_a_probe():
	add_field()
	add_film()
	await frames(3)
	check(FrameSnapshotBus.get_snapshot() == null, "an empty bus")


func test_a_probe_reads_the_fields_that_act_where_it_is():
	add_field({name = "Near", amp = 0.5})
	add_field({name = "Far", position = Vector3(20, 0, 0)})
	# Inside this one's bounding box, but outside its sphere.
	add_field({name = "Corner", position = Vector3(5.5, 4.5, 0)})
	var probe = add(FieldProbe3D.new(), {position = Vector3(1, 0, 0)})
	await frames(2)
	check_near(probe.get_accel(), Vector3(0.4, 0, 0), 0.00001, "the bend")
	check(probe.get_kmax() >= 0.4, "kmax to bound the bend")
	check_equal(Array(probe.get_field_paths()), ["Test/Near"], "the fields")
	check_equal(probe.get_frame_id(), Engine.get_process_frames() - 1, "the frame id")


func test_a_probe_follows_a_moving_field():
	var field = add_field({amp = 0.5})
	var probe = add(FieldProbe3D.new())
	for distance in [1.0, 2.0, 6.0]:
		field.position.y = distance
		await frames(2)
		var expected = Vector3.DOWN * 0.5 * maxf(1.0 - distance / 5.0, 0.0)
		check_near(probe.get_accel(), expected, 0.00001, "the bend at %s m" % distance)


func test_a_probe_reads_only_its_own_world():
	var other = add_world()
	add_field({amp = 0.5})
	add_field({amp = 1.0}, other)
	var here = add(FieldProbe3D.new(), {position = Vector3(1, 0, 0)})
	var there = add(FieldProbe3D.new(), {position = Vector3(1, 0, 0)}, other)
	await frames(2)
	check_near(here.get_accel().x, 0.4, 0.00001, "the bend here")
	check_near(there.get_accel().x, 0.8, 0.00001, "the bend there")


func test_a_probe_reads_nothing_from_an_empty_bus():
	add_field()
	var probe = add(FieldProbe3D.new(), {position = Vector3(1, 0, 0)})
	await frames(2)
	FrameSnapshotBus.clear()
	check_equal(probe.get_accel(), Vector3.ZERO, "the bend")
	check_equal(probe.get_kmax(), 0.0, "kmax")
	check_equal(probe.get_field_paths().size(), 0, "the field count")


func test_the_published_snapshot_equals_a_rebuild_under_random_edits():
	var film = add_film({film_size = Vector2i.ONE})
	var scene = add(Node3D.new(), {name = "Scene"})
	var other = add_world()
	var edits = ["add", "add", "add", "free", "rename", "reparent", "move", "hide", "edit", "exile"]
	for step in 300:
		var made = []
		for _edit in random.randi_range(1, 3):
			made.append(random_item(edits))
			_edit_tree(made.back(), scene, other)
		if step % 7 == 0:
			await frames(1)
		film.render_now()
		var published = FrameSnapshotBus.get_snapshot()
		var rebuilt = SceneSnapshot.capture(get_tree().root)
		var subject = " at step %d, after %s" % [step, made]
		var drawn = _drawn_paths(scene)
		check_equal(Array(published.get_instance_paths()), drawn, "the paths" + subject)
		if not check_equal(published.get_hash(), rebuilt.get_hash(), "the hash" + subject):
			return


func _edit_tree(edit, scene, other_world):
	var nodes = scene.find_children("*", "", true, false)
	if edit == "add" or nodes.is_empty():
		var parent = random_item(nodes + [scene, scene])
		var node = random_item([add_box, add_box, add_field, _add_group]).call({}, parent)
		node.name = _random_name()
		return
	var node = random_item(nodes)
	match edit:
		"free":
			node.free()
		"rename":
			node.name = _random_name()
		"reparent":
			var hosts = nodes.filter(
				func(host): return host != node and not node.is_ancestor_of(host)
			)
			node.reparent(random_item(hosts + [scene]), false)
		"move":
			node.transform = Transform3D(random_rotation(), random_vector(5.0))
		"hide":
			node.visible = not node.visible
		"edit":
			if node is MeshInstance3D:
				node.mesh.size = Vector3.ONE + random_vector(0.5)
				node.material_override = material_of(Color(random.randf(), 0, 0))
			elif node is FieldSource3D:
				node.amp = random.randf()
		"exile":
			if other_world.get_child_count() > 0:
				other_world.get_child(0).reparent(scene, false)
			node.reparent(other_world, false)


func _drawn_paths(scene):
	var paths = []
	for node in scene.find_children("*", "MeshInstance3D", true, false):
		if node.is_visible_in_tree():
			paths.append(str(get_tree().root.get_path_to(node)))
	paths.sort()
	return paths


func _add_group(properties, parent):
	return add(Node3D.new(), properties, parent)


func _random_name():
	return random_item(["A", "A b", "a", "N"]) + str(random.randi_range(0, 20))


func _field_names(snapshot):
	return Array(snapshot.get_field_paths()).map(func(path): return path.get_file())


## Returns an array that gains the bus's frame id at each publication.
func _record_publications():
	var ids = []
	var listener = func(..._arguments): ids.append(FrameSnapshotBus.get_frame_id())
	FrameSnapshotBus.published.connect(listener)
	tree_exiting.connect(func(): FrameSnapshotBus.published.disconnect(listener))
	return ids
