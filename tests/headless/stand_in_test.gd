extends "res://support/single_pixel_case.gd"
## A shader cannot be run, so something else is drawn in its place.

const KEY = &"geodesic_stand_in"
const CLAY = Color(0.8, 0.4, 0.2)
const PLAIN = "void fragment() { ALBEDO = vec3(UV, 0.0); }"


func test_a_shader_is_grey_and_is_named_once_when_a_film_renders():
	for x in 3:
		add_wall(2.0, {name = "Wall%d" % x, material_override = _shaded(PLAIN)}).position.x = 3 * x
	capture()
	check_equal(messages.claim([]), 0, "the messages of a mere capture")
	for x in 3:
		check_near(albedo(3 * x), Vector3.ONE * 0.6, CLOSE, "wall %d" % x)
	check_logged_once(["Wall0", "ShaderMaterial", KEY])
	add_wall(2.0, {name = "Other", material_override = _shaded("void fragment() {}")})
	albedo()
	check_logged_once(["Other", "ShaderMaterial"])


func test_the_materials_stand_in_overrides_the_nodes_and_either_ends_the_warning():
	var material = _shaded(PLAIN)
	add_wall(2.0, {material_override = material}).set_meta(KEY, unshaded(Color.RED))
	var other = add_wall(2.0, {material_override = material, position = Vector3(3, 0, 0)})
	other.set_meta(KEY, unshaded(Color.GREEN))
	check_near(seen(), RED, CLOSE, "the first node's")
	check_near(seen(3), GREEN, CLOSE, "the second node's")
	material.set_meta(KEY, unshaded(Color.BLUE))
	check_near(seen(3), BLUE, CLOSE, "the material's")


func test_a_nodes_stand_in_leaves_its_ordinary_materials_alone():
	add_wall(2.0, {material_override = unshaded(Color.RED)}).set_meta(KEY, unshaded(Color.BLUE))
	check_near(seen(), RED, CLOSE, "the wall")


func test_a_stand_in_that_is_no_material_counts_as_none():
	var material = _shaded(PLAIN)
	add_wall(2.0, {material_override = material})
	for wrong in ["red", 7, Resource.new(), material]:
		material.set_meta(KEY, wrong)
		check_near(albedo(), Vector3.ONE * 0.6, CLOSE, "the wall with %s" % wrong)
	material.remove_meta(KEY)
	check_logged_once([KEY])


func test_uniforms_with_godots_own_names_guide_the_guess():
	var material = _shaded(
		(
			"render_mode unshaded, cull_disabled; /* uniform vec3 uv1_offset = vec3(0.5); */\n"
			+ "uniform vec4 albedo : source_color = vec4(0.8, 0.4, 0.2, 1.0); // tint\n"
			+ "uniform sampler2D texture_albedo : source_color, filter_linear;\n"
			+ "void fragment() { ALBEDO = albedo.rgb * texture(texture_albedo, UV).rgb; }"
		)
	)
	var wall = add_wall(2.0, {material_override = material})
	check_near(seen(), linear(CLAY), CLOSE, "the default colour")
	material.set_shader_parameter("albedo", Color.YELLOW)
	material.set_shader_parameter("texture_albedo", texture_of([[Color.CYAN, Color.MAGENTA]]))
	check_near(seen(-0.5), GREEN, CLOSE, "the tinted texture")
	wall.rotation.y = PI
	check_near(seen(-0.5), RED, CLOSE, "its back")
	check_logged_once([KEY])


func test_an_edit_to_the_code_changes_the_guess():
	var head = "render_mode unshaded; uniform vec4 albedo = vec4(1.0, 0.0, 0.0, 0.25);"
	var material = _shaded(head + "void fragment() {}")
	add_wall(2.0, {material_override = material})
	check_near(seen(), RED, CLOSE, "an opaque shader")
	material.shader.code = "shader_type spatial;" + head + "void fragment() { ALPHA = albedo.a; }"
	check_near(seen(), RED / 4, CLOSE, "a transparent one")
	check_equal(messages.claim([KEY]), 2, "the warnings")


func test_shaders_that_would_hide_the_scene_if_grey_are_left_out():
	var wall = add_wall(2.0, {material_override = unshaded(Color.RED)})
	wall.material_overlay = _shaded(PLAIN)
	var screen = _shaded("void vertex() { POSITION = vec4(VERTEX.xy, 1.0, 1.0); }")
	add_wall(2.0, {material_override = screen, position = Vector3.BACK})
	check_near(seen(), RED, CLOSE, "the wall")
	check_equal(messages.claim([KEY]), 2, "the warnings")


func test_a_sky_shader_has_a_stand_in_too():
	var material = ShaderMaterial.new()
	material.shader = configure(Shader.new(), {code = "shader_type sky; void sky() {}"})
	film.environment = sky_of(material)
	check_near(seen(), linear(RenderingServer.get_default_clear_color()), CLOSE, "the fallback")
	check_logged_once(["sky", KEY])
	material.set_meta(KEY, configure(PanoramaSkyMaterial.new(), {panorama = texture_of([[CLAY]])}))
	check_near(seen(), linear(CLAY), CLOSE, "the stand-in")


func _shaded(code):
	var shader = configure(Shader.new(), {code = "shader_type spatial;\n" + code})
	return configure(ShaderMaterial.new(), {shader = shader})
