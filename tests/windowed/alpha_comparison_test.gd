extends "res://support/shading_case.gd"
## Cutouts, blending, billboards, sprites and labels are as in Forward+.

const RENDERERS = ["forward_plus"]


func test_alpha_scissor():
	var card = _open_with_quad()
	var changes = [
		{transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR},
		{alpha_scissor_threshold = 0.3},
		{albedo_color = Color(1, 1, 1, 0.5)},
	]
	await check_changes(card.material_override, changes)


func test_each_blend_mode():
	var card = _open_with_quad()
	var changes = [
		{transparency = BaseMaterial3D.TRANSPARENCY_ALPHA},
		{blend_mode = BaseMaterial3D.BLEND_MODE_ADD},
		{blend_mode = BaseMaterial3D.BLEND_MODE_SUB},
		{blend_mode = BaseMaterial3D.BLEND_MODE_MUL},
		{blend_mode = BaseMaterial3D.BLEND_MODE_PREMULT_ALPHA},
		{
			blend_mode = BaseMaterial3D.BLEND_MODE_MIX,
			transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS
		},
	]
	await check_changes(card.material_override, changes)


func test_layers_of_glass_in_fog():
	open_shading_scene()
	configure(environment, {fog_enabled = true, fog_density = 0.1})
	for i in 4:
		var glass = material_of(
			Color.from_hsv(i / 4.0, 0.8, 1, 0.4),
			{transparency = BaseMaterial3D.TRANSPARENCY_ALPHA, roughness = 0.3}
		)
		var pane = add_wall(
			1.4,
			{
				position = Vector3(0.3 * i - 0.5, 1.4, 1.0 + 0.2 * i),
				visible = false,
				material_override = glass
			},
			screen
		)
		await check_changes(pane, [{visible = true}])


func test_sorting_offsets_and_render_priorities():
	open_shading_scene()
	var panes = []
	for i in 3:
		var glass = unshaded(Color.from_hsv(i / 3.0, 1, 1, 0.8))
		glass.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		var place = {position = Vector3(0.1 * i, 1.4, 2.0 - 0.5 * i), material_override = glass}
		panes.append(add_wall(1.4, place, screen))
	await check_changes(panes[2], [{sorting_offset = 0.7}, {sorting_offset = 9.0}])
	await check_changes(panes[0], [{sorting_offset = -3.0}])
	await check_changes(panes[1].material_override, [{render_priority = 1}, {render_priority = -1}])
	panes[2].sorting_offset = 0.0
	panes[0].sorting_offset = 0.1
	panes[0].mesh.center_offset = Vector3(0, 0, -20)
	panes[0].position.z += 20.0
	await check_changes(panes[0], [{sorting_use_aabb_center = false}])


func test_the_transparency_of_a_node():
	await check_changes(_open_with_quad(), [{transparency = 0.6}])


func test_an_overlay_and_a_next_pass():
	open_shading_scene()
	var film_of_color = {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA}
	await check_changes(
		ball, [{material_overlay = material_of(Color(1, 0, 0, 0.5), film_of_color)}]
	)
	var outline = configure(
		unshaded(Color.BLACK),
		{grow = true, grow_amount = 0.08, cull_mode = BaseMaterial3D.CULL_FRONT}
	)
	await check_changes(material, [{next_pass = outline}])


func test_each_billboard_mode():
	var card = _open_with_quad()
	configure(card, {rotation = Vector3(0.3, 0.9, 0.4), scale = Vector3(0.5, 0.7, 1)})
	film.look_at_from_position(Vector3(2, 3.5, 3.5), Vector3(0.5, 0.8, 0))
	var changes = [
		{billboard_mode = BaseMaterial3D.BILLBOARD_ENABLED},
		{billboard_keep_scale = true},
		{billboard_mode = BaseMaterial3D.BILLBOARD_FIXED_Y},
	]
	await check_changes(card.material_override, changes)


func test_a_sprite():
	open_shading_scene()
	var sprite = add(Sprite3D.new(), {position = Vector3(0, 1.3, 1.2), pixel_size = 0.03}, screen)
	var changes = [
		{texture = texture_of(noise_image(4.0, true))},
		{modulate = Color(1, 0.5, 0.3), flip_h = true},
		{hframes = 2, frame = 1, offset = Vector2(10, 4)},
		{alpha_cut = SpriteBase3D.ALPHA_CUT_DISCARD, shaded = true},
		{billboard = BaseMaterial3D.BILLBOARD_ENABLED, fixed_size = true, pixel_size = 0.01},
	]
	await check_changes(sprite, changes)


func test_a_label():
	open_shading_scene()
	var label = add(Label3D.new(), {position = Vector3(0, 1.3, 1.2), pixel_size = 0.02}, screen)
	var changes = [
		{text = "Lens\nahead"},
		{modulate = Color.YELLOW, outline_modulate = Color.DARK_BLUE},
		{billboard = BaseMaterial3D.BILLBOARD_ENABLED, outline_size = 0},
	]
	await check_changes(label, changes)


func _open_with_quad():
	open_shading_scene()
	var pattern = material_of(Color.WHITE, {albedo_texture = texture_of(noise_image(4.0, true))})
	return add_wall(2.2, {position = Vector3(0, 1.2, 1.2), material_override = pattern}, screen)
