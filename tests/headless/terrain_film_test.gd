extends "res://support/terrain_case.gd"
## Terrain in snapshots, and light on it.

const HIT = SceneSnapshot.STATUS_HIT
const FROM_ABOVE = {position = Vector3(0, 60, 0), rotation = Vector3(-PI / 2.0, 0, 0)}


func test_a_terrain_is_one_instance_whatever_its_chunks_and_collider():
	var ground = hills().randomize_transform(random)
	var terrain = add_terrain(ground, {name = "Hills", collision_enabled = true})
	add(TerrainProvider3D.new(), {name = "Flat"})
	var digest = capture().get_hash()
	add(Camera3D.new(), {current = true})
	terrain.update_chunks()
	await physics_frames(2)
	var snapshot = capture()
	check_equal(Array(snapshot.get_instance_paths()), ["Hills"], "the instances")
	check_equal(Array(snapshot.get_geometry_instance_ids()), [terrain.get_instance_id()], "the ids")
	check_equal(snapshot.get_hash(), digest, "the hash")
	var bounds = snapshot.get_geometry_bounds()[0]
	check_near(bounds.position, ground.bounds().position, 0.01, "the low corner")
	check_near(bounds.end, ground.bounds().end, 0.01, "the high corner")


func test_the_hash_follows_what_is_traced_and_returns_with_it():
	var ground = hills()
	var terrain = add_terrain(ground, {name = "Hills"})
	var digest = capture().get_hash()
	var edits = {
		position = Vector3(0, 0.001, 0),
		cell_size = Vector2(1, 2),
		height_scale = 1.5,
		layers = 2,
		cast_shadows = false,
		material = material_of(Color.RED),
		visible = false,
		heightmap = hills().to_heightmap(),
	}
	for property in edits:
		var old = terrain[property]
		terrain[property] = edits[property]
		check(capture().get_hash() != digest, property + " to change the hash")
		terrain[property] = old
		check_equal(capture().get_hash(), digest, "the hash after restoring " + property)
	terrain.set_heights(Rect2i(0, 0, 1, 1), [ground.samples[0] + 0.001])
	check(capture().get_hash() != digest, "an edit to change the hash")
	terrain.set_heights(Rect2i(0, 0, 1, 1), [ground.samples[0]])
	configure(terrain, {interpolation = 1, lod_distance = 5.0})
	terrain.set_walkability(Vector2i.ONE, [1])
	check_equal(capture().get_hash(), digest, "the hash with only the queries changed")


func test_trace_ray_meets_the_ground_under_any_translation_yaw_and_scale():
	for mirror in MIRRORS:
		var ground = hills().randomize_transform(random, mirror)
		var terrain = add_terrain(ground)
		var snapshot = SceneSnapshot.capture(terrain)
		var spots = ground.random_spots(300, random)
		var rays = spots.map(
			func(spot):
				var direction = steep_direction() if random.randf() < 0.7 else Vector3.DOWN
				return snapshot.trace_ray(ground.point(spot) - direction * 30.0, direction)
		)
		var hits = rays.map(func(ray): return ray.position)
		check_all_near(hits, spots.map(ground.point), MILLIMETRE, "the hits with signs %s" % mirror)
		var normals = rays.map(func(ray): return ray.normal)
		check_all_near(normals, spots.map(ground.normal), 0.001, "the normals")
		check_equal(rays[0].node, terrain, "the node")


func test_no_ray_leaks_through_an_edge_a_corner_or_a_tile_border():
	var ground = hills()
	add_terrain(ground)
	var snapshot = capture()
	var points = []
	for column in range(124, 133):
		for row in range(124, 133):
			points.append(ground.point(Vector2(column, row) / 2.0))
	for direction in [Vector3.DOWN, Vector3(0.25, -1, 0), Vector3(0.25, -1, -0.25)]:
		var hits = points.map(
			func(point): return snapshot.trace_ray(point - direction * 16.0, direction).position
		)
		check_all_near(hits, points, MILLIMETRE, "the hits along %s" % direction)


