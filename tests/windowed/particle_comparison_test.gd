extends "res://support/comparison_case.gd"
## The film draws particles where Godot has them, under each renderer.

const RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]
## Edges fall in other pixels.
const BOUND = 1.0
const MOTION = {
	spread = 60.0,
	gravity = Vector3(0, -1, 0),
	direction = Vector3.UP,
	initial_velocity_min = 1.0,
	initial_velocity_max = 3.0,
	angle_max = 180.0,
}

var material


func _ready():
	material = configure(unshaded(Color.WHITE), {vertex_color_use_as_albedo = true})


func test_gpu_particles_as_meshes_and_billboards():
	var emitter = await _open_with(GPUParticles3D.new(), _cube())
	await _check_picture("cubes")
	emitter.draw_pass_1 = _square()
	material.billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES
	await _check_picture("billboards")
	emitter.draw_passes = 2
	emitter.draw_pass_2 = configure(PrismMesh.new(), {material = unshaded(Color.RED)})
	emitter.draw_pass_2.size = Vector3(0.1, 0.8, 0.1)
	await _check_picture("two passes")


func test_cpu_particles_as_meshes_and_billboards():
	var emitter = await _open_with(CPUParticles3D.new(), _cube())
	await _check_picture("cubes")
	emitter.mesh = _square()
	material.billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES
	await _check_picture("billboards")


func test_local_particles_move_with_their_emitter():
	for emitter in [GPUParticles3D.new(), CPUParticles3D.new()]:
		emitter.local_coords = true
		await _open_with(emitter, _cube())
		configure(emitter, {position = Vector3(1, 0, 0), rotation = Vector3(0, 0, 0.8)})
		await _check_picture(emitter.get_class())
		screen.free()


func test_a_flipbook_shows_each_particle_s_frame():
	var sheet = Image.create_empty(32, 32, false, Image.FORMAT_RGB8)
	for frame in 4:
		sheet.fill_rect(
			Rect2i(frame % 2 * 16, frame / 2 * 16, 16, 16), Color.from_hsv(frame / 4.0, 1, 1)
		)
	var animated = {
		billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES,
		particles_anim_h_frames = 2,
		particles_anim_v_frames = 2,
		albedo_texture = ImageTexture.create_from_image(sheet),
		texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST,
		vertex_color_use_as_albedo = false,
	}
	configure(material, animated)
	for emitter in [GPUParticles3D.new(), CPUParticles3D.new()]:
		await _open_with(emitter, _square(), {anim_offset_max = 1.0})
		await _check_picture(emitter.get_class())
		screen.free()


func test_a_particle_shader_is_followed():
	var emitter = await _open_with(GPUParticles3D.new(), _cube())
	var code = """shader_type particles;
	void process() { TRANSFORM = mat4(1.0); TRANSFORM[3].x = float(INDEX) * 0.2 - 3.0;
	TRANSFORM[3].y = 1.0 + sin(float(INDEX)); COLOR = vec4(1.0, 0.0, 1.0, 1.0); }"""
	var shader = configure(Shader.new(), {code = code})
	emitter.process_material = configure(ShaderMaterial.new(), {shader = shader})
	emitter.restart()
	await _check_picture("the particles")


func test_trails():
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		return skip("Compatibility has no trails")
	material.use_particle_trails = true
	var tube = configure(TubeTrailMesh.new(), {radius = 0.14, material = material})
	await _open_with(configure(GPUParticles3D.new(), {trail_enabled = true}), tube)
	await _check_picture("the trails")


func test_lines_and_points():
	_open()
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	var places = range(40).map(func(_index): return random_vector(2.0) + Vector3.UP)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(places)
	var node = add_mesh(null, {material_override = material}, screen)
	for primitive in [Mesh.PRIMITIVE_LINES, Mesh.PRIMITIVE_LINE_STRIP, Mesh.PRIMITIVE_POINTS]:
		node.mesh = ArrayMesh.new()
		node.mesh.add_surface_from_arrays(primitive, arrays)
		configure(material, {use_point_size = primitive == Mesh.PRIMITIVE_POINTS, point_size = 6.0})
		var expected = await godot_image()
		var lit = Picture.pixels(expected).filter(func(at): return expected.get_pixelv(at).r > 0.5)
		var actual = film_image()
		save_comparison(expected, actual, "primitive %d" % primitive)
		check_share(
			lit.map(func(at): return actual.get_pixelv(at).r > 0.5), 0.9, "of Godot's pixels"
		)
		var count = Picture.pixels(actual).filter(func(at): return actual.get_pixelv(at).r > 0.5)
		check_near(count.size(), lit.size(), 0.2 * lit.size(), "the film's pixels")


func _open():
	open_viewport(Vector2i(128, 96), {fov = 50.0, position = Vector3(0, 1, 6)})
	film.environment = plain_environment(Color.BLACK)


## The emitter has run for a second, and is stopped.
func _open_with(emitter, mesh, more = {}):
	_open()
	var process = MOTION.merged(more).merged({color = Color(1, 1, 0)})
	if emitter is GPUParticles3D:
		emitter.process_material = configure(ParticleProcessMaterial.new(), process)
		emitter.draw_pass_1 = mesh
	else:
		configure(emitter, process.merged({mesh = mesh}))
	add(
		emitter,
		{amount = 30, lifetime = 1.5, preprocess = 1.0, use_fixed_seed = true, seed = 1},
		screen
	)
	await frames(4)
	emitter.speed_scale = 0.0
	return emitter


func _check_picture(subject):
	await frames(2)
	var expected = await godot_image()
	var black = Image.create_empty(screen.size.x, screen.size.y, false, Image.FORMAT_RGB8)
	check(ImageDiff.difference(expected, black) > 4.0 * BOUND, "Godot to draw " + subject)
	check_alike(expected, film_image(), BOUND, "a still of " + subject)
	check_alike(expected, await live_image(), BOUND, "a live frame of " + subject)


func _cube():
	return configure(BoxMesh.new(), {size = Vector3(0.3, 0.3, 0.3), material = material})


func _square():
	return configure(QuadMesh.new(), {size = Vector2(0.5, 0.3), material = material})
