extends "res://support/single_pixel_case.gd"
## Effects with no display: along curved rays, and with bad input.

const LENS = {metric_model = FieldSource3D.METRIC_ATTRACT, amp = 0.3, r_outer = 2.0}
const BAD_NUMBERS = [NAN, INF, -INF, -1.0, 0.0, 1e30, 1e-30]


func test_a_decal_is_where_a_bent_ray_ends():
	film.environment.ambient_light_color = Color.WHITE
	add_wall(20.0, {position = Vector3(0, 0, -6), material_override = matte()})
	add_field(LENS.merged({position = Vector3(1, 0, 0)}))
	var end = _end_of_ray()
	check(end.x > 1.0, "the lens to bend the ray")
	var decal = add(Decal.new(), {size = Vector3(0.4, 1, 0.4), rotation = Vector3(PI / 2.0, 0, 0)})
	configure(
		decal, {texture_albedo = texture_of([[Color.RED]]), upper_fade = 0.0, lower_fade = 0.0}
	)
	decal.position = Vector3(0.1, 0.2, -6)
	check_near(seen(), Vector3.ONE, CLOSE, "the wall beside the decal")
	decal.position = end
	check_near(seen(), RED, CLOSE, "the decal")


func test_fog_dims_a_ray_by_its_density_and_length():
	_use_fog()
	add_wall(20.0, {material_override = unshaded(Color.WHITE)})
	for density in [0.02, 0.1]:
		film.environment.volumetric_fog_density = density
		check_near(seen().x, exp(-10.0 * density), 0.04, "a density of %s" % density)


func test_a_fog_volume_is_seen_along_a_bent_ray():
	_use_fog()
	var wall = add_wall(20.0, {position = Vector3(0, 0, -8)})
	add_field(LENS.merged({position = Vector3(1, 0, 4)}))
	var end = _end_of_ray()
	wall.free()
	var mist = configure(
		FogMaterial.new(), {density = 2.0, emission = Color.GREEN, edge_fade = 0.0}
	)
	var volume = add(FogVolume.new(), {material = mist, position = end, size = Vector3(2, 2, 4)})
	check(seen().y > 0.4, "the fog on the bent ray, not %s" % seen())
	volume.position = Vector3(0.1, 0.2, -8)
	check_near(seen(), Vector3.ZERO, CLOSE, "fog on the straight line, %s from it" % end.x)


func test_a_probe_s_ambient_light_reaches_only_what_is_in_its_box():
	add_wall(20.0, {material_override = matte()})
	var light = {ambient_mode = ReflectionProbe.AMBIENT_COLOR, ambient_color = Color.GREEN}
	add(ReflectionProbe.new(), light.merged({size = Vector3.ONE * 4, interior = true}))
	check_near(seen(), GREEN, 0.05, "the wall in the box")
	check_near(seen(3.0), Vector3.ZERO, CLOSE, "the wall outside it")


func test_a_beam_is_drawn_along_its_path():
	var beam = add(RayBeam3D.new(), {position = Vector3(-5, 0.2, 0), color = Color.GREEN})
	beam.look_at(Vector3(5, 0.2, 0))
	check(seen(3.0, 0.2).y > 0.5, "the beam")
	check_near(seen(3.0, 1.0), Vector3.ZERO, CLOSE, "the air beside it")
	check_empty(3.0, 0.2, "the beam")


func test_a_soft_body_is_drawn_where_it_has_fallen():
	var cloth = configure(QuadMesh.new(), {size = Vector2(2, 2), material = unshaded(Color.GREEN)})
	configure(cloth, {subdivide_width = 2, subdivide_depth = 2})
	var body = add(SoftBody3D.new(), {mesh = cloth})
	check_near(seen(), GREEN, CLOSE, "the body at rest")
	await until(func(): return body.get_point_transform(0).y < -5.0, "the body to fall")
	await frames(1)
	var middle = Vector3.ZERO
	for point in 16:
		middle += body.get_point_transform(point) / 16.0
	check_near(seen(), Vector3.ZERO, CLOSE, "the place that it has left")
	check_near(seen(middle.x + 0.1, middle.y), GREEN, CLOSE, "the body")


