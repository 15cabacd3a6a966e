extends "res://support/optics_case.gd"
## Wormholes into other worlds, and the snapshot's table of them.

const PORTAL = {chart = Wormhole3D.CHART_PORTAL}
const EYE = Vector3(0, 0, 3)
const ASIDE = Vector3(30, 0, 0)


func test_a_child_scene_has_its_own_sky():
	var child = _add_child_scene("Gate")
	add(WorldEnvironment.new(), {environment = plain_environment(Color.RED)})
	add(WorldEnvironment.new(), {environment = plain_environment(Color.GREEN)}, child)
	var film = add_ray_film(EYE, Vector3.FORWARD, {fov = 90.0})
	for row in [[null, Color.RED], [plain_environment(Color.BLUE), Color.BLUE]]:
		film.environment = row[0]
		var image = render(film, FilmCamera3D.VIEW_BEAUTY)
		check_near(Picture.center(image), Color.GREEN, 0.001, "the sky through the mouth")
		check_near(image.get_pixel(0, 0), row[1], 0.001, "the sky beside it")


func test_the_cameras_exposure_overrides_that_of_a_child_scene():
	var child = _add_child_scene("Gate")
	var exposed = func(by):
		return configure(CameraAttributesPractical.new(), {exposure_multiplier = by})
	var sky = sky_of(configure(ProceduralSkyMaterial.new(), {sun_angle_max = 0.0}))
	add(WorldEnvironment.new(), {environment = sky, camera_attributes = exposed.call(2.0)}, child)
	var sun = {rotation = Vector3(-0.05, PI, 0), light_angular_distance = 20.0}
	add(DirectionalLight3D.new(), sun, child)
	var film = add_ray_film(EYE, Vector3(0, 0.01, -1), {fov = 90.0})
	for row in [[null, 4.0], [exposed.call(0.5), 0.25]]:
		film.attributes = row[0]
		check_near(
			Picture.center(render(film, FilmCamera3D.VIEW_BEAUTY)).r, row[1], 0.001, "the sun"
		)


func test_each_world_is_lit_by_its_own_lights():
	var child = _add_child_scene("Gate")
	for row in [[self, Color.RED, Color.BLACK], [child, Color.GREEN, Color.BLUE]]:
		add(WorldEnvironment.new(), {environment = plain_environment(Color.BLACK, row[2])}, row[0])
		var sun = {light_color = row[1], light_specular = 0.0, shadow_enabled = true}
		add(DirectionalLight3D.new(), sun, row[0])
		add_wall(
			30.0,
			{position = Vector3(0, 0, -3), material_override = material_of(Color.WHITE)},
			row[0]
		)
	var film = add_ray_film(EYE, Vector3.FORWARD, {fov = 90.0})
	var image = render(film, FilmCamera3D.VIEW_BEAUTY)
	check_near(Picture.center(image), Color.CYAN, 0.01, "the wall in the child scene")
	check_near(image.get_pixel(0, 0), Color.RED, 0.01, "the wall here")

	add_box({position = Vector3(0, 0, 9)})
	check_near(Picture.center(film.render_now()), Color.CYAN, 0.01, "it with a blocker here")
	add_box({position = Vector3(0, 0, 9)}, child)
	check_near(Picture.center(film.render_now()), Color.BLUE, 0.01, "it with a blocker there")


func test_each_world_bends_light_by_its_own_fields():
	var child = _add_child_scene("Gate")
	var lens = {metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 2.0}
	add_field(lens.merged({position = Vector3(1, 0, -5)}))
	check_both(EYE, Vector3.FORWARD, escape(Vector3.FORWARD), "a lens behind the mouth")
	add_field(lens.merged({position = Vector3(-1, 0, -5)}), child)
	check_both(EYE, Vector3.FORWARD, escape(Optics.turned(PI / 6.0)), "a lens in the child scene")
	check_equal(capture().accel_at(Vector3(-2, 0, -5)), Vector3.ZERO, "its bend in this world")


