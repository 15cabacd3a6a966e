extends "res://support/test_case.gd"
## A test that builds a scene beneath itself. Each `properties` is applied in the order written.

const Picture = preload("res://support/picture.gd")


func configure(object, properties):
	for key in properties:
		# `set` ignores a misspelt name; indexing makes it a script error.
		object[key] = properties[key]
	return object


func add(node, properties = {}, parent = self):
	parent.add_child(configure(node, properties))
	return node


func add_mesh(mesh, properties = {}, parent = self):
	return add(configure(MeshInstance3D.new(), {mesh = mesh}), properties, parent)


## A cube of side 1.
func add_box(properties = {}, parent = self):
	return add_mesh(BoxMesh.new(), properties, parent)


## A square that faces +Z.
func add_wall(side, properties = {}, parent = self):
	return add_mesh(configure(QuadMesh.new(), {size = Vector2(side, side)}), properties, parent)


func add_field(properties = {}, parent = self):
	return add(FieldSource3D.new(), properties, parent)


func add_black_hole(properties = {}, parent = self):
	return add_field(properties.merged({metric_model = FieldSource3D.METRIC_BLACK_HOLE}), parent)


## A small film that looks along -Z and, unless told otherwise, renders only on request.
func add_film(properties = {}, parent = self):
	var film = configure(FilmCamera3D.new(), {live = false, film_size = Vector2i(32, 24)})
	return add(film, properties, parent)


## A viewport with a world of its own.
func add_world(properties = {}):
	return add(configure(SubViewport.new(), {own_world_3d = true}), properties)


## A floor and assorted shapes around the origin, some mirrored and all unevenly scaled.
func add_clutter(parent = self):
	var meshes = [
		BoxMesh.new(),
		PrismMesh.new(),
		configure(SphereMesh.new(), {radial_segments = 16, rings = 8}),
		configure(CylinderMesh.new(), {radial_segments = 12, rings = 1}),
		configure(TorusMesh.new(), {rings = 12, ring_segments = 8}),
	]
	var floor_mesh = configure(PlaneMesh.new(), {size = Vector2(12, 12)})
	var nodes = [add_mesh(floor_mesh, {name = "Floor", position = Vector3(0, -3, 0)}, parent)]
	for index in 15:
		var stretch = Vector3.ONE * 1.2 + random_vector(0.5)
		stretch.x *= -1.0 if index % 2 else 1.0
		var around = TAU * index / 15.0
		var place = Vector3(4.0 * cos(around), 2.5 * sin(around), random.randf_range(-3.0, 1.0))
		var pose = Transform3D(random_rotation() * Basis.from_scale(stretch), place)
		var properties = {name = "Shape%d" % index, transform = pose}
		nodes.append(add_mesh(meshes[index % meshes.size()], properties, parent))
	return nodes


func material_of(color, properties = {}):
	return configure(StandardMaterial3D.new(), properties.merged({albedo_color = color}))


func unshaded(color):
	return material_of(color, {shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED})


func shader_material(code, parameters = {}, type = "spatial"):
	var shader = configure(Shader.new(), {code = "shader_type %s;\n%s" % [type, code]})
	var material = configure(ShaderMaterial.new(), {shader = shader})
	for key in parameters:
		material.set_shader_parameter(key, parameters[key])
	return material


## An environment with a plain background and plain ambient light.
func plain_environment(color, ambient = Color.BLACK):
	var environment = Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = color
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = ambient
	return environment


func sky_of(sky_material):
	var sky = configure(Sky.new(), {sky_material = sky_material})
	return configure(Environment.new(), {background_mode = Environment.BG_SKY, sky = sky})


func capture():
	return SceneSnapshot.capture(self)


func render(film, view):
	film.view = view
	return film.render_now()


func linear(color):
	return Picture.xyz(color.srgb_to_linear())


func physics_ray(origin, direction, length = 100.0, mask = 0xFFFFFFFF):
	var query = PhysicsRayQueryParameters3D.create(origin, origin + direction * length, mask)
	return get_world_3d().direct_space_state.intersect_ray(query)
