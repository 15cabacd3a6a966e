extends "res://support/comparison_case.gd"
## A small scene in which one feature at a time is compared with Forward+.

const SIZE = Vector2i(128, 96)

var surfaces = load_sample("levels/surfaces.gd")
var environment
var sun
## Of the ball, the cube and the floor.
var material
var ball
var cube
var ground


## A ball and a cube on a floor fill most of the picture, under a sun and plain ambient light.
func open_shading_scene(properties = {}):
	open_viewport(SIZE, {fov = 50.0})
	film.look_at_from_position(Vector3(0, 2.2, 3.6), Vector3(0, 0.75, 0))
	environment = plain_environment(Color.from_rgba8(76, 89, 115), Color(0.35, 0.35, 0.35))
	add(WorldEnvironment.new(), {environment = environment}, screen)
	sun = add(DirectionalLight3D.new(), {rotation = Vector3(-0.7, 0.9, 0)}, screen)
	material = material_of(Color(0.8, 0.7, 0.6), properties)
	var sphere = configure(SphereMesh.new(), {radius = 0.9, height = 1.8})
	ball = add_prop(sphere, {position = Vector3(-0.95, 0.9, 0)})
	var block = configure(BoxMesh.new(), {size = Vector3.ONE * 1.3})
	cube = add_prop(block, {position = Vector3(1.1, 0.7, 0), rotation = Vector3(0, 0.6, 0)})
	ground = add_prop(configure(PlaneMesh.new(), {size = Vector2(12, 12)}))


func add_prop(mesh, properties = {}):
	return add_mesh(mesh, properties.merged({material_override = material}), screen)


## Soft patches in which every channel varies by itself, from 0 to 1.
func noise_image(cycles = 4.0, has_alpha = false):
	var channels = [0, 1, 2, 3].map(func(channel): return surfaces.seamless_noise(cycles, channel))
	var color_at = func(uv):
		var parts = channels.map(func(noise): return noise.call(uv))
		return Color(parts[0], parts[1], parts[2], parts[3] if has_alpha else 1.0)
	var image = surfaces.painted(color_at, Vector2i(64, 64))
	image.generate_mipmaps()
	return image


func texture_of(image):
	return ImageTexture.create_from_image(image)


func normal_map():
	var image = noise_image()
	image.clear_mipmaps()
	image.bump_map_to_normal_map(6.0)
	image.generate_mipmaps()
	return texture_of(image)


func use_sky(sky_material):
	# Godot would otherwise take many frames to work out the sky's light.
	var quick = {process_mode = Sky.PROCESS_MODE_QUALITY, radiance_size = Sky.RADIANCE_SIZE_64}
	environment.sky = configure(Sky.new(), quick.merged({sky_material = sky_material}))
	if "use_debanding" in sky_material:
		sky_material.use_debanding = false
	environment.background_mode = Environment.BG_SKY
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_BG
	return sky_material
