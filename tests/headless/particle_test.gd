extends "res://support/single_pixel_case.gd"
## Particles with no display, where the film simulates a GPUParticles3D itself.

const SIDE = 64
## The width of what the film sees.
const VIEW = 16.0


func test_a_particle_is_where_its_speed_and_gravity_take_it():
	var motion = {
		direction = Vector3.RIGHT,
		spread = 0.0,
		initial_velocity_min = 4.0,
		initial_velocity_max = 4.0,
		gravity = Vector3(0, -6, 0),
	}
	# An emitter that is older than every film is taken to have run for a whole life.
	await frames(2)
	for emitter in _both_kinds(motion):
		await _run(emitter, {amount = 1, lifetime = 5.0, preprocess = 1.0, fixed_fps = 120})
		check_near(_moments().mean, Vector2(4, -3), 0.4, "the place of a " + emitter.get_class())
		emitter.free()


func test_a_simulated_cloud_has_the_shape_of_godot_s_cpu_particles():
	var motions = [
		{spread = 30.0, initial_velocity_min = 2.0, initial_velocity_max = 5.0},
		{direction = Vector3.UP, spread = 10.0, initial_velocity_max = 6.0, damping_max = 2.0},
		{emission_shape = 1, emission_sphere_radius = 1.0, radial_accel_max = 3.0},
		{emission_shape = 3, emission_box_extents = Vector3(4, 1, 1), gravity = Vector3.UP * 3},
	]
	for motion in motions:
		var found = []
		for emitter in _both_kinds(motion.merged({gravity = Vector3.ZERO})):
			await _run(emitter, {amount = 600, lifetime = 1.5, preprocess = 3.0})
			found.append(_moments())
			emitter.free()
		check_near(found[0].mean, found[1].mean, 0.4, "the middle with %s" % motion)
		check_near(found[0].spread, found[1].spread, 0.4, "the spread with %s" % motion)


func test_a_particle_has_its_colour_and_no_ray_ends_on_it():
	for emitter in _both_kinds({gravity = Vector3.ZERO, color = Color.GREEN}, 2.0):
		await _run(emitter, {preprocess = 1.0})
		check_near(seen(), GREEN, CLOSE, "the colour of a " + emitter.get_class())
		check_empty(0.1, 0.2, "the particle")
		check_equal(albedo(), Vector3.ZERO, "the albedo view")
		emitter.hide()
		check_equal(seen(), Vector3.ZERO, "the picture once it is hidden")
		emitter.free()


func test_particles_bend_round_a_hole_as_a_mesh_does():
	add_black_hole({mass = 0.3, position = Vector3(0, 0, 2)})
	for emitter in _both_kinds({gravity = Vector3.ZERO}, 2.0):
		await _run(emitter, {preprocess = 1.0, position = Vector3(0.3, 0, -6)})
		var picture = _picture()
		emitter.free()
		var card = {position = Vector3(0.3, 0, -6), material_override = unshaded(Color.WHITE)}
		card = add_wall(2.0, card)
		var expected = _picture()
		card.free()
		var lit = Picture.pixels(expected).filter(func(at): return expected.get_pixelv(at).r > 0.5)
		check(lit.size() > 40, "a ring")
		check_share(lit.map(func(at): return picture.get_pixelv(at).r > 0.5), 0.97, "of the ring")
		check_near(Picture.center(picture).r, 0.0, CLOSE, "the shadow")


func test_what_cannot_be_simulated_is_named():
	var emitter = _emitter("GPUParticles3D", {turbulence_enabled = true})
	await _run(emitter, {name = "Smoke", preprocess = 1.0})
	seen()
	check_logged_once(["turbulence", "Smoke"])
	var shader = configure(Shader.new(), {code = "shader_type particles; void process() {}"})
	emitter.process_material = configure(ShaderMaterial.new(), {shader = shader})
	seen()
	check_logged_once(["cannot run", "Smoke"])


func test_too_many_particles_are_refused_and_the_rest_is_drawn():
	add_wall(2.0, {material_override = unshaded(Color.GREEN)})
	await _run(_emitter("GPUParticles3D", {}), {name = "Swarm", amount = 3_000_000})
	check_near(seen(), GREEN, CLOSE, "the wall")
	check_logged_once(["Swarm", "2097152"])


func test_any_numbers_leave_the_picture_finite():
	messages.tolerate_engine()
	var names = ["spread", "flatness", "initial_velocity_max", "damping_max", "scale_max"]
	names += ["orbit_velocity_max", "radial_accel_max", "lifetime_randomness", "angle_max"]
	var emitter = await _run(_emitter("GPUParticles3D", {}), {preprocess = 1.0})
	for _round in 30:
		emitter.process_material[random_item(names)] = random_item([NAN, INF, -1e30, 1e30, 0.0])
		emitter.restart()
		check(seen().is_finite(), "a finite pixel")
	messages.claim([])


## It draws white squares.
func _emitter(type, motion, side = 0.3):
	var material = configure(unshaded(Color.WHITE), {vertex_color_use_as_albedo = true})
	var mesh = configure(QuadMesh.new(), {size = Vector2(side, side), material = material})
	if type == "CPUParticles3D":
		return configure(CPUParticles3D.new(), motion.merged({mesh = mesh}))
	var process = configure(ParticleProcessMaterial.new(), motion)
	return configure(GPUParticles3D.new(), {process_material = process, draw_pass_1 = mesh})


func _both_kinds(motion, side = 0.3):
	return ["GPUParticles3D", "CPUParticles3D"].map(_emitter.bind(motion, side))


func _run(emitter, properties):
	add(emitter, properties.merged({use_fixed_seed = true, seed = 1}))
	await frames(1)
	return emitter


func _picture():
	var wide = {film_size = Vector2i(SIDE, SIDE), size = VIEW, position = Vector3(0, 0, 10)}
	var camera = add_film(
		wide.merged({projection = film.projection, environment = film.environment})
	)
	var picture = camera.render_now()
	camera.free()
	return picture


## Of the places that are lit, in metres.
func _moments():
	var picture = _picture()
	var lit = Picture.pixels(picture).filter(func(at): return picture.get_pixelv(at).r > 0.5)
	check(not lit.is_empty(), "some particles")
	var sum = Vector2.ZERO
	var squares = Vector2.ZERO
	for at in lit:
		var place = (
			((Vector2(at) + Vector2(0.5, 0.5)) / SIDE - Vector2(0.5, 0.5)) * Vector2(VIEW, -VIEW)
		)
		sum += place / lit.size()
		squares += place * place / lit.size()
	var variance = (squares - sum * sum).maxf(0.0)
	return {mean = sum, spread = Vector2(sqrt(variance.x), sqrt(variance.y))}
