extends "res://support/shading_case.gd"
## Each feature of a material changes the film as it changes Forward+'s picture.

const RENDERERS = ["forward_plus"]
## Steep bumps magnify the small differences in how their map is filtered.
const BUMPY = 1.0


func test_colour_roughness_metal_and_specular():
	open_shading_scene()
	sun.rotation = Vector3(-0.6, 2.6, 0)
	var changes = [
		{albedo_color = Color(0.7, 0.3, 0.2)},
		{roughness = 0.4},
		{metallic_specular = 1.0},
		{metallic = 0.6},
		{metallic = 1.0, roughness = 0.7},
	]
	await check_changes(material, changes)


func test_a_mesh_with_no_material():
	open_shading_scene()
	await check_changes(ground, [{material_override = null}])


func test_the_diffuse_and_specular_models():
	# Exact 8-bit values, so that rounding does not decide the unshaded picture.
	open_shading_scene({roughness = 0.5, albedo_color = Color.from_rgba8(204, 179, 153)})
	sun.rotation = Vector3(-0.35, 2.4, 0)
	var changes = [
		{diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT_WRAP},
		{diffuse_mode = BaseMaterial3D.DIFFUSE_TOON, specular_mode = BaseMaterial3D.SPECULAR_TOON},
		{
			diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT,
			specular_mode = BaseMaterial3D.SPECULAR_DISABLED
		},
		{shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED},
	]
	await check_changes(material, changes)


func test_rim_and_backlight():
	open_shading_scene({roughness = 0.7, rim_enabled = true, rim = 0.0, backlight_enabled = true})
	var changes = [{rim = 1.0, rim_tint = 0.2}, {backlight = Color(0.2, 0.8, 0.4)}]
	await check_changes(material, changes)


func test_a_normal_map():
	open_shading_scene({roughness = 0.5})
	var changes = [
		{normal_enabled = true, normal_texture = normal_map()},
		{normal_scale = -0.5},
		{normal_scale = 2.0, uv1_scale = Vector3(-2, 1, 1)},
	]
	await check_changes(material, changes, BUMPY)
	await check_changes(cube, [{scale = Vector3(-1.3, 0.6, 1)}], BUMPY)


func test_roughness_metallic_and_occlusion_maps():
	open_shading_scene({ao_enabled = true})
	sun.rotation = Vector3(-0.6, 2.8, 0)
	var map = texture_of(noise_image())
	var changes = [
		{roughness_texture = map, roughness_texture_channel = BaseMaterial3D.TEXTURE_CHANNEL_GREEN},
		{
			metallic = 1.0,
			metallic_texture = map,
			metallic_texture_channel = BaseMaterial3D.TEXTURE_CHANNEL_BLUE
		},
		{ao_texture = map},
		{ao_light_affect = 0.8},
	]
	await check_changes(material, changes)


func test_an_orm_material():
	open_shading_scene()
	sun.rotation = Vector3(-0.6, 2.8, 0)
	var packed = configure(ORMMaterial3D.new(), {orm_texture = texture_of(noise_image())})
	for node in [ball, cube, ground]:
		node.material_override = packed
	await check_changes(packed, [{albedo_color = Color.ORANGE}, {ao_enabled = true}])


func test_emission():
	open_shading_scene({emission_enabled = true})
	sun.light_energy = 0.2
	var changes = [
		{emission = Color(0.5, 0.2, 0.1)},
		{emission_texture = texture_of(noise_image()), emission_energy_multiplier = 0.6},
		{emission_operator = BaseMaterial3D.EMISSION_OP_MULTIPLY, emission_energy_multiplier = 2.0},
	]
	await check_changes(material, changes)


func test_vertex_colours():
	open_shading_scene()
	for node in [ball, cube, ground]:
		var arrays = node.mesh.get_mesh_arrays()
		var color_of = func(point):
			return Color.from_hsv(fposmod(0.3 * point.x + 0.4 * point.y, 1.0), 0.7, 0.8)
		arrays[Mesh.ARRAY_COLOR] = PackedColorArray(Array(arrays[Mesh.ARRAY_VERTEX]).map(color_of))
		node.mesh = ArrayMesh.new()
		node.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	await check_changes(
		material, [{vertex_color_use_as_albedo = true}, {vertex_color_is_srgb = true}]
	)


func test_triplanar_mapping():
	open_shading_scene(
		{albedo_texture = texture_of(noise_image()), uv1_scale = Vector3(0.3, 0.5, 0.4)}
	)
	var changes = [
		{uv1_triplanar = true},
		{uv1_triplanar_sharpness = 12.0, uv1_offset = Vector3(0.2, 0.4, 0.7)},
		{normal_enabled = true, normal_texture = normal_map(), normal_scale = 2.0},
		{uv1_world_triplanar = true},
	]
	await check_changes(material, changes)


func test_back_faces_are_lit_from_their_own_side():
	open_shading_scene({normal_enabled = true, normal_texture = normal_map()})
	await check_changes(material, [{cull_mode = BaseMaterial3D.CULL_FRONT}])
	ground.rotation.z = PI
	await check_changes(material, [{cull_mode = BaseMaterial3D.CULL_DISABLED}])


func test_the_override_at_each_level():
	open_shading_scene()
	ground.material_override = null
	await check_changes(ground.mesh, [{material = material_of(Color.RED)}])
	var changes = [
		{"surface_material_override/0": material_of(Color.GREEN)},
		{material_override = material_of(Color.BLUE)}
	]
	await check_changes(ground, changes)
