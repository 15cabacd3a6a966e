extends "res://support/hybrid_case.gd"
## A hybrid frame is Godot's outside every field, and the film's inside.

const RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]
## Mean 8-bit differences. The lens changes its pixels by ten times as much.
const INSIDE = 2.5
## Compatibility resamples Godot's picture over most of the lens, which blurs it a little.
const RESAMPLED = 4.0
## A late picture cannot show what a moved camera would see behind the lens.
const MOVED = 12.0
const GREEN_SHADER = """
shader_type spatial;
render_mode unshaded;
void fragment() { ALBEDO = vec3(0.0, 1.0, 0.0); }
"""


func test_it_is_godot_s_picture_outside_the_lens_and_the_film_s_inside():
	open_scene()
	var plain = await godot_image()
	go_hybrid()
	var hybrid = await settled_image()
	_check_parts(plain, hybrid, RESAMPLED if _is_compatibility() else INSIDE)
	var bent = ImageDiff.gaps(plain, hybrid, pixels_between(0.0, 0.9))
	check(ImageDiff.mean(bent) > 10.0 * INSIDE, "the lens to show: %.1f" % ImageDiff.mean(bent))


func test_a_ball_that_only_refracts_is_traced():
	open_scene()
	configure(lens, {metric_model = FieldSource3D.METRIC_FORMULA, index_formula = "1.5"})
	var whole = film_image()
	go_hybrid()
	check_pixels(whole, await settled_image(), pixels_between(0.0, 0.7), RESAMPLED, "the ball")


func test_only_the_lens_s_tiles_are_traced():
	open_scene()
	go_hybrid()
	await settled_image()
	var region = film.get_stats().region
	var inside = pixels_between(0.0, 0.98)
	check_share(inside.map(region.has_point), 1.0, "of the lens in the region")
	check(film.get_stats().rays < 2.5 * inside.size(), "few rays beyond the lens's own")
	check_equal(Vector2i(film.get_texture().get_size()), region.size, "the texture's size")


func test_with_no_field_in_view_nothing_is_traced_or_changed():
	open_scene()
	var plain = await godot_image()
	go_hybrid()
	await settled_image()
	for change in [{position = Vector3(0, 0, 12)}, {position = Vector3.ZERO, visible = false}]:
		configure(lens, change)
		check_identical(plain, await settled_image(), "the picture with %s" % change)
		check_equal(film.get_stats().rays, 0, "the rays")


## Compatibility adds a light with shadows in sRGB, so its wall is far brighter than the film's.
func test_there_is_no_seam_on_a_lit_wall():
	open_scene()
	configure(
		wall.material_override,
		{shading_mode = BaseMaterial3D.SHADING_MODE_PER_PIXEL, roughness = 0.6}
	)
	add(
		DirectionalLight3D.new(),
		{light_energy = 0.7, shadow_enabled = true, rotation = Vector3(0.3, 0.3, 0)},
		screen
	)
	configure(
		environment,
		{ambient_light_color = Color.DIM_GRAY, tonemap_mode = Environment.TONE_MAPPER_FILMIC}
	)
	lens.curve_type = FieldSource3D.CURVE_POWER
	lens.curve_a = 2.0
	var plain = await godot_image()
	go_hybrid()
	var rim = ImageDiff.gaps(plain, await settled_image(), pixels_between(0.93, 1.07))
	check(rim.max() <= 3.0, "no step at the outline, not one of %d" % rim.max())


func test_godot_s_tone_mapping_and_fog_cover_the_lens_once():
	open_scene()
	var look = {tonemap_mode = Environment.TONE_MAPPER_FILMIC, tonemap_exposure = 0.6}
	configure(environment, look.merged({fog_enabled = true, fog_density = 0.03}))
	var plain = await godot_image()
	go_hybrid()
	_check_parts(plain, await settled_image(), 2.0 * INSIDE)


func test_what_is_in_front_of_the_lens_is_not_bent():
	open_scene()
	var post = {
		position = Vector3(0.6, 0, 3), scale = Vector3(0.2, 3, 0.2), rotation = Vector3(0, 0, 0.3)
	}
	add_box(post.merged({material_override = unshaded(Color.BLUE)}), screen)
	var expected = pixels_of(await godot_image(), Color.BLUE)
	go_hybrid({film_size = SIZE / 2})
	var hybrid = await settled_image()
	check_share(
		expected.map(func(pixel): return hybrid.get_pixelv(pixel).b > 0.98), 1.0, "of the post"
	)
	var count = pixels_of(hybrid, Color.BLUE).size()
	check_near(count, expected.size(), 0.05 * expected.size(), "the post's pixels")


