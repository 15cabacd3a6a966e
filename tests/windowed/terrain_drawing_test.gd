extends "res://support/window_case.gd"
## The terrain as Godot's rasteriser draws it.

const ReferenceTerrain = preload("res://support/reference_terrain.gd")

const SIZE = Vector2i(256, 192)
const SKY = Color.MAGENTA

var _screen
var _camera


func _ready():
	_screen = add_viewport(SIZE)
	_camera = add(Camera3D.new(), {environment = plain_environment(SKY), current = true}, _screen)


func test_there_are_no_cracks_between_levels_of_detail():
	var terrain = _add_terrain(ReferenceTerrain.new(Vector2i(600, 400), _jagged), _add_crack_look())
	for place in [Vector3(-290, 0, -190), Vector3(250, 0, 20)]:
		_screen.get_node("Viewer").position = place
		await _check_solid_all_round([terrain], Rect2(-299, -199, 598, 398))
		check(_levels(terrain).size() > 1, "several levels from %s" % place)


func test_there_are_no_cracks_between_providers_at_different_levels():
	var look = _add_crack_look()
	_screen.get_node("Viewer").position = Vector3(-150, 0, -150)
	var terrains = []
	for corner in [Vector2i(0, 0), Vector2i(200, 0), Vector2i(0, 200), Vector2i(200, 200)]:
		var shape = func(column, row): return _jagged(column + corner.x, row + corner.y)
		var place = {position = Vector3(corner.x - 100, 0, corner.y - 100)}
		terrains.append(
			_add_terrain(ReferenceTerrain.new(Vector2i(201, 201), shape), look.merged(place))
		)
	await _check_solid_all_round(terrains, Rect2(-199, -199, 398, 398))
	check(_levels(terrains[0]) != _levels(terrains[3]), "different levels")


func test_providers_side_by_side_are_lit_as_one_terrain():
	var waves = func(column, row):
		return 2.0 * cos(0.9 * column) + 2.0 * sin(0.7 * row + 0.3 * column)
	var look = {material = material_of(Color.WHITE), lod_distance = 16.0}
	add(DirectionalLight3D.new(), {rotation = Vector3(-0.8, 1.0, 0)}, _screen)
	_look_down(12.0)
	var whole = _add_terrain(ReferenceTerrain.new(Vector2i(41, 41), waves), look)
	var expected = await _picture([whole])
	whole.set_heights(Rect2i(21, 18, 1, 1), [4.0])
	var edited = await _picture([whole])
	whole.free()
	var parts = []
	for corner in [Vector2i(0, 0), Vector2i(20, 0), Vector2i(0, 20), Vector2i(20, 20)]:
		var shape = func(column, row): return waves.call(column + corner.x, row + corner.y)
		var place = {position = Vector3(corner.x - 10, 0, corner.y - 10)}
		parts.append(
			_add_terrain(ReferenceTerrain.new(Vector2i(21, 21), shape), look.merged(place))
		)
		await frames(2)
	_check_alike(await _picture(parts), expected, 0.03, 0.999, "as the whole")
	# This sample is one cell from the edge, so it tilts the normals of the provider beyond it.
	parts[1].set_heights(Rect2i(1, 18, 1, 1), [4.0])
	await frames(3)
	_check_alike(await _picture(parts), edited, 0.03, 0.999, "after an edit")


func test_the_outline_is_the_films_with_holes_and_mirroring():
	for mirror in [Vector3.ONE, Vector3(-1, 1, 1)]:
		var ground = (
			ReferenceTerrain
			. new(Vector2i(90, 70), ReferenceTerrain.smooth_hills)
			. randomize_transform(random, mirror)
		)
		ground.cut_hole(Rect2i(30, 20, 15, 12))
		var terrain = _add_terrain(ground, {material = unshaded(Color.GREEN), lod_distance = 16.0})
		var eye = ground.point(Vector2(2, 2)) + Vector3.UP * 30.0
		_camera.look_at_from_position(eye, ground.point(Vector2(50, 40)))
		var drawn = await _picture([terrain])
		check_share(_pixels_of(drawn, Color.GREEN), 0.15, "of pixels in the user's colour")
		_check_alike(drawn, _traced(), 0.03, 0.995, "as the film's")
		terrain.free()


