extends "res://support/shading_case.gd"
## The film draws a standard material alike before and after it is converted to a shader.

const Conversion = preload("res://support/conversion.gd")

const RENDERERS = ["forward_plus"]


func test_each_feature():
	open_shading_scene()
	add(OmniLight3D.new(), {position = Vector3(0, 2, 2)}, screen)
	sun.shadow_enabled = true
	var conversion = add(Conversion.new())
	var noise = texture_of(noise_image(4.0, true))
	var cases = [
		{albedo_texture = noise, uv1_scale = Vector3(3, 2, 1), roughness_texture = noise},
		{metallic = 1.0, metallic_texture = noise, roughness = 0.4},
		{normal_enabled = true, normal_texture = normal_map()},
		{emission_enabled = true, emission_texture = noise, ao_enabled = true, ao_texture = noise},
		{rim_enabled = true, backlight_enabled = true, backlight = Color.RED},
		{clearcoat_enabled = true, anisotropy_enabled = true, anisotropy = 0.7, roughness = 0.5},
		{albedo_texture = noise, uv1_triplanar = true},
		{albedo_texture = noise, heightmap_enabled = true, heightmap_texture = noise},
		{albedo_texture = noise, transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR},
		{albedo_texture = noise, transparency = BaseMaterial3D.TRANSPARENCY_ALPHA},
		{detail_enabled = true, detail_albedo = noise, detail_mask = noise},
		{diffuse_mode = BaseMaterial3D.DIFFUSE_TOON, specular_mode = BaseMaterial3D.SPECULAR_TOON},
		{blend_mode = BaseMaterial3D.BLEND_MODE_ADD, cull_mode = BaseMaterial3D.CULL_FRONT},
		{grow = true, grow_amount = 0.1},
		{proximity_fade_enabled = true},
	]
	for case in cases:
		var original = material_of(Color(0.8, 0.7, 0.6), case)
		var pictures = []
		for version in [original, await conversion.converted(original)]:
			ball.material_override = version
			cube.material_override = version
			pictures.append(film_image())
		check_alike(pictures[0], pictures[1], CLOSE, str(case.keys()))
