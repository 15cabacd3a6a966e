extends "res://support/comparison_case.gd"
## Texture layers, plants and the blend between levels of detail, as each renderer draws them.

const RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]

const SIZE = Vector2i(256, 192)


func _ready():
	open_viewport(SIZE, {environment = plain_environment(Color.MAGENTA, Color.WHITE), far = 3000.0})


func test_paint_has_its_colours_in_every_renderer_and_on_the_film():
	var colors = range(16).map(func(index): return Color.from_hsv(index / 16.0, 0.6, 0.8))
	var terrain = _add_terrain({max_height = 0.0}, colors.map(_layer))
	_look_down(129.0)
	var place = func(index): return Vector3(index % 4 * 32 - 48, 0, (index >> 2) * 32 - 48)
	for index in 16:
		terrain.paint(index, place.call(index), 15.0, 1.0, _brush(0.5))
		# Each new page must reach the renderer, and so must each change to an old one.
		await frames(1)
	terrain.paint(8, place.call(0), 15.0, 0.5, _brush(0.0))
	colors[0] = colors[0].srgb_to_linear().lerp(colors[8].srgb_to_linear(), 0.5).linear_to_srgb()
	var drawn = await godot_image()
	for index in 16:
		var pixel = drawn.get_pixelv(film.unproject_position(place.call(index)))
		check_near(pixel, colors[index], 0.025, "the colour of layer %d" % index)
	check_alike(drawn, film_image(), 1.5, "the film")


func test_textures_normals_rules_and_height_blending_are_the_films():
	var layers = [_textured(Color.OLIVE_DRAB, 1), _textured(Color.TAN, 2), _textured(Color.GRAY, 3)]
	layers[1].rule = configure(TerrainRule.new(), {max_height = 18.0, height_fade = 6.0})
	layers[2].rule = configure(TerrainRule.new(), {min_slope_deg = 35.0})
	var terrain = _add_terrain({max_height = 40.0, frequency = 0.02}, layers)
	film.environment.ambient_light_color = Color(0.2, 0.2, 0.2)
	add(DirectionalLight3D.new(), {rotation = Vector3(-0.7, 0.8, 0)}, screen)
	film.look_at_from_position(Vector3(0, 55, 25), Vector3(0, 20, 0))
	terrain.paint(2, Vector3.ZERO, 20.0, 0.7)
	check_alike(await godot_image(), film_image(), 1.6, "the first picture")
	await check_changes(layers[0], [{normal_scale = 4.0}, {texture_size = 25.0}], 1.6)
	await check_changes(layers[2], [{albedo_texture = null}], 1.6)


func test_a_texture_repeats_only_if_asked_to_and_keeps_its_size_on_a_cliff():
	var layer = configure(_textured(Color.WHITE, 1), {texture_size = 8.0, normal_texture = null})
	var terrain = _add_terrain({max_height = 0.0}, [layer])
	_look_down(96.0)
	var hidden = _change(await godot_image(), Vector2i(64, 0))
	layer.hides_tiling = false
	var level = await godot_image()
	check(_change(level, Vector2i(64, 0)) < 0.2 * hidden, "the same texels four repeats on")
	var step = PackedFloat32Array()
	step.resize(129 * 64)
	step.fill(200.0)
	terrain.set_heights(Rect2i(0, 0, 129, 64), step)
	terrain.set_heights(Rect2i(0, 64, 129, 1), step.slice(0, 129))
	terrain.set_heights(Rect2i(0, 65, 129, 1), Array(step.slice(0, 129)).map(func(_it): return 0.0))
	film.transform = Transform3D(Basis.IDENTITY, Vector3(0, 100, 60))
	var ratio = _change(await godot_image(), Vector2i(0, 1)) / _change(level, Vector2i(0, 1))
	check_near(ratio, 1.0, 0.25, "the detail down a cliff, over that on level ground")