func test_a_camera_inside_a_field_sees_the_whole_film():
	open_scene()
	configure(lens, {r_outer = 12.0, amp = 0.05})
	go_hybrid()
	check_alike(film_image(), await settled_image(), INSIDE, "the picture")


func test_a_hole_s_shadow_and_an_orthogonal_camera():
	open_scene()
	configure(lens, {metric_model = FieldSource3D.METRIC_BLACK_HOLE, mass = 0.08})
	configure(film, {projection = Camera3D.PROJECTION_ORTHOGONAL, size = 6.0})
	var plain = await godot_image()
	go_hybrid()
	var hybrid = await settled_image()
	_check_parts(plain, hybrid, 2.0 * INSIDE)
	var middle = film.unproject_position(lens.position)
	check_near(hybrid.get_pixelv(middle), Color.BLACK, 0.02, "the shadow")


func test_a_frame_that_is_waited_for_is_aligned_while_everything_moves():
	open_scene()
	go_hybrid({finish_in_frame = true})
	await settled_image()
	for step in 3:
		await frames(1)
		film.position.x += 0.4
		film.rotate_y(0.06)
		lens.position.y -= 0.2
		var hybrid = await next_godot_image()
		check_pixels(film_image(), hybrid, pixels_between(0.0, 1.3), INSIDE, "step %d" % step)


func test_frames_that_are_made_from_the_last_one_stay_aligned():
	open_scene()
	screen.size = Vector2i(320, 240)
	go_hybrid({finish_in_frame = true})
	await settled_image()
	var hybrid
	for step in 12:
		await frames(1)
		film.position.x += 0.04
		film.rotate_y(0.006)
		lens.position.y -= 0.02
		hybrid = await next_godot_image()
	check_pixels(film_image(), hybrid, pixels_between(0.0, 1.3), INSIDE, "the last step")


func test_a_late_frame_is_reprojected_when_the_camera_turns():
	var bound = RESAMPLED if _is_compatibility() else INSIDE
	await _check_late_frame({rotation = Vector3(0.05, -0.12, 0.1)}, bound)


func test_a_late_frame_is_reprojected_when_the_camera_moves():
	await _check_late_frame({position = Vector3(0.25, -0.1, 6.8)}, MOVED)


func test_a_shader_behind_the_lens_keeps_its_own_look():
	open_scene()
	var shader = configure(Shader.new(), {code = GREEN_SHADER})
	var material = configure(ShaderMaterial.new(), {shader = shader})
	var card = add_wall(
		1.5, {position = Vector3(1, 0.4, -2.5), material_override = unshaded(Color.GREEN)}, screen
	)
	var unbent = pixels_of(await godot_image(), Color.GREEN).size()
	var bent = pixels_of(film_image(), Color.GREEN).size()
	check(bent > 1.5 * unbent, "the lens to magnify the card")
	card.material_override = material
	go_hybrid()
	check_near(
		pixels_of(await settled_image(), Color.GREEN).size(), bent, 0.15 * bent, "the green pixels"
	)


func test_opaque_particles_behind_the_lens_do_not_vanish():
	await _check_particles(CPUParticles3D.new(), "mesh", BaseMaterial3D.TRANSPARENCY_DISABLED)


func test_transparent_particles_behind_the_lens_do_not_vanish():
	await _check_particles(GPUParticles3D.new(), "draw_pass_1", BaseMaterial3D.TRANSPARENCY_ALPHA)