func test_hits_name_their_world_and_its_instance():
	var child = _add_child_scene("Gate")
	add_wall(30.0, {name = "Here", position = Vector3(0, 0, -2)})
	add_box({name = "Box", position = ASIDE}, child)
	var wall = add_wall(30.0, {name = "There", position = Vector3(0, 0, -3)}, child)
	var film = add_ray_film(EYE, Vector3.FORWARD, {fov = 90.0})
	for ray in [capture().trace_ray(EYE, Vector3.FORWARD), film.pick(Vector2(1.5, 1.5))]:
		check_equal([ray.node, ray.scene_id], [wall, 1], "the node and its world")
		check_equal(Array(ray.crossing_scene_ids), [1], "the worlds entered")
	var image = render(film, FilmCamera3D.VIEW_INSTANCE)
	for row in [[Picture.center(image), 1, "There"], [image.get_pixel(0, 0), 0, "Here"]]:
		if check_equal(int(row[0].g), row[1], "the scene id"):
			var paths = FrameSnapshotBus.get_snapshot().get_scene(row[1]).get_instance_paths()
			check_equal(paths[int(row[0].r)].get_file(), row[2], "the instance")
	wall.hide()
	var sky = Picture.center(film.render_now())
	check_equal([sky.r, sky.g], [-1.0, 1.0], "the instance and world of the child's sky")


func test_terrain_and_discs_are_drawn_in_a_child_scene():
	var child = _add_child_scene("Gate")
	var samples = PackedFloat32Array([0, 0, 0, 0])
	var ground = {heightmap = HeightmapData.from_samples(Vector2i(2, 2), samples)}
	ground.merge({cell_size = Vector2(8, 8), position = Vector3(0, -2, 0)})
	add(TerrainProvider3D.new(), ground, child)
	var landing = hit(Vector3(0.1, -2, 0.2))
	check_both(Vector3(0.1, 3, 0.2), Vector3.DOWN, landing, "terrain")
	var hole = add_black_hole({position = Vector3(1, 2, 0), mass = 0.1, r_outer = 0.5}, child)
	add(AccretionDisk3D.new(), {}, hole)
	check_both(Vector3(0, -3, 0), Vector3.UP, hit(Vector3(0, 2, 0)), "a disc")


func test_the_table_lists_mouths_and_worlds_in_the_order_of_their_paths():
	var second = _add_child_scene("B", {position = ASIDE, throat_radius = 2.0, chart = 0})
	var first = _add_child_scene("A")
	add_field({name = "InFirst"}, first)
	add_field({name = "InSecond"}, second)
	add(Wormhole3D.new(), {name = "C", position = -ASIDE})
	add_mouths({name = "D", position = ASIDE * 2.0}, {name = "E", position = ASIDE * 3.0})
	add_field({}, add_world())

	var snapshot = capture()
	check_equal(Array(snapshot.get_wormhole_paths()), ["A", "B", "C", "D", "E"], "the paths")
	var table = snapshot.get_wormholes()
	check_equal(table.map(func(row): return row.scene_id), [1, 2, -1, 0, 0], "where they lead")
	check_equal([table[1].center, table[1].throat_radius], [ASIDE, 2.0], "a centre and radius")
	check_equal([table[0].chart, table[1].chart], [1, 0], "the charts")
	check_equal([snapshot.get_scene_count(), snapshot.get_scene_id()], [3, 0], "the count and id")
	check_equal(snapshot.get_field_paths().size(), 0, "the fields of this world")
	for row in [[1, "InFirst"], [2, "InSecond"]]:
		var scene = snapshot.get_scene(row[0])
		check_equal(
			[scene.get_scene_count(), scene.get_scene_id()], [3, row[0]], "its count and id"
		)
		check_equal(scene.get_field_paths()[0].get_file(), row[1], "its field")
		check_equal(scene.get_wormholes()[0].scene_id, 0, "the way back")
	for id in [-1, 3]:
		check(snapshot.get_scene(id) == null, "no scene %d" % id)
		check_logged_once()


func test_a_child_snapshot_traces_from_its_own_world_and_outlives_the_parent():
	var child = _add_child_scene("Gate")
	var wall = add_wall(2.0, {position = Vector3(0, 0, -3)})
	var scene = capture().get_scene(1)
	child.free()
	var ray = scene.trace_ray(EYE, Vector3.FORWARD)
	check_equal([ray.node, ray.scene_id], [wall, 0], "the hit back in the parent")
	check_equal(scene.trace_ray(EYE, Vector3.BACK).scene_id, 1, "the world of a ray that stays")