func test_what_cannot_be_read_is_named_once_and_the_rest_is_drawn():
	_use_fog()
	var wall = add_wall(20.0, {material_override = unshaded(Color.GREEN)})
	var lost = func(path): return configure(PlaceholderTexture2D.new(), {resource_path = path})
	var data = LightmapGIData.new()
	data.add_user(NodePath("../" + wall.name), Rect2(0, 0, 1, 1), 3, -1)
	var mist = configure(FogMaterial.new(), {density = 0.0})
	mist.density_texture = PlaceholderTexture3D.new()
	var nodes = [
		[Decal.new(), {name = "Stain", texture_albedo = lost.call("res://stain.png")}],
		[
			SpotLight3D.new(),
			{
				name = "Lantern",
				light_projector = lost.call("res://slide.png"),
				shadow_enabled = true
			}
		],
		[LightmapGI.new(), {name = "Lightmap", light_data = data}],
		[VoxelGI.new(), {name = "Voxels", data = VoxelGIData.new()}],
		[FogVolume.new(), {name = "Mist", material = mist}],
	]
	for pair in nodes:
		add(pair[0], pair[1])
		seen()
		check_near(seen(), GREEN, CLOSE, "the wall beside " + pair[1].name)
		check_logged_once([pair[1].name])


func test_too_many_lines_are_refused_and_the_rest_is_drawn():
	add_wall(2.0, {material_override = unshaded(Color.GREEN)})
	var many = configure(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D})
	var ends = PackedVector3Array()
	ends.resize(4096)
	var arrays = square_arrays({Mesh.ARRAY_VERTEX: ends, Mesh.ARRAY_INDEX: null})
	configure(many, {mesh = ArrayMesh.new(), instance_count = 513})
	many.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, arrays)
	var buffer = PackedFloat32Array()
	for _instance in many.instance_count:
		buffer.append_array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
	many.buffer = buffer
	add(MultiMeshInstance3D.new(), {name = "Wires", multimesh = many})
	check_near(seen(), GREEN, CLOSE, "the wall")
	check_logged_once(["Wires", "2097152"])


func test_any_numbers_leave_the_picture_finite():
	_use_fog()
	configure(film.environment, {ssao_enabled = true, ssr_enabled = true})
	film.attributes = configure(CameraAttributesPractical.new(), {dof_blur_far_enabled = true})
	add_wall(20.0, {material_override = material_of(Color.WHITE, {roughness = 0.3})})
	var white = texture_of([[Color.WHITE]])
	var lamp = {position = Vector3(0, 0, 2), light_projector = white, shadow_enabled = true}
	var numbers = {
		add(Decal.new(), {texture_albedo = white}): ["albedo_mix", "upper_fade", "normal_fade"],
		add(ReflectionProbe.new()): ["intensity", "blend_distance", "max_distance"],
		add(FogVolume.new(), {material = FogMaterial.new()}).material: ["density", "edge_fade"],
		add(SpotLight3D.new(), lamp): ["light_size", "shadow_blur", "light_volumetric_fog_energy"],
		film.attributes: ["dof_blur_amount", "dof_blur_far_distance", "dof_blur_far_transition"],
		film.environment:
		[
			"ssao_radius",
			"ssao_power",
			"volumetric_fog_density",
			"volumetric_fog_length",
			"volumetric_fog_anisotropy",
			"volumetric_fog_detail_spread"
		],
	}
	for object in numbers:
		for property in numbers[object]:
			var before = object[property]
			for number in BAD_NUMBERS:
				object[property] = number
				check(seen().is_finite(), "a finite colour with %s = %s" % [property, number])
			object[property] = before


## Godot warns unless the renderer is Forward+.
func _use_fog():
	messages.tolerate_engine()
	configure(film.environment, {volumetric_fog_enabled = true, volumetric_fog_density = 0.0})


func _end_of_ray():
	return capture().trace_ray(Vector3(0.1, 0.2, 10), Vector3.FORWARD).position