func test_traced_glass_is_drawn_once_behind_inside_and_before_the_lens():
	open_scene()
	var glass = configure(
		unshaded(Color(0, 0, 1, 0.4)), {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA}
	)
	var pane = add_wall(1.5, {material_override = glass}, screen)
	pane.hide()
	var bare = film_image()
	pane.show()
	go_hybrid()
	for z in [-2.5, 0.0, 2.5]:
		pane.position = Vector3(0.6, 0.3, z)
		var hybrid = await settled_image()
		var middle = pixels_between(0.0, 0.6)
		var expected = film_image()
		# Godot draws what is before the lens, and Compatibility blends sRGB values and not light.
		if z > LENS_RADIUS and _is_compatibility():
			for pixel in middle:
				expected.set_pixelv(pixel, bare.get_pixelv(pixel).blend(glass.albedo_color))
		check_pixels(expected, hybrid, middle, INSIDE, "glass at %s" % z)


func test_nothing_is_left_behind():
	open_scene()
	var plain = await godot_image()
	var whole = await live_image()
	var children = screen.get_child_count(true)
	go_hybrid()
	var hybrid = await settled_image()
	film.hybrid = false
	check_identical(whole, await settled_image(), "the whole film again")
	film.hybrid = true
	check_identical(hybrid, await settled_image(), "the hybrid again")
	film.live = false
	check_identical(plain, await godot_image(), "the picture once it is not live")
	film.live = true
	await settled_image()
	add(Camera3D.new(), {fov = film.fov, transform = film.transform}, screen)
	film.free()
	check_identical(plain, await godot_image(), "the picture once it is freed")
	check_equal(screen.get_child_count(true), children, "the viewport's children")


func test_other_cameras_never_see_the_lens():
	open_scene()
	var plain = await godot_image()
	var pose = {fov = film.fov, transform = film.transform}
	var mirror = add(
		SubViewport.new(),
		{size = SIZE, render_target_update_mode = SubViewport.UPDATE_ALWAYS},
		screen
	)
	var other_camera = add(Camera3D.new(), pose, mirror)
	var successor = add(Camera3D.new(), pose, screen)
	go_hybrid()
	await settled_image()
	other_camera.position.x += 0.05
	film.live = false
	var beside = await screenshot(mirror)
	film.live = true
	await settled_image()
	check_identical(beside, await screenshot(mirror), "another viewport of the same world")
	successor.make_current()
	check_identical(plain, await godot_image(), "the next current camera")


func test_other_views_and_projections_fall_back_to_the_whole_film():
	open_scene()
	for change in [
		{view = FilmCamera3D.VIEW_NORMAL},
		{view = FilmCamera3D.VIEW_BEAUTY, film_projection = FilmCamera3D.FILM_PROJECTION_DOME}
	]:
		configure(film, change.merged({hybrid = false}))
		var whole = await live_image()
		go_hybrid()
		check_identical(whole, await settled_image(), "the picture with %s" % change)


func _is_compatibility():
	return RenderingServer.get_current_rendering_method() == "gl_compatibility"


func _check_parts(plain, hybrid, bound):
	check_pixels(plain, hybrid, pixels_between(1.05, INF), 0.0, "outside the lens")
	check_pixels(film_image(), hybrid, pixels_between(0.0, 1.0), bound, "inside the lens")


## No frame of the new pose can have come by the time the first is drawn.
func _check_late_frame(pose, bound):
	open_scene()
	go_hybrid()
	var before = await settled_image()
	await frames(1)
	configure(film, pose)
	var hybrid = await next_godot_image()
	var around = pixels_between(0.0, 1.3)
	var expected = film_image()
	check_pixels(expected, hybrid, around, bound, "the late frame")
	check(ImageDiff.mean(ImageDiff.gaps(expected, before, around)) > 2.0 * bound, "a large move")


func _check_particles(particles, mesh_property, transparency):
	open_scene()
	var material = configure(unshaded(Color.GREEN), {transparency = transparency})
	particles[mesh_property] = configure(
		QuadMesh.new(), {size = Vector2(1.5, 1.5), material = material}
	)
	var still = {gravity = Vector3.ZERO}
	if particles is GPUParticles3D:
		still = {process_material = configure(ParticleProcessMaterial.new(), still)}
	add(particles, still.merged({position = Vector3(1, 0.4, -2.5), preprocess = 1.0}), screen)
	await frames(3)
	var unbent = pixels_of(await godot_image(), Color.GREEN).size()
	check(unbent > 200, "Godot to draw the particles")
	go_hybrid()
	var count = pixels_of(await settled_image(), Color.GREEN).size()
	check(count > 0.9 * unbent, "at least the %d unbent pixels, not %d" % [unbent, count])
