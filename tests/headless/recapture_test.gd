extends "res://support/scene_case.gd"
## A film's capture keeps what has not changed, and must still be what a fresh capture would be.

const STATIC = &"geodesic_static"

var _film
var _made = 0


func test_after_any_edits_it_equals_a_fresh_capture():
	var meshes = [BoxMesh.new(), PrismMesh.new(), QuadMesh.new()]
	var materials = [null, material_of(Color.RED), material_of(Color.BLUE), unshaded(Color.GREEN)]
	var nodes = [add(Node3D.new(), {name = "Level"})]
	var edits = [
		func(node): nodes.append(_add_prop(random_item(meshes), node)),
		func(node): nodes.append(_add_prop(random_item(meshes), node.get_parent())),
		func(node): nodes.append(_add_prop(random_item(meshes), nodes[0])),
		func(node): nodes.append(add(OmniLight3D.new(), {name = _next_name()}, node)),
		func(node): node.free(),
		func(node): node.name = _next_name(),
		func(node): node.reparent(nodes[0]),
		func(node): node.position = random_vector(5.0),
		func(node): node.basis = random_rotation(),
		func(node): node.visible = not node.visible,
		func(node): node.layers = random.randi_range(1, 7),
		func(node): node.set(&"mesh", random_item(meshes + [null])),
		func(node): node.set(&"material_override", random_item(materials)),
		func(node): node.set(&"material_overlay", random_item(materials)),
		func(node): node.set(&"surface_material_override/0", random_item(materials)),
		func(node): node.set(&"cast_shadow", random.randi_range(0, 3)),
		func(node): node.set(&"transparency", random_item([0.0, 0.5])),
		func(node): node.set(&"visibility_range_end", random_item([0.0, 9.0])),
		func(_node): random_item(meshes).material = random_item(materials),
		func(_node): meshes[0].size = Vector3.ONE + random_vector(0.5),
		func(_node): materials[1].albedo_color = Color(random.randf(), 0, 0),
		func(_node): materials[2].next_pass = random_item([null, materials[3]]),
	]
	var wrong = []
	for step in 400:
		for _edit in random.randi_range(0, 3):
			nodes.assign(nodes.filter(is_instance_valid))
			while nodes.size() < 12:
				nodes.append(_add_prop(meshes[0], nodes[0]))
			random_item(edits).call(random_item(nodes.slice(1)))
		if not _is_fresh():
			wrong.append(step)
	check_equal(wrong, [], "the steps whose capture differs")


func test_a_snapshot_that_is_held_never_changes():
	var boxes = range(300).map(func(_index): return _add_prop(BoxMesh.new(), self))
	var held = []
	for step in 12:
		random_item(boxes).position = random_vector(9.0)
		var snapshot = _latest()
		if step % 3 == 0:
			held.append([snapshot, snapshot.get_geometry_bounds()])
	for pair in held:
		check(pair[0].get_geometry_bounds() == pair[1], "the bounds that it had")


func test_a_static_node_is_read_again_only_on_request():
	var level = _add_static_level()
	var box = level.get_child(0)
	var before = _latest().get_hash()
	box.position.x += 1.0
	box.layers = 2
	check_equal(_latest().get_hash(), before, "the hash after a move")
	SceneSnapshot.refresh_static(level)
	check(_is_fresh(), "the move once it is refreshed")
	box.position.x += 1.0
	level.remove_from_group(STATIC)
	check(_is_fresh(), "a move once it is not static")
	level.add_to_group(STATIC)
	before = _latest().get_hash()
	box.position.x += 1.0
	check_equal(_latest().get_hash(), before, "the hash once it is static again")


func test_static_nodes_still_come_go_hide_and_follow_their_resources():
	var level = _add_static_level()
	var box = level.get_child(0)
	var lens = add_field({name = "Lens"}, level)
	var edits = {
		"an added node": func(): _add_prop(PrismMesh.new(), level),
		"a freed node": func(): level.get_child(1).free(),
		"a new name": func(): box.name = "Renamed",
		"a hidden node": func(): box.hide(),
		"a shown node": func(): box.show(),
		"a hidden level": func(): level.hide(),
		"a shown level": func(): level.show(),
		"an edited material": func(): box.material_override.albedo_color = Color.BLUE,
		"an edited mesh": func(): box.mesh.size.x = 3.0,
		"a field that moves": func(): lens.position.y = 2.0,
	}
	for edit in edits:
		var before = _latest().get_hash()
		edits[edit].call()
		check(_latest().get_hash() != before and _is_fresh(), "the capture to follow " + edit)


