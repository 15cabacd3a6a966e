extends SceneTree
## Sculpts, paints and plants ground.tscn with the brushes that the editor uses.
##
##     godot --headless --path godot-project --script res://gallery/island/make_ground.gd

const PlantMeshes := preload("plant_meshes.gd")

const FOLDER := "res://gallery/island/"
## The ends of the flat beach, which the hot air of island.tscn lies over.
const BEACH: Array[Vector3] = [Vector3(-40, 0.7, 290), Vector3(215, 0.7, 40)]
const TRAIL: Array[Vector3] = [
	Vector3(35, 1, 150), Vector3(25, 12, 80), Vector3(85, 26, 15), Vector3(40, 44, -30)
]

var _ground := TerrainProvider3D.new()
var _meshes := PlantMeshes.new()


func _initialize() -> void:
	_ground.name = "Ground"
	_ground.position.y = -9.0
	_ground.descriptor = _make(
		HeightmapDescriptor.new(), {resolution = 513, world_size = 1024.0, max_height = 0.0}
	)
	_sculpt()
	_paint()
	_plant()
	var scene := PackedScene.new()
	scene.pack(_ground)
	var status := ResourceSaver.save(scene, FOLDER + "ground.tscn")
	for file in TerrainProvider3D.find_unused_tiles(FOLDER + "ground.tscn"):
		DirAccess.remove_absolute(file)
	_ground.free()
	quit(status)


func _sculpt() -> void:
	var raise := TerrainProvider3D.SCULPT_RAISE
	_ground.sculpt(raise, Vector3(-10, 0, 0), 420.0, 15.0, _brush({falloff = 0.55}))
	# The middle of each peak, and its radius and height.
	for peak: Array in [
		[Vector3(20, 0, -110), 250.0, 135.0],
		[Vector3(-150, 0, 10), 190.0, 70.0],
		[Vector3(255, 0, -120), 120.0, 75.0],
		[Vector3(365, 0, -60), 45.0, 42.0],
	]:
		var ridges := {
			seed = int(peak[1]), frequency = 0.007, fractal_type = FastNoiseLite.FRACTAL_RIDGED
		}
		var picture := ImageTexture.create_from_image(
			_make(FastNoiseLite.new(), ridges).get_image(256, 256)
		)
		_ground.sculpt(raise, peak[0], peak[1], peak[2] * 0.45)
		_ground.sculpt(raise, peak[0], peak[1], peak[2] * 0.65, _brush({picture = picture}))
	for bumps: Vector2 in [Vector2(110.0, 9.0), Vector2(18.0, 1.8)]:
		var rough := _brush({noise_size = bumps.x, falloff = 0.3})
		_ground.sculpt(TerrainProvider3D.SCULPT_NOISE, Vector3.ZERO, 440.0, bumps.y, rough)
	_ground.sculpt_ramp(BEACH[0], BEACH[1], 85.0, 1.0, _brush({falloff = 0.55}))
	for index in TRAIL.size() - 1:
		_ground.sculpt_ramp(TRAIL[index], TRAIL[index + 1], 9.0, 1.0, _brush({falloff = 0.7}))
		_ground.sculpt(TerrainProvider3D.SCULPT_SMOOTH, TRAIL[index], 16.0, 1.0)


func _paint() -> void:
	_ground.texture_layers = [
		_layer("Grass", [Color(0.2, 0.33, 0.11), Color(0.47, 0.53, 0.22)], 14.0, {}),
		_layer("Sand", [Color(0.8, 0.71, 0.53), Color(0.92, 0.85, 0.68)], 5.0, {max_height = 2.6}),
		_layer(
			"Wet sand",
			[Color(0.6, 0.53, 0.38), Color(0.7, 0.63, 0.47)],
			5.0,
			{max_height = 0.25, height_fade = 0.5}
		),
		_layer(
			"Rock", [Color(0.24, 0.22, 0.21), Color(0.6, 0.56, 0.5)], 26.0, {min_slope_deg = 45.0}
		),
		_layer("Trail", [Color(0.45, 0.33, 0.21), Color(0.64, 0.51, 0.35)], 4.0, {}),
	]
	_ground.texture_layers[3].normal_scale = 2.5
	_along_trail(func(point: Vector3) -> void: _ground.paint(4, point, 4.5, 0.7))


