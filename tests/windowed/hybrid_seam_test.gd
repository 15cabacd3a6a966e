extends "res://support/hybrid_case.gd"
## Nothing shows where a hybrid film meets Godot's own picture.

const RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]
## Ways in which Godot's edges and the film's fall in different places.
const SAMPLINGS = [
	[Viewport.MSAA_DISABLED, SIZE], [Viewport.MSAA_4X, SIZE], [Viewport.MSAA_DISABLED, SIZE / 3]
]
const FAINT = {metric_model = FieldSource3D.METRIC_BLACK_HOLE, mass = 1e-7, r_outer = 3.0}


func test_no_straight_light_shows_along_a_ridge_before_a_hole_s_shadow():
	_open_before_white()
	configure(lens, {metric_model = FieldSource3D.METRIC_BLACK_HOLE, mass = 0.25})
	var ridge = _add_ridge(Vector3(0.5, -0.5, 0))
	for depth in [2.5, 1.55]:
		ridge.position.z = depth
		for sampling in SAMPLINGS:
			var hybrid = await _image_with(sampling)
			save_comparison(film_image(), hybrid, str(sampling))
			var is_lit = func(at): return hybrid.get_pixelv(at).r > 0.1
			var count = pixels_between(0.0, 0.45).filter(is_lit).size()
			check_equal(count, 0, "the light pixels at %s with %s" % [depth, sampling])


func test_a_slanted_wall_does_not_show_through_a_flat_mouth_in_it():
	_open_before_white()
	lens.hide()
	wall.rotation.y = 0.8
	var door = {shape = Wormhole3D.SHAPE_RECTANGLE, size = Vector2(6, 6)}
	var exit = add(Wormhole3D.new(), door.merged({position = Vector3(0, 100, 0)}), screen)
	var black = {position = Vector3(0, 0, 2), rotation = Vector3(0, PI, 0)}
	add_wall(60.0, black.merged({material_override = unshaded(Color.BLACK)}), exit)
	add(Wormhole3D.new(), door.merged({other_mouth = exit.get_path()}), wall)
	for sampling in SAMPLINGS:
		var hybrid = await _image_with(sampling)
		check_near(hybrid.get_pixelv(SIZE / 2).r, 0.0, 0.02, "the door with %s" % [sampling])


func test_a_bent_ridge_leaves_no_outline_where_it_was_and_takes_no_light_from_beside_it():
	_open_before_white()
	configure(lens, {amp = 0.05, r_outer = 3.0})
	_add_ridge(Vector3(0.5, -0.7, -2.8))
	for sampling in SAMPLINGS.slice(0, 2):
		var hybrid = await _image_with(sampling)
		var whole = film_image()
		save_comparison(whole, hybrid, str(sampling))
		var is_wrong = func(at):
			var around = [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN, Vector2i.ZERO]
			var reds = around.map(func(step): return whole.get_pixelv(at + step).r)
			var red = hybrid.get_pixelv(at).r
			return red < reds.min() - 0.05 or red > reds.max() + 0.05
		var wrong = pixels_between(0.3, 0.7).filter(is_wrong)
		check_equal(wrong.size(), 0, "the stray pixels with %s" % [sampling])


func test_particles_do_not_show_through_a_hole_s_shadow():
	_open_before_white()
	configure(lens, {metric_model = FieldSource3D.METRIC_BLACK_HOLE, mass = 0.25})
	go_hybrid()
	for emitter in _emitters():
		add(emitter, {position = Vector3(1, 0.4, -2.5), preprocess = 1.0}, screen)
		await frames(3)
		var green = pixels_of(await settled_image(), Color.GREEN)
		check(green.size() > 50, "a ring of the " + emitter.get_class())
		check(not green.any(pixels_between(0.0, 0.6).has), "none of it in the shadow")
		emitter.free()


func test_a_field_too_weak_to_see_changes_nothing():
	_open_with_effects()
	var plain = await godot_image()
	go_hybrid()
	for change in [{amp = 0.0}, FAINT, {bounded = false}]:
		configure(lens, change)
		var gaps = ImageDiff.gaps(plain, await settled_image(), Picture.pixels(plain))
		check(gaps.max() <= 1.0, "no change with %s, not one of %d" % [change, gaps.max()])


## The lens bends so much that none of its middle is taken from Godot's picture.
func test_a_lens_has_the_effects_that_the_renderer_has_and_no_others():
	_open_with_effects()
	var plain = await godot_image()
	go_hybrid()
	var hybrid = await settled_image()
	check_pixels(plain, hybrid, pixels_between(0.0, 1.0), 3.0, "the even wall")


func _open_before_white():
	open_scene()
	wall.material_override = unshaded(Color.WHITE)
	environment.background_color = Color.WHITE


func _add_ridge(place):
	var pose = {position = place, scale = Vector3(8, 1.5, 0.01), rotation = Vector3(0, 0, 0.23)}
	return add_box(pose.merged({material_override = unshaded(Color.BLACK)}), screen)


func _image_with(sampling):
	screen.msaa_3d = sampling[0]
	go_hybrid({film_size = sampling[1]})
	var image = await settled_image()
	film.film_size = SIZE
	return image


## A wall that a decal and fog each colour evenly.
func _open_with_effects():
	# Godot warns of fog unless the renderer is Forward+.
	messages.tolerate_engine()
	open_scene()
	wall.material_override = material_of(Color(0.7, 0.7, 0.7), {metallic_specular = 0.0})
	var fog = {volumetric_fog_emission = Color(0, 0, 0.8), volumetric_fog_density = 0.03}
	var still = {volumetric_fog_temporal_reprojection_enabled = false}
	configure(environment, fog.merged(still).merged({volumetric_fog_enabled = true}))
	environment.ambient_light_color = Color(0.6, 0.6, 0.6)
	var red = Image.create_empty(8, 8, false, Image.FORMAT_RGBA8)
	red.fill(Color(1, 0.3, 0.3))
	var stain = {
		size = Vector3(60, 2, 60), position = wall.position, rotation = Vector3(PI / 2, 0, 0)
	}
	add(Decal.new(), stain.merged({texture_albedo = ImageTexture.create_from_image(red)}), screen)


func _emitters():
	var look = configure(unshaded(Color.GREEN), {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA})
	var mesh = configure(QuadMesh.new(), {size = Vector2(1.5, 1.5), material = look})
	var still = configure(ParticleProcessMaterial.new(), {gravity = Vector3.ZERO})
	return [
		configure(CPUParticles3D.new(), {mesh = mesh, gravity = Vector3.ZERO}),
		configure(GPUParticles3D.new(), {draw_pass_1 = mesh, process_material = still}),
	]