func test_plants_are_drawn_where_the_film_has_them():
	var terrain = _add_terrain({max_height = 20.0}, [_layer(Color.DARK_GREEN)])
	var look = {mesh = PrismMesh.new(), material_override = unshaded(Color.RED), max_scale = 6.0}
	var scatter = add(TerrainScatter3D.new(), look, terrain)
	film.look_at_from_position(Vector3(0, 45, 35), Vector3(0, 10, 0))
	await check_changes(
		scatter, [{seed = 4}, {align_to_ground = 1.0, sink = -1.0}, {visible = false}], 1.0
	)


func test_levels_of_detail_blend_with_no_crack_and_no_jump():
	var rough = {resolution = 513, world_size = 512.0, max_height = 60.0, frequency = 0.03}
	var terrain = _add_terrain(rough, [])
	configure(terrain, {material = material_of(Color.GREEN), lod_distance = 1.5})
	film.environment.ambient_light_color = Color(0.1, 0.1, 0.1)
	add(DirectionalLight3D.new(), {rotation = Vector3(-0.6, 0.8, 0)}, screen)
	var viewer = add(Node3D.new(), {}, screen)
	terrain.lod_viewers = [terrain.get_path_to(viewer)] as Array[NodePath]
	film.fov = 5.0
	film.look_at_from_position(Vector3(0, 1800, 900), Vector3.ZERO)
	var steps = []
	for seconds in [0.0, 0.25]:
		terrain.lod_blend_time = seconds
		steps.append(0.0)
		viewer.position = Vector3.UP * 5000.0
		terrain.update_chunks()
		var before = await godot_image()
		for place in [Vector3(20, 30, 10), Vector3.UP * 5000.0]:
			viewer.position = place
			var has_arrived = func(): return (terrain.get_chunks().size() > 1) == (place.y < 99.0)
			var frames_left = 25
			while frames_left > 0:
				await RenderingServer.frame_post_draw
				var now = screen.get_texture().get_image()
				steps[-1] = maxf(steps[-1], ImageDiff.difference(before, now))
				check(_is_without_sky(now), "no crack")
				before = now
				frames_left -= int(has_arrived.call())
	check(steps[1] < steps[0] / 5.0, "small steps in place of one jump, not %s" % [steps])


func _add_terrain(settings, layers):
	var recipe = configure(
		HeightmapDescriptor.new(), settings.merged({resolution = 129, world_size = 128.0})
	)
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe}, screen)
	terrain.texture_layers.assign(layers)
	return terrain


func _layer(color):
	return configure(TerrainLayer.new(), {albedo_color = color})


func _textured(color, noise_seed):
	var noise = configure(
		FastNoiseLite.new(), {seed = noise_seed, frequency = 0.05, fractal_octaves = 2}
	)
	var image = noise.get_seamless_image(64, 64)
	var bumps = image.duplicate()
	bumps.bump_map_to_normal_map(4.0)
	var texture = ImageTexture.create_from_image(image)
	var textures = {albedo_texture = texture, height_texture = texture, texture_size = 12.0}
	textures.normal_texture = ImageTexture.create_from_image(bumps)
	return configure(_layer(color), textures)


func _brush(falloff):
	return configure(TerrainBrush.new(), {falloff = falloff})


func _look_down(height_seen):
	film.set_orthogonal(height_seen, 1.0, 500.0)
	film.transform = Transform3D(Basis(Vector3.RIGHT, -PI / 2), Vector3(0, 100, 0))


## The mean difference between pixels that are `shift` apart.
func _change(image, shift):
	var part = Rect2i(SIZE / 4, SIZE / 3)
	var shifted = Rect2i(part.position + shift, part.size)
	return ImageDiff.difference(image.get_region(part), image.get_region(shifted))


## The sky is magenta, and the ground green.
func _is_without_sky(image):
	var reds = image.duplicate()
	reds.convert(Image.FORMAT_R8)
	return not reds.get_data().has(255)
