extends "res://support/single_pixel_case.gd"
## Whatever the film leaves out is named in one warning, and only when a film renders.

const UNDRAWN = [
	"GPUParticles3D",
	"CPUParticles3D",
	"Decal",
	"ReflectionProbe",
	"VoxelGI",
	"LightmapGI",
	"FogVolume",
	"SoftBody3D",
	"RayBeam3D",
	"VisualInstance3D",
]


func test_each_kind_of_node_is_named_once_however_many_come_and_go():
	for type in UNDRAWN:
		for _round in 3:
			var nodes = range(5).map(func(_index): return add(ClassDB.instantiate(type)))
			seen()
			nodes.map(func(node): node.free())
		check_logged_once(["does not draw %s nodes" % type])


func test_nothing_is_said_of_what_is_hidden_or_draws_nothing():
	add(GPUParticles3D.new(), {visible = false})
	add(GPUParticles3D.new(), {}, add_world())
	add(VisibleOnScreenEnabler3D.new())
	add(OccluderInstance3D.new())
	add(GPUParticlesCollisionBox3D.new())
	add(GPUParticlesAttractorSphere3D.new())
	check_equal(seen(), Vector3.ZERO, "the picture")


func test_probes_captures_and_picks_say_nothing_but_a_live_film_does():
	add(FieldProbe3D.new())
	var gone = add(Decal.new())
	add(GPUParticles3D.new(), {name = "Sparks"})
	capture()
	film.pick(Vector2.ZERO)
	await frames(3)
	check_equal(messages.claim([]), 0, "the messages before a film renders")
	gone.free()
	film.live = true
	await live_frames(film, 3)
	check_logged_once(["GPUParticles3D", "Sparks"])


func test_each_material_feature_is_named_once():
	var switches = [
		"clearcoat_enabled",
		"anisotropy_enabled",
		"heightmap_enabled",
		"subsurf_scatter_enabled",
		"subsurf_scatter_transmittance_enabled",
		"refraction_enabled",
		"detail_enabled",
		"bent_normal_enabled",
		"proximity_fade_enabled",
		"distance_fade_mode",
		"no_depth_test",
		"use_point_size",
		"albedo_texture_msdf",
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
	add(WorldEnvironment.new(), {environment = configure(Environment.new(), {ssao_enabled = true})})
	seen()
	check_equal(messages.claim([]), 0, "the messages about an environment that is not in use")
	film.environment = null
	for effect in ["ssao", "ssil", "ssr", "sdfgi", "volumetric_fog"]:
		get_world_3d().environment[effect + "_enabled"] = true
		seen()
		seen()
		check_logged_once(["ignores " + effect])


func test_lines_projectors_compositors_and_depth_of_field_are_named():
	messages.tolerate_engine()
	var lines = ArrayMesh.new()
	lines.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, square_arrays())
	add_mesh(lines, {name = "Wires"})
	add(SpotLight3D.new(), {name = "Lantern", light_projector = texture_of([[Color.RED]])})
	film.attributes = configure(CameraAttributesPractical.new(), {dof_blur_far_enabled = true})
	add(WorldEnvironment.new(), {compositor = Compositor.new()})
	seen()
	check_logged_once(["Compositor"])
	check_logged_once(["points or lines", "Wires"])
	check_logged_once(["light_projector", "Lantern"])
	check_logged_once(["depth of field"])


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