func test_the_films_hits_lie_on_the_ground():
	for mirror in MIRRORS:
		var ground = hills().randomize_transform(random, mirror)
		var terrain = add_terrain(ground)
		var film = _add_oblique_film(ground)
		var image = render(film, FilmCamera3D.VIEW_POSITION)
		var endings = Picture.pixels(image).map(image.get_pixelv)
		var hits = endings.filter(func(ending): return int(ending.a) == HIT).map(Picture.xyz)
		check(hits.size() > 0.3 * endings.size(), "many hits with signs %s" % mirror)
		var heights = hits.map(func(hit): return hit.y)
		var expected = hits.map(func(hit): return ground.height(ground.spot_under(hit)))
		check_all_near(heights, expected, MILLIMETRE, "the heights of the hits")
		var queried = hits.map(func(hit): return terrain.get_height(hit.x, hit.z))
		check_all_near(heights, queried, MILLIMETRE, "the queried heights")
		terrain.free()


func test_the_film_sees_what_it_sees_of_the_same_triangles_as_a_mesh():
	var ground = hills(Vector2i(100, 70)).randomize_transform(random)
	ground.cut_hole(Rect2i(50, 20, 20, 9))
	var terrain = add_terrain(ground)
	var film = _add_oblique_film(ground)
	var of_terrain = render(film, FilmCamera3D.VIEW_POSITION)
	terrain.free()
	add_mesh(_mesh_of(ground))
	var of_mesh = render(film, FilmCamera3D.VIEW_POSITION)
	var agreeing = Picture.pixels(of_mesh).map(
		func(at):
			return Picture.same_ray_result(of_terrain.get_pixelv(at), of_mesh.get_pixelv(at), 0.005)
	)
	check_share(agreeing, 0.998, "of pixels in agreement")


func test_curved_rays_end_where_trace_ray_says():
	var ground = hills().randomize_transform(random)
	add_terrain(ground)
	var film = _add_oblique_film(ground)
	configure(film, {film_size = Vector2i(40, 30), tolerance = 0.00002})
	var straight = render(film, FilmCamera3D.VIEW_POSITION)
	var centre = ground.point(Vector2(60, 40))
	add_black_hole({position = centre + Vector3.UP * 8.0, mass = 0.6, r_outer = 25.0})
	add_field({position = ground.point(Vector2(90, 55)), r_outer = 20.0, amp = 0.02})
	var curved = render(film, FilmCamera3D.VIEW_POSITION)
	var snapshot = capture()
	var agreeing = []
	var bent = []
	for pixel in Picture.pixels(curved):
		var start = Picture.ray(film, pixel)
		var ray = snapshot.trace_ray(start.origin, start.direction)
		var end = ray.position if ray.status == HIT else ray.direction
		var expected = Color(end.x, end.y, end.z, ray.status)
		agreeing.append(Picture.same_ray_result(curved.get_pixelv(pixel), expected, 0.05))
		if ray.status == HIT:
			bent.append(not Picture.same_ray_result(straight.get_pixelv(pixel), expected, 1.0))
			check_near(end.y, ground.height(ground.spot_under(end)), MILLIMETRE, "a curved hit")
	check_share(bent, 0.2, "of hits moved by the fields")
	check_share(agreeing, 0.99, "of pixels in agreement")