func test_the_default_colours_vary_with_height_and_slope_as_on_the_film():
	# From left to right: a low plain, a cliff, a plateau, another cliff and a summit.
	var steps = func(column, _row):
		return 3.0 * (clampi(column - 30, 0, 10) + clampi(column - 70, 0, 10))
	var terrain = _add_terrain(
		ReferenceTerrain.new(Vector2i(111, 91), steps), {lod_distance = 16.0}
	)
	_camera.environment = plain_environment(SKY, Color.WHITE)
	_look_down(80.0)
	var drawn = await _picture([terrain])
	var color_at = func(x): return drawn.get_pixelv(_camera.unproject_position(Vector3(x, 0, 0)))
	check(_distance(color_at.call(-45), color_at.call(45)) > 0.1, "the summit to differ")
	check(_distance(color_at.call(-13), color_at.call(-16.5)) > 0.05, "a cliff to differ")
	_check_alike(drawn, _traced(), 0.06, 0.95, "as the film's")


func test_a_users_shader_is_used_and_can_be_taken_back():
	var terrain = _add_terrain(
		ReferenceTerrain.new(Vector2i(150, 150), ReferenceTerrain.smooth_hills)
	)
	_camera.environment = plain_environment(SKY, Color.WHITE)
	_look_down(100.0)
	var plain = await _picture([terrain])
	var code = "shader_type spatial; render_mode unshaded;"
	code += "void fragment() { ALBEDO = vec3(step(0.5, UV), 0.0); }"
	var shader = configure(Shader.new(), {code = code})
	terrain.material = configure(ShaderMaterial.new(), {shader = shader})
	var drawn = await screenshot(_screen)
	var quarters = {
		Vector2i(120, 90): Color.BLACK,
		Vector2i(136, 90): Color.RED,
		Vector2i(120, 102): Color.GREEN,
		Vector2i(136, 102): Color.YELLOW,
	}
	for pixel in quarters:
		check_near(drawn.get_pixelv(pixel), quarters[pixel], 0.03, "the quarter at %s" % pixel)
	terrain.material = null
	_check_alike(await screenshot(_screen), plain, 0.001, 1.0, "as before")


func test_the_picture_follows_the_node():
	var parent = add(Node3D.new(), {}, _screen)
	var terrain = _add_terrain(ReferenceTerrain.new(Vector2i(9, 9), ReferenceTerrain.smooth_hills))
	terrain.material = unshaded(Color.WHITE)
	terrain.reparent(parent)
	_look_down(20.0)
	await _picture([terrain])
	await _check_seen(true, "at first")
	for change in [[parent, "visible", false], [parent, "position", Vector3.RIGHT * 9]]:
		var old = change[0][change[1]]
		change[0][change[1]] = change[2]
		await _check_seen(false, "after a change of " + change[1])
		change[0][change[1]] = old
		await _check_seen(true, "after restoring " + change[1])
	_camera.cull_mask = 2
	await _check_seen(false, "on another layer")
	terrain.layers = 2
	await _check_seen(true, "on the camera's layer")
	parent.remove_child(terrain)
	await _check_seen(false, "outside the tree")
	parent.add_child(terrain)
	await _check_seen(true, "back in the tree")
	terrain.set_heights(Rect2i(4, 4, 1, 1), [NAN])
	await _check_seen(false, "through a new hole")
	terrain.set_heights(Rect2i(4, 4, 1, 1), [0])
	await _check_seen(true, "after filling it")
	terrain.free()
	await _check_seen(false, "after freeing")


