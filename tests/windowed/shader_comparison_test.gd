extends "res://support/shading_case.gd"
## Shaders give the film the picture that they give Godot, in each renderer's own conventions.

const RENDERERS = ["forward_plus", "gl_compatibility"]
## Compatibility works in 8 bits, and converts colours roughly.
const ALIKE = 2.0


func test_every_type_of_sampler():
	open_shading_scene()
	var images = [2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(noise_image)
	var layers = Texture2DArray.new()
	layers.create_from_images(images)
	var cube_map = Cubemap.new()
	cube_map.create_from_images(images)
	var volume = ImageTexture3D.new()
	var slices = images.map(func(image): return image.get_region(Rect2i(0, 0, 64, 64)))
	slices.map(func(slice): slice.clear_mipmaps())
	volume.create(slices[0].get_format(), 64, 64, 6, false, slices)
	var flat = texture_of(images[0])
	var cases = [
		["sampler2D map : source_color", "texture(map, UV * 3.0)", flat],
		["sampler2D map : filter_nearest, repeat_disable", "textureLod(map, UV * 2.0, 2.0)", flat],
		["sampler2D map", "texelFetch(map, ivec2(UV * vec2(textureSize(map, 3))), 3)", flat],
		["sampler2D map", "texture(map, texture(map, UV).rg)", flat],
		["sampler2D map", "texture(map, UV + 0.005 * fract(sin(UV.x * 90.0) * 4e4))", flat],
		["sampler2D map", "textureProj(map, vec3(UV, 2.0))", flat],
		["sampler2D map[2]", "texture(map[0], UV) * texture(map[1], UV)", [flat, normal_map()]],
		["sampler2D map : hint_default_black", "texture(map, UV) + 0.3", null],
		["sampler2DArray map", "texture(map, vec3(UV, floor(UV.x * 6.0)))", layers],
		["samplerCube map", "texture(map, NORMAL + VERTEX * 0.3)", cube_map],
	]
	# Compatibility gives a 3D texture back with its slices blended.
	if RenderingServer.get_current_rendering_method() != "gl_compatibility":
		cases.append(["sampler3D map", "texture(map, VERTEX * 0.3)", volume])
	for case in cases:
		var code = "render_mode unshaded; uniform %s; void fragment() { ALBEDO = (%s).rgb; }"
		await _check(shader_material(code % case.slice(0, 2), {map = case[2]}), case[1])


func test_varyings_derivatives_and_light():
	open_shading_scene()
	var code = """varying flat vec3 corner; varying vec3 place;
		void vertex() { VERTEX.y += 0.1 * sin(VERTEX.x * 4.0); place = VERTEX; corner = abs(NORMAL); }
		void fragment() {
			ALBEDO = mix(corner, fract(place + 0.1), 0.5);
			NORMAL = normalize(cross(dFdy(VERTEX), dFdx(VERTEX)));
			NORMAL *= sign(dot(NORMAL, VIEW));
		}
		void light() {
			DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * sqrt(abs(dot(NORMAL, LIGHT)));
		}"""
	add(OmniLight3D.new(), {position = Vector3(0, 2, 2), light_color = Color.ORANGE}, screen)
	await _check(shader_material(code), "the scene")


func test_global_uniforms_follow_scripts():
	open_shading_scene()
	RenderingServer.global_shader_parameter_add(
		"tint", RenderingServer.GLOBAL_VAR_TYPE_COLOR, Color.CORAL
	)
	RenderingServer.global_shader_parameter_add("bands", RenderingServer.GLOBAL_VAR_TYPE_INT, 2)
	var code = """global uniform vec4 tint : source_color; global uniform int bands;
		void fragment() { ALBEDO = tint.rgb * fract(UV.x * float(bands)); }"""
	var tinted = shader_material(code)
	await _check(tinted, "the first values")
	RenderingServer.global_shader_parameter_set("tint", Color(0.2, 0.7, 0.5))
	RenderingServer.global_shader_parameter_set("bands", -3)
	await _check(tinted, "the second values")
	check_alike(await godot_image(), await live_image(), ALIKE, "a live frame")
	await _check(material, "no shader")
	tinted = null
	# The film lets go of uniforms that it has not needed for a while.
	for _frame in 10:
		film_image()
	for key in ["tint", "bands"]:
		RenderingServer.global_shader_parameter_remove(key)


func test_instances_have_their_own_data():
	open_shading_scene()
	var arrays = BoxMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_CUSTOM0] = PackedFloat32Array(range(24).map(func(at): return at / 24.0))
	var mesh = ArrayMesh.new()
	var format = Mesh.ARRAY_CUSTOM_R_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, format)
	var many = configure(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D, mesh = mesh})
	configure(many, {use_custom_data = true, use_colors = true, instance_count = 3})
	for index in 3:
		many.set_instance_transform(index, Transform3D(random_rotation(), Vector3(index - 1, 1, 1)))
		many.set_instance_custom_data(index, Color(index / 2.0, 0, 0))
		many.set_instance_color(index, Color.WHITE)
	var code = """instance uniform float level = 0.1; varying vec3 tint;
		void vertex() {
			VERTEX *= 0.4 + 0.2 * float(INSTANCE_ID);
			tint = vec3(INSTANCE_CUSTOM.r, CUSTOM0.r, level);
		}
		void fragment() { ALBEDO = tint; }"""
	var node = add(MultiMeshInstance3D.new(), {multimesh = many}, screen)
	node.material_override = shader_material(code)
	node.set_instance_shader_parameter("level", 0.8)
	await _check(material, "the boxes")


func test_the_screen_and_its_depth():
	open_shading_scene({albedo_texture = texture_of(noise_image())})
	var code = """render_mode unshaded;
		uniform sampler2D screen : hint_screen_texture; uniform sampler2D depths : hint_depth_texture;
		void fragment() {
			vec3 place = vec3(SCREEN_UV * 2.0 - 1.0, texture(depths, SCREEN_UV).r);
		#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
			place.z = place.z * 2.0 - 1.0;
		#endif
			vec4 behind = INV_PROJECTION_MATRIX * vec4(place, 1.0);
			float thickness = VERTEX.z - behind.z / behind.w;
			ALBEDO = texture(screen, SCREEN_UV + 0.03 * sin(UV * 9.0)).gbr * exp(-0.3 * thickness);
		}"""
	add_wall(
		2.0, {position = Vector3(0, 1, 1.2), material_override = shader_material(code)}, screen
	)
	await _check(material, "the pane")


func test_a_quad_that_covers_the_screen():
	open_shading_scene()
	var code = """render_mode unshaded; uniform sampler2D screen : hint_screen_texture;
		void vertex() { POSITION = vec4(VERTEX.xy, 1.0, 1.0); }
		void fragment() { ALBEDO = texture(screen, SCREEN_UV).bgr * UV.x; }"""
	var quad = configure(QuadMesh.new(), {size = Vector2(2, 2), flip_faces = true})
	add_mesh(quad, {material_override = shader_material(code)}, screen)
	await _check(material, "the picture")


func test_a_sky():
	open_shading_scene({metallic = 1.0, roughness = 0.3})
	var code = """uniform vec3 low : source_color;
		void sky() {
			COLOR = mix(low, LIGHT0_COLOR, pow(max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0), 3.0));
		}"""
	use_sky(shader_material(code, {low = Color(0.2, 0.4, 0.7)}, "sky"))
	await frames(3)
	await _check(material, "the scene", 2.0 * ALIKE)


func _check(override, subject, bound = ALIKE):
	for prop in [ball, cube, ground]:
		prop.material_override = override
	check_alike(await godot_image(), film_image(), bound, subject)
