extends "res://support/shading_case.gd"
## Probes and baked light change the film as they change Forward+'s picture.

const Bakes = preload("res://support/bakes.gd")

const RENDERERS = ["forward_plus"]
## Godot filters probes and voxels more coarsely than the film does.
const FILTERED = 1.0
## Godot fills a probe over many frames.
const PROBE_FRAMES = 20


func test_a_reflection_probe():
	open_shading_scene({metallic = 0.8, roughness = 0.3})
	var walls = configure(unshaded(Color.WHITE), {albedo_texture = texture_of(noise_image())})
	var room = configure(BoxMesh.new(), {size = Vector3(10, 8, 10), flip_faces = true})
	add_prop(room, {material_override = walls, layers = 2})
	var probe = {size = Vector3(11, 9, 11), cull_mask = 2, origin_offset = Vector3(0, 1, 0)}
	probe = add(ReflectionProbe.new(), probe.merged({visible = false}), screen)
	var before = await godot_image()
	var changes = [
		{visible = true},
		{box_projection = true},
		{intensity = 0.4},
		{
			interior = true,
			ambient_mode = ReflectionProbe.AMBIENT_COLOR,
			ambient_color = Color.RED,
			ambient_color_energy = 3.0
		},
	]
	for change in changes:
		configure(probe, change)
		await frames(PROBE_FRAMES)
		var after = await godot_image()
		var error = check_alike(after, film_image(), FILTERED, "with %s" % change)
		check(ImageDiff.difference(before, after) > 2.0 * error, "an effect of %s" % change)
		before = after


func test_a_lightmap():
	for is_directional in [false, true]:
		var gi = _open_with_lightmap_gi()
		var layers = [noise_image(3.0), noise_image(2.0), noise_image(5.0), noise_image(4.0)]
		var data = Bakes.lightmap(layers if is_directional else layers.slice(0, 2), is_directional)
		data.add_user(gi.get_path_to(ground), Rect2(0, 0, 1, 1), 0, -1)
		data.add_user(gi.get_path_to(ball), Rect2(0.5, 0.2, 0.5, 0.7), int(not is_directional), -1)
		await check_changes(gi, [{light_data = data}])
		sun.show()
		await check_changes(sun, [{light_bake_mode = Light3D.BAKE_STATIC}])
		screen.free()


func test_a_lightmap_s_probes_light_what_moves():
	var gi = _open_with_lightmap_gi()
	gi.light_data = Bakes.lightmap([noise_image()], false)
	Bakes.add_probes(gi.light_data, random)
	# Godot blends to a probe's light over time.
	for node in [ball, cube]:
		var plain = await godot_image()
		node.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
		await frames(PROBE_FRAMES)
		var expected = await godot_image()
		var error = check_alike(expected, film_image(), CLOSE, "the picture")
		check(ImageDiff.difference(plain, expected) > LEAST_EFFECT * error, "the probes to show")


func test_a_voxel_gi():
	open_shading_scene()
	environment.ambient_light_color = Color.BLACK
	ground.material_override = material_of(Color(0.1, 0.9, 0.1))
	var gi = add(VoxelGI.new(), {size = Vector3.ONE * 13, subdiv = VoxelGI.SUBDIV_64}, screen)
	var plain = await godot_image()
	gi.bake(screen)
	await frames(3)
	var expected = await godot_image()
	var error = check_alike(expected, film_image(), FILTERED, "the picture")
	check(ImageDiff.difference(plain, expected) > 2.0 * error, "the floor to light the shapes")


func _open_with_lightmap_gi():
	open_shading_scene()
	sun.hide()
	for node in [ball, cube, ground]:
		node.mesh.add_uv2 = true
	return add(LightmapGI.new(), {}, screen)