func test_a_ridge_shades_the_plain_unless_told_not_to():
	var ridge = func(column, _row): return 10.0 if absi(column - 26) < 2 else 0.0
	var terrain = _add_terrain(
		ReferenceTerrain.new(Vector2i(41, 41), ridge), {material = material_of(Color.WHITE)}
	)
	var sun = add(DirectionalLight3D.new(), {shadow_enabled = true}, _screen)
	sun.look_at_from_position(Vector3(1, 1, 0), Vector3.ZERO)
	_camera.look_at_from_position(Vector3(0, 25, 0), Vector3.ZERO, Vector3.FORWARD)
	check(Picture.center(await _picture([terrain])).g < 0.1, "a shadow")
	terrain.cast_shadows = false
	check(Picture.center(await screenshot(_screen)).g > 0.6, "no shadow")


## So uneven from one sample to the next that a coarser edge leaves gaps of metres.
func _jagged(column, row):
	return ReferenceTerrain.smooth_hills(column, row) + (hash(Vector2i(column, row)) % 256) / 64.0


func _add_terrain(ground, properties = {}):
	return add(ground.to_provider(), properties, _screen)


func _look_down(metres_high):
	configure(_camera, {projection = Camera3D.PROJECTION_ORTHOGONAL, size = metres_high})
	_camera.look_at_from_position(Vector3(0, 100, 0), Vector3.ZERO, Vector3.FORWARD)


func _picture(terrains):
	for terrain in terrains:
		terrain.update_chunks()
	return await screenshot(_screen)


func _traced():
	var lens = {film_size = SIZE, environment = _camera.environment}
	lens.merge({projection = _camera.projection, size = _camera.size})
	var film = add_film(lens, _camera)
	var image = FilmCamera3D.to_srgb(film.render_now())
	film.free()
	return image


func _levels(terrain):
	var levels = {}
	for chunk in terrain.get_chunks():
		levels[chunk.level] = true
	return levels


func _pixels_of(image, color):
	return Picture.pixels(image).map(func(at): return _distance(image.get_pixelv(at), color) < 0.05)


## Levels follow a node, so that the camera can look down on their borders from far away.
func _add_crack_look():
	add(Node3D.new(), {name = "Viewer"}, _screen)
	var viewers: Array[NodePath] = [^"../Viewer"]
	return {material = unshaded(Color.WHITE), lod_distance = 1.5, lod_viewers = viewers}


## A ray that stays over the ground from above its summit to below its floor must meet it.
func _check_solid_all_round(terrains, footprint):
	var sky_through_ground = 0
	var tested = 0
	_camera.fov = 10.0
	for quarter in 4:
		var eye = Vector3(0, 1400, 1400).rotated(Vector3.UP, 0.6 + quarter * PI / 2.0)
		_camera.look_at_from_position(eye, Vector3.ZERO)
		var drawn = await _picture(terrains)
		for pixel in Picture.pixels(drawn):
			var direction = _camera.project_ray_normal(Vector2(pixel) + Vector2(0.5, 0.5))
			var entry = eye + direction * (10.0 - eye.y) / direction.y
			var exit = eye + direction * (-6.0 - eye.y) / direction.y
			if footprint.encloses(Rect2(entry.x, entry.z, 0, 0).expand(Vector2(exit.x, exit.z))):
				tested += 1
				sky_through_ground += int(drawn.get_pixelv(pixel).g < 0.5)
	check(tested > SIZE.x * SIZE.y, "much of the view to be ground")
	check_equal(sky_through_ground, 0, "the pixels of sky seen through the ground")


func _check_alike(image, expected, tolerance, share, subject):
	var alike = Picture.pixels(image).map(
		func(at): return _distance(image.get_pixelv(at), expected.get_pixelv(at)) <= tolerance
	)
	check_share(alike, share, "of pixels the same " + subject)


func _check_seen(expected, occasion):
	await frames(3)
	var color = Picture.center(await screenshot(_screen))
	check_near(color, Color.WHITE if expected else SKY, 0.03, "the centre " + occasion)
