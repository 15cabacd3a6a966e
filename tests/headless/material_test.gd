extends "res://support/single_pixel_case.gd"
## Each property of a material, and each way of giving a node one, reaches the film.

const CLAY = Color(0.8, 0.4, 0.2)
const HALF_RED = Color(1, 0, 0, 0.5)


func test_every_property_that_is_drawn_changes_the_snapshot():
	var picture = texture_of([[CLAY]])
	var material = material_of(Color.WHITE)
	add_box({material_override = material})
	var edits = {
		vertex_color_use_as_albedo = true,
		vertex_color_is_srgb = true,
		albedo_texture = picture,
		metallic = 0.5,
		metallic_specular = 0.1,
		metallic_texture = picture,
		metallic_texture_channel = BaseMaterial3D.TEXTURE_CHANNEL_BLUE,
		roughness = 0.5,
		roughness_texture = picture,
		roughness_texture_channel = BaseMaterial3D.TEXTURE_CHANNEL_GRAYSCALE,
		rim_enabled = true,
		rim_tint = 0.1,
		diffuse_mode = BaseMaterial3D.DIFFUSE_TOON,
		specular_mode = BaseMaterial3D.SPECULAR_TOON,
		disable_ambient_light = true,
		disable_fog = true,
		disable_receive_shadows = true,
		uv1_scale = Vector3(1, 1, 2),
		uv1_offset = Vector3(1, 0, 0),
		uv1_triplanar = true,
		uv1_triplanar_sharpness = 4.0,
		uv1_world_triplanar = true,
		texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS_ANISOTROPIC,
		texture_repeat = false,
		render_priority = 3,
		billboard_mode = BaseMaterial3D.BILLBOARD_FIXED_Y,
		billboard_keep_scale = true,
		fixed_size = true,
		transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS,
		blend_mode = BaseMaterial3D.BLEND_MODE_SUB,
	}
	var steps = edits.keys().map(func(key): return {key: edits[key]})
	steps += [{normal_enabled = true, normal_texture = picture}, {normal_scale = 2.0}]
	steps += [{ao_enabled = true, ao_texture = picture}, {ao_light_affect = 0.5}]
	steps += [{backlight_enabled = true, backlight = CLAY}, {grow = true, grow_amount = 0.1}]
	for step in steps:
		var before = capture().get_hash()
		configure(material, step)
		check(capture().get_hash() != before, "another hash after %s" % step)


func test_vertex_colours_count_as_linear_or_as_srgb():
	var material = configure(unshaded(Color.WHITE), {vertex_color_use_as_albedo = true})
	var mesh = square({Mesh.ARRAY_COLOR: PackedColorArray(four(CLAY))})
	add_mesh(mesh, {material_override = material})
	check_near(seen(), Picture.xyz(CLAY), CLOSE, "the linear colour")
	material.vertex_color_is_srgb = true
	check_near(seen(), linear(CLAY), CLOSE, "the sRGB colour")


func test_an_emission_map_is_added_or_multiplied():
	var material = material_of(Color.BLACK, {emission_enabled = true, emission = Color.YELLOW})
	configure(material, {emission_texture = texture_of([[CLAY]]), emission_energy_multiplier = 2.0})
	add_wall(2.0, {material_override = material})
	check_near(seen(), (Vector3(1, 1, 0) + linear(CLAY)) * 2.0, CLOSE, "the sum")
	material.emission_operator = BaseMaterial3D.EMISSION_OP_MULTIPLY
	check_near(seen(), Vector3(1, 1, 0) * linear(CLAY) * 2.0, CLOSE, "the product")
	material.emission_texture = null
	check_near(seen(), Vector3.ZERO, CLOSE, "the product with no map")


