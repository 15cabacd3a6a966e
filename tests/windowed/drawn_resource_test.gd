extends "res://support/window_case.gd"
## What only the GPU can draw is read back from it: sky shaders, viewports and MultiMeshes.

const RENDERERS = ["forward_plus"]
const SKY = """
shader_type sky;
uniform float gain = 1.0;
void sky() { COLOR = gain * vec3(EYEDIR.xy * 0.5 + 0.5, LIGHT0_ENERGY); }
"""

var _film


func _ready():
	_film = add_film({film_size = Vector2i.ONE, environment = plain_environment(Color.BLACK)})


func test_a_sky_shader_is_baked_again_when_a_uniform_or_a_sun_changes():
	var material = configure(ShaderMaterial.new(), {shader = configure(Shader.new(), {code = SKY})})
	_film.environment = sky_of(material)
	_film.look_at(Vector3(0.6, 0.48, -0.64))
	var sun = add(DirectionalLight3D.new(), {light_energy = 0.25})
	check_near(_seen(), Vector3(0.8, 0.74, 0.25), 0.01, "the sky")
	sun.light_energy = 0.5
	check_near(_seen(), Vector3(0.8, 0.74, 0.5), 0.01, "the sky with a brighter sun")
	_film.attributes = configure(CameraAttributesPractical.new(), {exposure_multiplier = 0.5})
	check_near(_seen(), Vector3(0.4, 0.37, 0.125), 0.01, "the sky, whose sun is exposed twice")
	_film.attributes = null
	material.set_shader_parameter("gain", 0.5)
	_film.live = true
	var is_dimmed = func():
		var live = _film.get_texture()
		return live != null and absf(Picture.center(live.get_image()).r - 0.4) < 0.01
	await until(is_dimmed, "the live sky to follow its uniform")
	check_logged_once(["sky", "still copy"])


func test_a_viewports_texture_follows_what_it_draws():
	var screen = add_viewport(Vector2i(4, 4))
	var sheet = add(ColorRect.new(), {size = Vector2(4, 4)}, screen)
	add(Sprite3D.new(), {texture = screen.get_texture(), position = Vector3(0.001, 0.002, -1)})
	for color in [Color.RED, Color.BLUE]:
		sheet.color = color
		await screenshot(screen)
		await frames(1)
		check_near(_seen(), Picture.xyz(color), 0.01, "the sprite")


func test_instances_that_are_set_one_by_one_are_drawn():
	var multimesh = configure(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D})
	configure(multimesh, {mesh = BoxMesh.new(), instance_count = 2})
	add(MultiMeshInstance3D.new(), {multimesh = multimesh})
	_film.view = FilmCamera3D.VIEW_POSITION
	for z in [-3.0, -5.0]:
		multimesh.set_instance_transform(1, Transform3D(Basis.IDENTITY, Vector3(0.1, 0.2, z)))
		check_near(_seen().z, z + 0.5, 0.001, "the box")


func _seen():
	return Picture.xyz(Picture.center(_film.render_now()))