func test_light_passes_through_holes_and_follows_edits():
	var ground = hills(Vector2i(70, 70))
	var terrain = add_terrain(ground)
	var film = add_film(FROM_ABOVE.merged({projection = Camera3D.PROJECTION_ORTHOGONAL}))
	configure(film, {film_size = Vector2i(16, 16), size = 8.0, view = FilmCamera3D.VIEW_POSITION})
	film.position += Vector3(29.6, 0, 29.55)
	film.render_now()
	for edit in [[Rect2i(64, 64, 1, 1), NAN], [Rect2i(61, 61, 2, 2), 40.0]]:
		terrain.set_heights(edit[0], ground.edit(edit[0], func(_column, _row): return edit[1]))
		var image = film.render_now()
		var seen = []
		var expected = []
		for pixel in Picture.pixels(image):
			seen.append(image.get_pixelv(pixel).g if int(image.get_pixelv(pixel).a) == HIT else NAN)
			expected.append(ground.height(ground.spot_under(Picture.ray(film, pixel).origin)))
		check_all_near(seen, expected, MILLIMETRE, "the heights after an edit to %s" % edit[1])


func test_a_live_film_follows_edits_and_outlives_the_provider():
	var terrain = add_terrain(hills(Vector2i(9, 9)))
	var film = add_film(FROM_ABOVE.merged({live = true, film_size = Vector2i.ONE}))
	await live_frames(film)
	terrain.set_heights(Rect2i(4, 4, 1, 1), [20])
	await live_frames(film)
	var snapshot = FrameSnapshotBus.get_snapshot()
	terrain.free()
	await live_frames(film)
	check_equal(FrameSnapshotBus.get_snapshot().get_instance_paths().size(), 0, "the instances")
	var ray = snapshot.trace_ray(film.position, Vector3.DOWN)
	check_near(ray.position, Vector3(0, 20, 0), MILLIMETRE, "the hit in the older snapshot")


func test_layers_and_visibility_hide_the_terrain():
	var terrain = add_terrain(hills(), {layers = 2})
	var film = add_film(FROM_ABOVE.merged({film_size = Vector2i.ONE}))
	var is_seen = func():
		return int(Picture.center(render(film, FilmCamera3D.VIEW_POSITION)).a) == HIT
	check(is_seen.call(), "a hit")
	check(capture().trace_ray(film.position, Vector3.DOWN, INF, 1).status != HIT, "no masked hit")
	film.cull_mask = 1
	check(not is_seen.call(), "no hit on another layer")
	configure(terrain, {layers = 1, visible = false})
	check(not is_seen.call(), "no hit when hidden")


func test_the_underside_is_culled_as_the_material_says():
	var terrain = add_terrain(hills(), {material = material_of(Color.WHITE)})
	for mirror in MIRRORS:
		terrain.basis = Basis.from_scale(mirror)
		for case in [
			[BaseMaterial3D.CULL_BACK, [true, false]],
			[BaseMaterial3D.CULL_FRONT, [false, true]],
			[BaseMaterial3D.CULL_DISABLED, [true, true]],
		]:
			terrain.material.cull_mode = case[0]
			var hits = [Vector3.DOWN, Vector3.UP].map(
				func(direction):
					return capture().trace_ray(-direction * 30.0, direction).status == HIT
			)
			check_equal(hits, case[1], "the hits from above and below in mode %d" % case[0])


func test_a_users_texture_is_spread_over_the_whole_terrain():
	var colors = [[Color.RED, Color.GREEN], [Color.BLUE, Color.WHITE]]
	var material = unshaded(Color.WHITE)
	material.albedo_texture = ImageTexture.create_from_image(Picture.blocks(colors))
	add_terrain(hills(), {material = material})
	var film = add_film(FROM_ABOVE.merged({film_size = Vector2i.ONE}))
	for row in 2:
		for column in 2:
			film.position = Vector3(74 * column - 37, 60, 44 * row - 22)
			check_near(Picture.center(film.render_now()), colors[row][column], 0.003, "a quarter")


func test_providers_side_by_side_have_no_seam_in_their_normals():
	_check_seamless(FilmCamera3D.VIEW_NORMAL)


func test_providers_side_by_side_have_no_seam_in_their_default_colours():
	_check_seamless(FilmCamera3D.VIEW_ALBEDO)


