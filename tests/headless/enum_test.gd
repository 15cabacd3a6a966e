extends "res://support/scene_case.gd"
## Godot's setters take any number for most enums, and none may make the addon panic.


func test_any_number_in_any_enum_leaves_a_picture():
	messages.tolerate_engine()
	var gradient = configure(
		GradientTexture2D.new(), {gradient = Gradient.new(), width = 2, height = 2}
	)
	var material = material_of(Color.RED, {albedo_texture = gradient, emission_enabled = true})
	configure(material, {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA, ao_enabled = true})
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, BoxMesh.new().get_mesh_arrays())
	var environment = sky_of(ProceduralSkyMaterial.new())
	configure(environment, {fog_enabled = true, glow_enabled = true})
	var multimesh = configure(MultiMesh.new(), {mesh = mesh})
	var viewport = add_world({transparent_bg = true})
	var film = add_film({film_size = Vector2i(4, 4), environment = environment}, viewport)
	var objects = [film, gradient.gradient, material, mesh, environment, multimesh]
	objects.append(
		add_mesh(mesh, {material_override = material, visibility_range_end = 9.0}, viewport)
	)
	objects.append(add(MultiMeshInstance3D.new(), {multimesh = multimesh}, viewport))
	objects.append(add(Label3D.new(), {text = "a"}, viewport))
	objects.append(add(Sprite3D.new(), {texture = gradient}, viewport))
	objects.append(add(CSGBox3D.new(), {}, viewport))
	objects.append(add(DirectionalLight3D.new(), {}, viewport))
	objects.append(add(OmniLight3D.new(), {}, viewport))
	var count = 0
	for object in objects:
		for property in object.get_property_list().filter(_is_enum):
			var own = object.get(property.name)
			for value in [-1, 99]:
				object.set(property.name, value)
				var image = film.render_now()
				check(
					image and film.develop(image), "a picture with %s = %d" % [property.name, value]
				)
				check(
					messages.claim([property.name, "must be"]) <= 1,
					"one error for " + property.name
				)
				messages.claim(["The film ignores"])
				count += 1
			object.set(property.name, own)
	check(count > 100, "over a hundred cases, not %d" % count)


func test_a_bad_keep_aspect_gets_one_error_however_it_is_set():
	add_box({position = Vector3(1, 0, -3)})
	var film = add_film({name = "Film", keep_aspect = Camera3D.KEEP_WIDTH})
	film.set("keep_aspect", -1)
	check_logged_once(["Film", "keep_aspect", "from 0 to 1, not -1"])
	check_equal(film.keep_aspect, Camera3D.KEEP_WIDTH, "the old value")

	film.keep_aspect = Camera3D.KEEP_HEIGHT
	var expected = film.render_now().get_data()
	film.call("set_keep_aspect_mode", -7)
	for _again in 2:
		check(film.render_now().get_data() == expected, "the picture of the default")
	check_logged_once(["Film", "keep_aspect", "from 0 to 1, not -7"])


func test_an_image_in_a_format_newer_than_the_binding_is_refused():
	var image = Image.create_empty(2, 2, false, Image.FORMAT_MAX - 1)
	check(add_film().develop(image) == null, "no print")
	check_logged_once(["develop", "FORMAT_RGBAF"])
	check(FilmCamera3D.to_srgb(image) == null, "no conversion")
	check_logged_once(["to_srgb", "FORMAT_RGBAF"])


func _is_enum(property):
	return property.hint == PROPERTY_HINT_ENUM and property.type == TYPE_INT