func test_an_orm_material_is_a_standard_one_with_packed_maps():
	var packed = texture_of([[Color(0.4, 0.6, 0.8)]])
	var wall = add_wall(2.0, {material_override = ORMMaterial3D.new()})
	configure(wall.material_override, {orm_texture = packed, ao_enabled = true})
	var expected = capture().get_hash()
	wall.material_override = material_of(Color.WHITE, {metallic = 1.0, ao_enabled = true})
	var channels = {ao = 0, roughness = 1, metallic = 2}
	for slot in channels:
		wall.material_override[slot + "_texture"] = packed
		wall.material_override[slot + "_texture_channel"] = channels[slot]
	check_equal(capture().get_hash(), expected, "the hash")


func test_a_normal_map_tilts_the_normal_along_the_tangent():
	var material = material_of(Color.WHITE, {normal_enabled = true})
	material.normal_texture = texture_of([[Color(0.8, 0.5, 0.9)]])
	add_wall(2.0, {material_override = material})
	check_near(seen(0.1, 0.2, FilmCamera3D.VIEW_NORMAL), Vector3(0.6, 0, 0.8), 0.02, "the normal")


func test_blend_modes_combine_with_what_is_behind():
	add_wall(4.0, {material_override = unshaded(Color.WHITE), position = Vector3(0, 0, -1)})
	var material = unshaded(HALF_RED)
	add_wall(2.0, {material_override = material})
	check_near(seen(), RED, CLOSE, "alpha that is not enabled")
	material.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	material.albedo_texture = texture_of([[HALF_RED]])
	check_near(seen(), Vector3(2, 1, 1), CLOSE, "the sum with no alpha")
	configure(material, {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA, albedo_texture = null})
	check_near(seen(), Vector3(1.5, 1, 1), CLOSE, "the sum")
	material.blend_mode = BaseMaterial3D.BLEND_MODE_MIX
	check_near(seen(), Vector3(1, 0.5, 0.5), CLOSE, "the mix")


func test_a_nodes_transparency_fades_it_whatever_its_own_alpha():
	var material = configure(unshaded(HALF_RED), {albedo_texture = texture_of([[HALF_RED]])})
	add_wall(2.0, {material_override = material, transparency = 0.25})
	add_wall(2.0, {material_override = material, position = Vector3(3, 0, 0)})
	check_near(seen(), RED * 0.75, CLOSE, "the faded wall")
	check_near(seen(3), RED, CLOSE, "another wall of the same material")


func test_further_passes_and_an_overlay_lie_over_a_surface_in_order():
	var mesh = square({}, Vector3(3, 0, 0), square())
	mesh.surface_set_material(
		0, configure(unshaded(Color.RED), {next_pass = _half_transparent(Color.GREEN)})
	)
	mesh.surface_set_material(1, unshaded(Color.RED))
	var node = add_mesh(mesh)
	check_near(seen(), Vector3(0.5, 0.5, 0), CLOSE, "the surface with a next pass")
	check_near(seen(3), RED, CLOSE, "the surface with none")
	node.material_overlay = _half_transparent(Color.BLUE)
	check_near(seen(), Vector3(0.25, 0.25, 0.5), CLOSE, "the first under the overlay")
	check_near(seen(3), Vector3(0.5, 0, 0.5), CLOSE, "the second under the overlay")
	node.material_overlay = unshaded(Color.BLUE)
	check_near(seen(), BLUE, CLOSE, "an opaque overlay")
	check_equal(capture().get_geometry_paths().size(), 1, "the geometry count")


func test_a_grown_pass_outlines_a_mesh():
	var hull = configure(unshaded(Color.BLUE), {grow = true, grow_amount = 0.2})
	hull.cull_mode = BaseMaterial3D.CULL_FRONT
	var material = configure(unshaded(Color.RED), {next_pass = hull})
	add_mesh(SphereMesh.new(), {material_override = material})
	check_near(seen(0.45, 0.01), RED, CLOSE, "the sphere")
	check_near(seen(0.65, 0.01), BLUE, CLOSE, "its outline")
	check_near(seen(0.75, 0.01), Vector3.ZERO, CLOSE, "the space beyond")


