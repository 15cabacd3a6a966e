extends "res://support/single_pixel_case.gd"
## Something else is drawn for a shader that has a stand-in, or that cannot be run.

const KEY = &"geodesic_stand_in"
const CLAY = Color(0.8, 0.4, 0.2)
const PLAIN = "void fragment() { ALBEDO = vec3(1.0, 1.0, 0.0); }"
## Godot takes it.
const TOO_LARGE = "void fragment() {\n  float list[20000]; ALBEDO.r = list[int(UV.x)]; }"
const ENDLESS = "void fragment() {\n\n  while (UV.x > 0.0) { ALBEDO.r += 1.0; } }"


func test_a_shader_past_a_limit_is_grey_and_is_named_once_when_a_film_renders():
	for x in 3:
		var material = shader_material(TOO_LARGE)
		add_wall(2.0, {name = "Wall%d" % x, material_override = material}).position.x = 3 * x
	capture()
	check_equal(messages.claim([]), 0, "the messages of a mere capture")
	for x in 3:
		check_near(albedo(3 * x), Vector3.ONE * 0.6, CLOSE, "wall %d" % x)
	check_logged_once(["Wall0", "line 3, column 13", "16384", KEY])


func test_an_endless_loop_is_stopped_and_a_mended_shader_runs():
	var material = shader_material(ENDLESS)
	add_wall(2.0, {material_override = material})
	check_near(albedo(), Vector3.ONE * 0.6, CLOSE, "the wall")
	check_logged_once(["line 4", "loop"])
	material.shader.code = "shader_type spatial;" + PLAIN
	check_near(albedo(), RED + GREEN, CLOSE, "the mended wall")


func test_an_endless_loop_in_any_stage_ends_stills_live_frames_and_rays():
	var wall = add_wall(2.0)
	add(DirectionalLight3D.new())
	var loop = "void %s() { while (%s < 9.0) { %s += 1.0; } }"
	for stage in [["vertex", "UV.x", "VERTEX.x"], ["light", "UV.x", "DIFFUSE_LIGHT.r"]]:
		wall.material_override = shader_material(" ".repeat(stage[0].length()) + loop % stage)
		check_near(depth(), 0.0, CLOSE, "the wall")
		seen()
		check_logged_once(["loop", KEY])
	wall.free()
	film.environment = sky_of(
		shader_material("\n" + loop % ["sky", "EYEDIR.x", "COLOR.r"], {}, "sky")
	)
	film.live = true
	await live_frames(film, 3)
	check_logged_once(["loop", "sky"])


func test_an_error_in_an_include_names_that_file():
	var path = temp_path("large.gdshaderinc")
	FileAccess.open(path, FileAccess.WRITE).store_string(TOO_LARGE)
	add_wall(2.0, {material_override = shader_material('#include "%s"' % path)})
	albedo()
	check_logged_once([path, "line 2"])


func test_the_materials_stand_in_overrides_the_nodes():
	var material = shader_material(PLAIN)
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
	var material = shader_material(PLAIN)
	add_wall(2.0, {material_override = material})
	for wrong in ["red", 7, Resource.new(), material]:
		material.set_meta(KEY, wrong)
		check_near(albedo(), RED + GREEN, CLOSE, "the wall with %s" % wrong)
	material.remove_meta(KEY)


func test_shaders_that_would_hide_the_scene_if_grey_are_left_out():
	var wall = add_wall(2.0, {material_override = unshaded(Color.RED)})
	wall.material_overlay = shader_material(TOO_LARGE)
	var screen = shader_material("void vertex() { POSITION = vec4(VERTEX, 1.0); }\n" + TOO_LARGE)
	add_wall(2.0, {material_override = screen, position = Vector3.BACK})
	check_near(seen(), RED, CLOSE, "the wall")
	check_equal(messages.claim([KEY]), 2, "the warnings")


func test_a_sky_shader_has_a_stand_in_too():
	var material = shader_material(
		"void sky() { float list[20000]; COLOR.r = list[0]; }", {}, "sky"
	)
	film.environment = sky_of(material)
	check_near(seen(), linear(RenderingServer.get_default_clear_color()), CLOSE, "the fallback")
	check_logged_once(["sky", KEY])
	material.set_meta(KEY, configure(PanoramaSkyMaterial.new(), {panorama = texture_of([[CLAY]])}))
	check_near(seen(), linear(CLAY), CLOSE, "the stand-in")
