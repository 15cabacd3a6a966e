extends "res://support/shading_case.gd"
## A material's further layers, lobes and fades change the film as they change Forward+'s picture.

const RENDERERS = ["forward_plus"]
## Steep bumps magnify the small differences in how their map is filtered.
const BUMPY = 1.5


func test_a_detail_layer():
	open_shading_scene({detail_enabled = true})
	_add_uv2()
	var changes = [
		{detail_albedo = texture_of(noise_image(4.0, true))},
		{detail_blend_mode = BaseMaterial3D.BLEND_MODE_ADD},
		{detail_blend_mode = BaseMaterial3D.BLEND_MODE_SUB},
		{detail_blend_mode = BaseMaterial3D.BLEND_MODE_MUL},
		{detail_uv_layer = BaseMaterial3D.DETAIL_UV_2, uv2_scale = Vector3(2, 1, 1)},
		{uv2_triplanar = true, uv2_scale = Vector3(0.3, 0.3, 0.3)},
		{detail_mask = texture_of(noise_image(2.0))},
		{normal_enabled = true, detail_normal = normal_map(), normal_scale = 3.0},
	]
	await check_changes(material, changes, BUMPY)


func test_emission_and_occlusion_on_uv2():
	var map = texture_of(noise_image())
	open_shading_scene({emission_enabled = true, emission_texture = map, ao_light_affect = 1.0})
	_add_uv2()
	sun.light_energy = 0.3
	var changes = [
		{emission_on_uv2 = true},
		{emission_enabled = false, ao_enabled = true, ao_texture = map},
		{ao_on_uv2 = true},
	]
	await check_changes(material, changes)


func test_a_height_map():
	open_shading_scene({albedo_texture = texture_of(noise_image(6.0))})
	var changes = [
		{heightmap_enabled = true, heightmap_texture = texture_of(noise_image(2.0))},
		{heightmap_flip_tangent = true},
		{heightmap_deep_parallax = true, heightmap_scale = 10.0},
		{heightmap_flip_texture = true, heightmap_flip_binormal = true},
	]
	await check_changes(material, changes, BUMPY)


func test_a_clearcoat():
	open_shading_scene({albedo_color = Color(0.3, 0.1, 0.1)})
	sun.rotation = Vector3(-0.5, 3.0, 0)
	var changes = [
		{clearcoat_enabled = true, clearcoat_roughness = 1.0},
		{clearcoat_texture = texture_of(noise_image())},
	]
	await check_changes(material, changes)


func test_anisotropy():
	open_shading_scene({metallic = 1.0, roughness = 0.5})
	sun.rotation = Vector3(-0.6, 2.8, 0)
	var changes = [
		{anisotropy_enabled = true, anisotropy = 0.8},
		{anisotropy = -0.8},
		{anisotropy_flowmap = texture_of(noise_image(2.0, true))},
	]
	await check_changes(material, changes, BUMPY)


func test_rim_and_backlight_textures():
	open_shading_scene({roughness = 0.7, rim_enabled = true, backlight_enabled = true})
	var map = texture_of(noise_image())
	await check_changes(material, [{rim_texture = map}, {backlight_texture = map}])


func test_proximity_and_distance_fades():
	open_shading_scene()
	var own = material_of(Color.RED, {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA})
	for node in [ball, cube]:
		node.material_override = own
	var changes = [
		{proximity_fade_enabled = true, proximity_fade_distance = 4.0},
		{
			proximity_fade_enabled = false,
			distance_fade_mode = BaseMaterial3D.DISTANCE_FADE_PIXEL_ALPHA,
			distance_fade_min_distance = 3.0,
			distance_fade_max_distance = 4.5,
		},
		{distance_fade_min_distance = 4.0, distance_fade_max_distance = 2.0},
	]
	await check_changes(own, changes)


func test_no_depth_test():
	open_shading_scene()
	var own = material_of(Color.RED)
	add_prop(SphereMesh.new(), {position = Vector3(-1.2, 0.3, -2), material_override = own})
	await check_changes(own, [{no_depth_test = true}])


## Godot blurs its picture, and the film wraps light round curves, so only the sense is compared.
func test_subsurface_scattering_softens_the_edge_of_a_shadow():
	open_shading_scene()
	configure(sun, {shadow_enabled = true, directional_shadow_max_distance = 15.0})
	var hard = film_image()
	configure(material, {subsurf_scatter_enabled = true, subsurf_scatter_strength = 1.0})
	var soft = film_image()
	check(ImageDiff.difference(hard, soft) > 0.1, "the film to change")
	check_alike(await godot_image(), soft, 2.5, "the picture")


func test_transmittance_lights_the_back_of_a_thin_thing():
	open_shading_scene({subsurf_scatter_enabled = true, subsurf_scatter_strength = 1.0})
	configure(sun, {rotation = Vector3(-0.2, PI, 0), shadow_enabled = true})
	configure(cube, {scale = Vector3(1, 1, 0.05), rotation = Vector3.ZERO})
	var brightness = func(node):
		return film_image().get_pixelv(film.unproject_position(node.position)).r
	var before = [cube, ball].map(brightness)
	configure(
		material,
		{subsurf_scatter_transmittance_enabled = true, subsurf_scatter_transmittance_depth = 1.0}
	)
	check(brightness.call(cube) > before[0] + 0.1, "the thin slab to glow")
	check_near(brightness.call(ball), before[1], 0.01, "the thick ball")


func _add_uv2():
	for node in [ball, cube, ground]:
		var arrays = node.mesh.get_mesh_arrays()
		var turned = func(uv): return Vector2(uv.y, 0.3 - uv.x)
		arrays[Mesh.ARRAY_TEX_UV2] = PackedVector2Array(
			Array(arrays[Mesh.ARRAY_TEX_UV]).map(turned)
		)
		node.mesh = ArrayMesh.new()
		node.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
