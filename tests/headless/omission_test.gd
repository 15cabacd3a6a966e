extends "res://support/single_pixel_case.gd"
## Whatever the film leaves out is named in one warning, and only when a film renders.


func test_a_kind_of_node_is_named_once_however_many_come_and_go():
	for _round in 3:
		var nodes = range(5).map(func(_index): return add(VisualInstance3D.new()))
		seen()
		nodes.map(func(node): node.free())
	check_logged_once(["does not draw VisualInstance3D nodes"])


func test_nothing_is_said_of_what_is_hidden_or_draws_nothing():
	add(VisualInstance3D.new(), {visible = false})
	add(VisualInstance3D.new(), {}, add_world())
	for type in ["GPUParticles3D", "CPUParticles3D", "Decal", "VoxelGI", "LightmapGI", "FogVolume"]:
		add(ClassDB.instantiate(type))
	add(VisibleOnScreenEnabler3D.new())
	add(OccluderInstance3D.new())
	add(GPUParticlesCollisionBox3D.new())
	add(GPUParticlesAttractorSphere3D.new())
	check_equal(seen(), Vector3.ZERO, "the picture")


func test_probes_captures_and_picks_say_nothing_but_a_live_film_does():
	add(FieldProbe3D.new())
	var gone = add(GeometryInstance3D.new())
	add(VisualInstance3D.new(), {name = "Custom"})
	capture()
	film.pick(Vector2.ZERO)
	await frames(3)
	check_equal(messages.claim([]), 0, "the messages before a film renders")
	gone.free()
	film.live = true
	await live_frames(film, 3)
	check_logged_once(["VisualInstance3D", "Custom"])


func test_each_material_feature_is_named_once():
	var switches = [
		"bent_normal_enabled",
		"use_point_size",
		"shadow_to_opacity",
		"use_z_clip_scale",
		"use_fov_override",
		"stencil_mode",
	]
	for switch in switches:
		for _copy in 2:
			var material = material_of(Color.WHITE)
			material.set(switch, 1)
			add_box({material_override = material})
			seen()
		check_logged_once(["ignores", switch, "MeshInstance3D"])


func test_each_effect_of_the_environment_in_use_is_named_once():
	# Godot warns of these too, unless the renderer is Forward+.
	messages.tolerate_engine()
	add(WorldEnvironment.new(), {environment = configure(Environment.new(), {ssil_enabled = true})})
	seen()
	check_equal(
		messages.claim(["ignores"]), 0, "the messages about an environment that is not in use"
	)
	film.environment = null
	for effect in ["ssil", "sdfgi"]:
		get_world_3d().environment[effect + "_enabled"] = true
		seen()
		seen()
		check_logged_once(["ignores " + effect])


func test_a_compositor_is_named():
	add(WorldEnvironment.new(), {compositor = Compositor.new()})
	seen()
	check_logged_once(["Compositor"])


func test_warnings_stop_at_a_limit():
	var wall = add_wall(2.0, {material_override = unshaded(Color.WHITE)})
	for index in 220:
		var texture = configure(
			PlaceholderTexture2D.new(), {resource_path = "res://%d.png" % index}
		)
		wall.material_override.albedo_texture = texture
		seen()
	check_equal(messages.claim(["without its texture"]), 200, "the count of warnings")
	check_logged_once(["names no more"])