func test_a_chain_of_passes_is_cut_short_with_a_warning():
	var material = null
	for _pass in 20:
		material = configure(_half_transparent(Color.RED), {next_pass = material})
	add_wall(2.0, {material_override = material})
	seen()
	check_equal(capture().get_instance_paths().size(), 8, "the instance count")
	check_logged_once(["eighth"])


func test_a_double_sided_shadow_is_cast_by_a_culled_face():
	add_wall(9.0, {material_override = matte()})
	add(DirectionalLight3D.new(), {rotation = Vector3(0, PI / 4, 0), shadow_enabled = true})
	var blocker = add_wall(1.0, {position = Vector3(2, 0, 2), rotation = Vector3(0, PI, 0)})
	check_near(
		seen(), Vector3.ONE * cos(PI / 4), CLOSE, "the wall behind a face that is turned away"
	)
	blocker.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_DOUBLE_SIDED
	check_near(seen(), Vector3.ZERO, CLOSE, "the shadow")


func test_visibility_ranges_choose_between_near_and_far_meshes():
	var far = add_wall(
		2.0, {material_override = unshaded(Color.BLUE), visibility_range_begin = 5.0}
	)
	var near = add(Node3D.new(), {visibility_parent = far.get_path()})
	add_wall(2.0, {material_override = unshaded(Color.RED), position = Vector3.BACK / 10}, near)
	check_near(seen(), BLUE, CLOSE, "the far mesh")
	far.visibility_range_begin = 20.0
	check_near(seen(), RED, CLOSE, "the near mesh")
	near.get_child(0).visibility_range_end = 8.0
	check_near(seen(), Vector3.ZERO, CLOSE, "neither")


func test_a_mesh_with_no_normals_or_uvs_is_lit_as_flat_and_takes_one_texel():
	var material = matte(Color.WHITE, {albedo_texture = texture_of([[Color.RED, Color.BLUE]])})
	configure(material, {texture_repeat = false, normal_enabled = true})
	material.normal_texture = texture_of([[Color(0.5, 0.5, 1)]])
	add_mesh(square(), {material_override = material})
	add(DirectionalLight3D.new())
	check_near(seen(0.9, 0.2), RED, CLOSE, "the square")


func test_values_that_are_nan_leave_the_picture_finite():
	add(DirectionalLight3D.new())
	var wall = add_wall(2.0)
	var picture = texture_of([[CLAY]])
	for property in StandardMaterial3D.new().get_property_list():
		var bad = {
			TYPE_FLOAT: NAN, TYPE_COLOR: Color(NAN, INF, -INF, NAN), TYPE_VECTOR3: Vector3.INF
		}
		if property.type in bad:
			var material = material_of(CLAY, {albedo_texture = picture, normal_texture = picture})
			for feature in ["emission", "normal", "rim", "backlight"]:
				material[feature + "_enabled"] = true
			configure(material, {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA, grow = true})
			messages.tolerate_engine()
			wall.material_override = configure(material, {property.name: bad[property.type]})
			check(seen().is_finite(), "a finite pixel with a bad " + property.name)


func test_a_snapshot_outlives_the_edit_and_the_end_of_its_material():
	var wall = add_wall(2.0, {material_override = _half_transparent(Color.WHITE)})
	wall.material_override.albedo_texture = texture_of([[Color.RED, Color.TRANSPARENT]])
	var gone = weakref(wall.material_override)
	configure(
		film, {film_size = Vector2i(256, 256), size = 2.0, position = Vector3.BACK, live = true}
	)
	await live_frames(film)
	var snapshot = FrameSnapshotBus.get_snapshot()
	wall.material_override.albedo_texture = null
	wall.material_override = null
	check(gone.get_ref() == null, "the material to be freed while a frame is under way")
	await live_frames(film)
	var hits = func(x): return snapshot.trace_ray(Vector3(x, 0.1, 1), Vector3.FORWARD).node != null
	check(hits.call(-0.5) and not hits.call(0.5), "the old snapshot to keep its texture")
	check_near(depth(0.5), 0.0, 0.0001, "the bare wall")


func _half_transparent(color):
	return configure(
		unshaded(Color(color, 0.5)), {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA}
	)