func test_color_range_says_at_what_world_heights_sand_and_snow_lie():
	var level = ReferenceTerrain.new(Vector2i(9, 9), func(_column, _row): return 1.0)
	var terrain = add_terrain(level, {position = Vector3(0, 4, 0)})
	var film = add_film(FROM_ABOVE.merged({film_size = Vector2i.ONE}))
	var color_in = func(heights):
		terrain.color_range = heights
		return Picture.center(render(film, FilmCamera3D.VIEW_ALBEDO)).linear_to_srgb()
	check_near(color_in.call(Vector2(0, 5)), Color(0.9, 0.92, 0.95), 0.02, "snow")
	check_near(color_in.call(Vector2(5, 9)), Color(0.6, 0.56, 0.4), 0.02, "sand")


func test_a_ridge_shades_the_plain_unless_told_not_to():
	var ridge = func(column, _row): return 10.0 if column == 70 else 0.0
	var terrain = add_terrain(
		ReferenceTerrain.new(Vector2i(101, 9), ridge), {material = material_of(Color.WHITE)}
	)
	var sun = add(DirectionalLight3D.new(), {light_specular = 0.0, shadow_enabled = true})
	sun.look_at_from_position(Vector3(1, 1, 0), Vector3.ZERO)
	var film = add_film(FROM_ABOVE.merged({film_size = Vector2i.ONE}))
	film.environment = plain_environment(Color.BLACK)
	var light_at = func(x):
		film.position.x = x
		return Picture.center(film.render_now()).r
	var lit = sqrt(0.5)
	check_all_near([5.0, 12.0, 25.0].map(light_at), [lit, 0.0, lit], 0.003, "the light")
	terrain.cast_shadows = false
	check_near(light_at.call(12.0), lit, 0.003, "the light with no shadows")


func test_sunlit_hills_do_not_shade_themselves():
	var ground = (
		ReferenceTerrain
		. new(Vector2i(150, 91), ReferenceTerrain.smooth_hills)
		. randomize_transform(random)
	)
	add_terrain(ground, {material = material_of(Color.WHITE)})
	var sun = add(DirectionalLight3D.new(), {rotation = Vector3(-1.4, 0, 0)})
	var film = _add_oblique_film(ground)
	var unshadowed = film.render_now().get_data()
	sun.shadow_enabled = true
	check(film.render_now().get_data() == unshadowed, "the same picture with shadows")


## Looks a millimetre to each side of the edge between the two halves of a hillside.
func _check_seamless(view):
	for first in [0, 20]:
		var half = func(column, row):
			return 0.3 * (column + first) + cos(0.5 * (column + first) + 0.4 * row)
		add_terrain(
			ReferenceTerrain.new(Vector2i(21, 21), half), {position = Vector3(first - 10, 0, 0)}
		)
	var film = add_film(FROM_ABOVE.merged({film_size = Vector2i.ONE}))
	var seen_at = func(z, x):
		film.position = Vector3(x, 60, z + 0.3)
		return Picture.center(render(film, view))
	var sides = [-0.001, 0.001].map(func(x): return range(-9, 9).map(seen_at.bind(x)))
	check(sides[0][0] != sides[0][4], "the ground to vary along the edge")
	check_all_near(sides[1], sides[0], 0.01, "the far side of the edge")


func _add_oblique_film(ground):
	var film = add_film({film_size = Vector2i(64, 48), fov = 50.0})
	var eye = ground.point(Vector2(5, 5)) + Vector3.UP * 25.0
	film.look_at_from_position(eye, ground.point(Vector2(45, 35)))
	return film


func _mesh_of(ground):
	var corners = PackedVector3Array()
	var clockwise = [[0, 0], [1, 0], [0, 1], [1, 0], [1, 1], [0, 1]]
	for row in ground.size.y - 1:
		for column in ground.size.x - 1:
			for step in clockwise:
				corners.append(ground.corner(Vector2i(column + step[0], row + step[1])))
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = corners
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh
