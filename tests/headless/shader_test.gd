extends "res://support/single_pixel_case.gd"
## The film runs shaders with no display, and along curved rays.

const SCREEN = """
render_mode unshaded;
uniform sampler2D screen : hint_screen_texture;
void fragment() { ALBEDO = texture(screen, SCREEN_UV).bgr; }"""


func test_uniforms_have_their_defaults_and_follow_scripts():
	var uniforms = "uniform vec3 a : source_color = vec3(0.5); uniform float b[2]; uniform int c;"
	var material = _showing("vec3(a.r, b[1], float(c))", uniforms)
	add_wall(2.0, {material_override = material})
	check_near(seen(), Vector3(0.214, 0, 0), CLOSE, "the defaults")
	material.set_shader_parameter("b", [0.1, 0.7])
	material.set_shader_parameter("c", 1)
	material.set_shader_parameter("a", Color.BLUE)
	check_near(seen(), Vector3(0, 0.7, 1), CLOSE, "the values that were set")


func test_each_node_has_its_own_instance_uniforms():
	var material = _showing("tint", "instance uniform vec3 tint = vec3(0.0, 1.0, 0.0);")
	var first = add_wall(2.0, {material_override = material})
	add_wall(2.0, {material_override = material, position = Vector3(3, 0, 0)})
	for tint in [RED, BLUE]:
		first.set_instance_shader_parameter("tint", tint)
		check_near(seen(), tint, CLOSE, "the first")
		check_near(seen(3), GREEN, CLOSE, "the second")


func test_an_edit_to_an_include_is_followed():
	var path = temp_path("tint.gdshaderinc")
	FileAccess.open(path, FileAccess.WRITE).store_string("#define TINT vec3(1.0, 0.0, 0.0)\n")
	var include = load(path)
	add_wall(2.0, {material_override = _showing("TINT", '\n#include "%s"\n' % path)})
	check_near(seen(), RED, CLOSE, "the first tint")
	include.code = "#define TINT vec3(0.0, 0.0, 1.0)\n"
	check_near(seen(), BLUE, CLOSE, "the second")


func test_a_visual_shader_is_run():
	var graph = VisualShader.new()
	var stage = VisualShader.TYPE_FRAGMENT
	var constant = configure(VisualShaderNodeVec3Constant.new(), {constant = GREEN})
	graph.add_node(stage, constant, Vector2.ZERO, 2)
	graph.connect_nodes(stage, 2, 0, VisualShader.NODE_ID_OUTPUT, 0)
	add_wall(2.0, {material_override = configure(ShaderMaterial.new(), {shader = graph})})
	check_near(albedo(), GREEN, CLOSE, "the albedo")
	constant.constant = BLUE
	await frames(2)
	check_near(albedo(), BLUE, CLOSE, "the edited albedo")


func test_time_is_the_game_s():
	add_wall(2.0, {material_override = _showing("vec3(TIME)")})
	await frames(1)
	var first = seen().x
	await frames(30)
	check_near(seen().x - first, 0.5, CLOSE, "the time of 30 frames")


func test_moved_vertices_and_discarded_points_count_for_rays_and_shadows():
	var code = """uniform float shift;
		void vertex() { VERTEX.x += shift; }
		void fragment() { if (UV.y < 0.5) { discard; } ALBEDO = vec3(0.0); }"""
	var material = shader_material(code, {shift = 5.0})
	add_wall(2.0, {material_override = material, position = Vector3(0, 0, 2)})
	add_wall(40.0, {material_override = matte()})
	add(DirectionalLight3D.new(), {rotation = Vector3(0, PI / 4, 0), shadow_enabled = true})
	for shift in [5.0, -5.0]:
		material.set_shader_parameter("shift", shift)
		check_near(depth(shift, -0.5), 2.0, CLOSE, "the moved half")
		check_near(depth(shift, 0.5), 0.0, CLOSE, "the discarded half")
		check_near(depth(0.0, -0.5), 0.0, CLOSE, "where it was")
		check_near(seen(shift - 2.0, -0.5).x, 0.0, CLOSE, "its shadow")
		check_near(seen(shift - 2.0, 0.5).x, sqrt(0.5), CLOSE, "the light through it")


func test_a_triangle_with_a_vertex_that_is_not_finite_is_left_out():
	var code = "void vertex() { if (VERTEX_ID == 0) { VERTEX.x = 0.0 / 0.0; } }"
	add_mesh(square(), {material_override = shader_material(code)})
	check_empty(-0.5, -0.5, "the lost triangle")
	check_near(depth(0.5, 0.5), 0.0, CLOSE, "the other")


func test_view_is_the_curved_ray_s_own_direction():
	var towards_eye = "(INV_VIEW_MATRIX * vec4(VIEW, 0.0)).xyz * 0.5 + 0.5"
	add_wall(20.0, {material_override = _showing(towards_eye), position = Vector3(0, 0, -3)})
	add_field({metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 2.0})
	check_near(seen(1.2, 0) * 2.0 - Vector3.ONE, Vector3(0.6, 0, 0.8), CLOSE, "the view")


func test_the_screen_is_what_the_curved_ray_goes_on_to():
	add_wall(8.0, {material_override = shader_material(SCREEN), position = Vector3(0, 0, 0.5)})
	add_field({metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 2.0})
	add_wall(4.0, {material_override = unshaded(Color.RED), position = Vector3(-2, 0, -4)})
	add_wall(4.0, {material_override = unshaded(Color.GREEN), position = Vector3(2, 0, -4)})
	check_near(seen(1.2, 0), BLUE, CLOSE, "the red wall through the lens")
	check_near(seen(3.0, 0), GREEN, CLOSE, "the green wall beside it")


func test_a_sky_shader_is_run_for_each_ray():
	film.environment = sky_of(shader_material("void sky() { COLOR = abs(EYEDIR); }", {}, "sky"))
	add_field({metric_model = FieldSource3D.METRIC_LUNEBURG, r_outer = 2.0})
	check_near(seen(1.2, 0), Vector3(0.6, 0, 0.8), CLOSE, "the sky through the lens")


func test_a_sky_shader_follows_its_uniforms_and_the_sun():
	var code = "uniform float gain = 1.0; void sky() { COLOR = gain * vec3(1.0, 0.0, LIGHT0_ENERGY); }"
	film.environment = sky_of(shader_material(code, {}, "sky"))
	var sun = add(DirectionalLight3D.new(), {light_energy = 0.25})
	check_near(seen(), Vector3(1, 0, 0.25), CLOSE, "the sky")
	sun.light_energy = 0.5
	film.environment.sky.sky_material.set_shader_parameter("gain", 0.8)
	check_near(seen(), Vector3(0.8, 0, 0.4), CLOSE, "a dimmer sky with a brighter sun")
	film.attributes = configure(CameraAttributesPractical.new(), {exposure_multiplier = 0.5})
	check_near(seen(), Vector3(0.4, 0, 0.1), CLOSE, "the sky, whose sun is exposed twice")


func test_what_the_film_leaves_out_of_a_shader_is_named():
	add_wall(2.0, {material_override = shader_material("void fragment() { DEPTH = 0.5; }")})
	seen()
	check_logged_once(["DEPTH"])


func _showing(color, declarations = ""):
	var code = "render_mode unshaded; %s void fragment() { ALBEDO = %s; }"
	return shader_material(code % [declarations, color])


func _init():
	# Compatibility, which this project has, takes a shader's colours to be sRGB.
	ProjectSettings.set_setting("rendering/renderer/rendering_method", "forward_plus")


func _exit_tree():
	ProjectSettings.set_setting("rendering/renderer/rendering_method", "gl_compatibility")