func test_worlds_may_nest_and_form_a_cycle():
	var worlds = [self, add_world(), null]
	worlds[2] = add(SubViewport.new(), {own_world_3d = true}, worlds[1])
	var entrances = worlds.map(func(world): return add(Wormhole3D.new(), PORTAL, world))
	for index in 3:
		var behind = PORTAL.merged({position = Vector3(0, 0, 6)})
		link_mouth(entrances[index], add(Wormhole3D.new(), behind, worlds[(index + 1) % 3]))
	var snapshot = capture()
	check_equal(snapshot.get_scene_count(), 3, "the worlds")
	var ray = snapshot.trace_ray(EYE, Vector3.FORWARD)
	check_equal(Array(ray.crossing_scene_ids).slice(0, 5), [1, 2, 0, 1, 2], "the worlds entered")
	check_both(EYE, Vector3.FORWARD, {status = EXHAUSTED}, "the cycle")
	add_wall(1.0, {position = Vector3(0, 0, 2)}, worlds[2])
	check_equal(
		pixel_along(EYE, Vector3.FORWARD, FilmCamera3D.VIEW_INSTANCE).g, 2.0, "the world seen"
	)


func test_a_viewport_that_shares_this_world_is_no_child_scene():
	var shared = add(SubViewport.new())
	add_mouths(PORTAL, PORTAL.merged({position = ASIDE}), shared)
	add_wall(1.0, {position = ASIDE - EYE})
	check_equal(capture().get_scene_count(), 1, "the worlds")
	check_both(EYE, Vector3.FORWARD, hit(ASIDE - EYE).merged({length = 5.0}), "the same world")


func test_a_snapshot_holds_at_most_64_worlds():
	for index in 66:
		_add_child_scene("Gate%02d" % index, {position = Vector3(3 * index, 0, 0)})
	var snapshot = capture()
	messages.claim(["64"])
	check_equal(snapshot.get_scene_count(), 64, "the worlds")
	var ids = snapshot.get_wormholes().map(func(row): return row.scene_id)
	check_equal(ids, range(1, 64) + [-1, -1, -1], "where the mouths lead")
	var last = pixel_along(Vector3(3 * 62, 0, 3), Vector3.FORWARD, FilmCamera3D.VIEW_INSTANCE)
	messages.claim(["64"])
	check_equal(last.g, 63.0, "the last world in the film")


func test_the_hash_follows_mouths_and_the_content_of_child_scenes():
	var child = _add_child_scene("Gate", {chart = Wormhole3D.CHART_ELLIS, r_outer = 10.0})
	var mouth = get_node("Gate")
	var box = add_box({name = "Box"}, child)
	var unrelated = add_box({name = "Box"}, add_world())
	var original = capture().get_hash()
	unrelated.position = ASIDE
	check_equal(capture().get_hash(), original, "the hash after an edit out of reach")
	for edit in [
		[mouth, "position", Vector3.ONE],
		[mouth, "throat_radius", 2.0],
		[mouth, "r_outer", 4.0],
		[mouth, "bounded", false],
		[mouth, "edge_fade", 0.5],
		[mouth, "chart", Wormhole3D.CHART_PORTAL],
		[mouth, "other_mouth", NodePath()],
		[mouth.get_partner(), "rotation", Vector3.UP],
		[box, "position", Vector3.ONE],
	]:
		var old = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		check(capture().get_hash() != original, "%s to change the hash" % edit[1])
		edit[0].set(edit[1], old)
		check_equal(capture().get_hash(), original, "the hash after restoring %s" % edit[1])


func test_the_hash_ignores_the_order_in_which_worlds_were_added():
	var digests = []
	for labels in [["A", "B"], ["B", "A"]]:
		for label in labels:
			var child = _add_child_scene(label, {position = ASIDE * "AB".find(label)})
			add_box({name = "In" + label}, child)
		digests.append(capture().get_hash())
		for node in get_children():
			node.free()
	check_equal(digests[0], digests[1], "the hash")


func test_a_live_film_follows_a_child_scene_until_it_is_freed():
	var child = _add_child_scene("Gate")
	var film = add_ray_film(EYE, Vector3.FORWARD, {live = true})
	await live_frames(film)
	add_box({position = -EYE}, child)
	await live_frames(film)
	var published = FrameSnapshotBus.get_world_snapshot(get_world_3d())
	check_equal(published.trace_ray(EYE, Vector3.FORWARD).status, HIT, "the status with a new box")
	child.free()
	await live_frames(film)
	check_equal(FrameSnapshotBus.get_snapshot().get_scene_count(), 1, "the worlds left")
	check_both(EYE, Vector3.FORWARD, {status = EXHAUSTED}, "a freed world")


## Adds a world whose origin is joined to a mouth of this one, by a portal unless told otherwise.
func _add_child_scene(label, properties = {}):
	var child = add_world({name = "World" + label})
	var near = properties.merged(PORTAL).merged({name = label})
	add_mouths(near, {name = "Back", chart = near.chart}, child)
	return child