func test_static_nodes_follow_every_resource_that_they_show():
	var level = _add_static_level()
	var gradient = Gradient.new()
	var paints = configure(GradientTexture2D.new(), {gradient = gradient})
	var atlas = configure(AtlasTexture.new(), {atlas = paints, region = Rect2(0, 0, 8, 8)})
	add(Sprite3D.new(), {texture = atlas}, level)
	var sheet = SpriteFrames.new()
	[paints, atlas].map(func(texture): sheet.add_frame(&"default", texture))
	var animated = add(AnimatedSprite3D.new(), {sprite_frames = sheet}, level)
	var font = configure(FontVariation.new(), {base_font = ThemeDB.fallback_font})
	add(Label3D.new(), {text = "ab", font = font}, level)
	var shape = BoxShape3D.new()
	add(CollisionShape3D.new(), {shape = shape}, add(StaticBody3D.new(), {}, level))
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, BoxMesh.new())
	add(GridMap.new(), {mesh_library = library}, level).set_cell_item(Vector3i.ZERO, 0)
	var many = configure(MultiMesh.new(), {mesh = BoxMesh.new(), instance_count = 2})
	many.buffer = [1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 3, 0, 1, 0, 0]
	add(MultiMeshInstance3D.new(), {multimesh = many}, level)
	var proxy = add_box({name = "Proxy", visibility_range_begin = 2.0})
	add_box({visibility_parent = ^"../../Proxy"}, level)
	# A mesh that is freed would be noticed for that.
	var kept = [library.get_item_mesh(0), many.mesh, QuadMesh.new()]
	var edits = {
		"a sprite's picture": func(): gradient.set_color(0, Color.RED),
		"an atlas's region": func(): atlas.region = Rect2(8, 8, 4, 4),
		"an animation": func(): animated.frame = 1,
		"a font": func(): font.spacing_glyph = 9,
		"a shape": func(): shape.size.x = 4.0,
		"an item's mesh": func(): library.set_item_mesh(0, PrismMesh.new()),
		"an item's place": func(): library.set_item_mesh_transform(0, Transform3D.FLIP_X),
		"a MultiMesh's mesh": func(): many.mesh = kept[2],
		"its buffer": func(): many.buffer = [1, 0, 0, 7, 0, 1, 0, 0, 1, 0, 0, 3, 0, 1, 0, 0],
		"its count": func(): many.visible_instance_count = 1,
		"a visibility parent's range": func(): proxy.visibility_range_begin = 5.0,
		"a hidden visibility parent": func(): proxy.hide(),
	}
	for edit in edits:
		var before = _latest().get_hash()
		edits[edit].call()
		check(_latest().get_hash() != before and _is_fresh(), "the capture to follow " + edit)


func test_a_visibility_parent_is_followed_wherever_it_is_set():
	var near = add_box({name = "Near", visibility_range_begin = 2.0})
	var far = add_box({name = "Far", visibility_range_begin = 9.0})
	var top = add(Node3D.new())
	var middle = add(Node3D.new(), {}, top)
	_latest()
	var sprite = add(Sprite3D.new(), {texture = GradientTexture2D.new()})
	sprite.texture.gradient = Gradient.new()
	for node in [top, middle, _add_prop(BoxMesh.new(), middle), sprite]:
		for path in [node.get_path_to(near), node.get_path_to(far), ^""]:
			var before = _latest().get_hash()
			node.visibility_parent = path
			check(_latest().get_hash() != before and _is_fresh(), "%s on %s" % [path, node])


func test_one_node_may_leave_the_static_group_as_another_joins():
	var level = _add_static_level()
	var other = add(Node3D.new())
	_latest()
	level.remove_from_group(STATIC)
	other.add_to_group(STATIC)
	level.position.x = 1.0
	check(_is_fresh(), "the move")


func test_refreshing_nothing_is_an_error():
	SceneSnapshot.refresh_static(null)
	check_logged_once(["refresh_static", "null"])


func _add_static_level():
	var level = add(Node3D.new(), {name = "Level"})
	level.add_to_group(STATIC)
	for _index in 4:
		_add_prop(BoxMesh.new(), level).material_override = material_of(Color.RED)
	return level


func _add_prop(mesh, parent):
	return add_mesh(mesh, {name = _next_name(), position = random_vector(5.0)}, parent)


func _next_name():
	_made += 1
	return "N%d_%d" % [random.randi_range(0, 99), _made]


func _latest():
	if _film == null:
		_film = add_film({name = "Film", film_size = Vector2i(4, 4)})
	_film.render_now()
	return FrameSnapshotBus.get_snapshot()


func _is_fresh():
	var kept = _latest()
	var fresh = SceneSnapshot.capture(get_tree().root)
	return (
		kept.get_hash() == fresh.get_hash()
		and kept.get_geometry_instance_ids() == fresh.get_geometry_instance_ids()
		and kept.get_mesh_count() == fresh.get_mesh_count()
		and kept.get_material_count() == fresh.get_material_count()
	)