func _plant() -> void:
	var trunk: Shape3D = _make(CylinderShape3D.new(), {radius = 0.3, height = 8.0})
	var palms := {mesh = _meshes.palm(14), density = 0.014, clumping = 0.7, collision_shape = trunk}
	palms.rule = _make(
		TerrainRule.new(), {min_height = 1.6, max_height = 9.0, max_slope_deg = 28.0}
	)
	var grove := _scatter(
		"Palms", palms.merged({min_scale = 0.8, max_scale = 1.5}), _meshes.palm(4)
	)
	for place: Vector3 in [Vector3(-19, 0, 232), Vector3(128, 0, 128), Vector3(200, 0, 75)]:
		grove.paint(place, 16.0, 1.0, _brush({falloff = 0.2}))

	var trees := {mesh = _meshes.tree(7, 3), density = 0.022, clumping = 0.9, clump_size = 45.0}
	trees.rule = _make(TerrainRule.new(), {min_height = 8.0, max_height = 85.0, height_fade = 8.0})
	trees.merge({texture_layer = 0, min_scale = 0.6, collision_shape = trunk, sink = 0.5})
	var forest := _scatter("Trees", trees, _meshes.tree(1, 3))
	_along_trail(func(point: Vector3) -> void: forest.paint(point, 9.0, -1.0))

	var rocks := {mesh = _meshes.rock(), density = 0.004, clumping = 1.0, align_to_ground = 1.0}
	rocks.rule = _make(TerrainRule.new(), {min_height = -2.0, min_slope_deg = 6.0})
	_scatter("Rocks", rocks.merged({min_scale = 0.4, max_scale = 2.2}), null)

	var grass := {mesh = _meshes.grass(), density = 1.5, clumping = 1.0, clump_size = 4.0}
	grass.rule = _make(
		TerrainRule.new(), {min_height = 1.4, height_fade = 1.2, max_slope_deg = 30.0}
	)
	var tufts := _scatter("Grass", grass.merged({view_distance = 70.0, max_scale = 1.6}), null)
	tufts.paint(Vector3(-27, 0, 250), 12.0, 0.5)


func _along_trail(dab: Callable) -> void:
	for index in TRAIL.size() - 1:
		for step in 40:
			dab.call(TRAIL[index].lerp(TRAIL[index + 1], step / 40.0))


## Its textures are all made of one noise. With no `rule` it shows only where it is painted.
func _layer(title: String, colors: Array[Color], size: float, rule: Dictionary) -> TerrainLayer:
	var noise := {
		seed = title.hash() >> 1, frequency = 0.02, fractal_octaves = 6, fractal_gain = 0.7
	}
	var common := {
		width = 256, height = 256, seamless = true, noise = _make(FastNoiseLite.new(), noise)
	}
	var ramp: Gradient = _make(Gradient.new(), {colors = PackedColorArray(colors)})
	var layer: TerrainLayer = _make(
		TerrainLayer.new(), {resource_name = title, texture_size = size}
	)
	layer.albedo_texture = _make(NoiseTexture2D.new(), common.merged({color_ramp = ramp}))
	layer.height_texture = _make(NoiseTexture2D.new(), common)
	layer.normal_texture = _make(
		NoiseTexture2D.new(), common.merged({as_normal_map = true, bump_strength = 3.0})
	)
	layer.rule = null if rule.is_empty() else _make(TerrainRule.new(), rule)
	return layer


func _scatter(title: String, properties: Dictionary, coarse: Mesh) -> TerrainScatter3D:
	var scatter: TerrainScatter3D = _make(TerrainScatter3D.new(), properties)
	scatter.name = title
	scatter.seed = _ground.get_child_count()
	_save_mesh(scatter.mesh, title.to_lower())
	if coarse != null:
		scatter.lod_meshes = [coarse]
		scatter.lod_distances = [140.0]
		_save_mesh(coarse, title.to_lower() + "_far")
	_ground.add_child(scatter)
	scatter.owner = _ground
	return scatter


func _save_mesh(mesh: Mesh, stem: String) -> void:
	mesh.take_over_path(FOLDER + stem + ".res")
	ResourceSaver.save(mesh, mesh.resource_path, ResourceSaver.FLAG_COMPRESS)


func _brush(properties: Dictionary) -> TerrainBrush:
	return _make(TerrainBrush.new(), properties)


func _make(object: Object, properties: Dictionary) -> Variant:
	for property: String in properties:
		object.set(property, properties[property])
	return object
