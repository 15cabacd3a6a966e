extends "res://harness/benchmark.gd"
## The base script of the benchmarks that terrain.gd runs.

const SAMPLE_BYTES := 4


## A recipe of one-metre cells that no cache has seen.
func new_recipe(resolution: int) -> HeightmapDescriptor:
	var recipe := HeightmapDescriptor.new()
	recipe.resolution = resolution
	recipe.world_size = resolution - 1
	recipe.seed = random.randi() >> 1
	return recipe


## A provider in the tree, with its heights built.
func add_terrain(recipe: HeightmapDescriptor) -> TerrainProvider3D:
	var terrain := TerrainProvider3D.new()
	terrain.descriptor = recipe
	root.add_child(terrain)
	terrain.get_height(0.0, 0.0)
	return terrain


## A camera at eye height over the terrain's centre, where it needs the most chunks.
func add_viewer(terrain: TerrainProvider3D) -> Camera3D:
	var camera := Camera3D.new()
	camera.position.y = terrain.get_height(0.0, 0.0) + 1.7
	root.add_child(camera)
	camera.make_current()
	return camera


## Milliseconds to get a heightmap from `open` and read from it. Fails unless the cache's `counter`
## shows that it came the expected way. Freeing it is not timed.
func open_ms(open: Callable, counter: String) -> float:
	var before: Dictionary = BlobCache.get_stats()
	var start := Time.get_ticks_usec()
	var data: HeightmapData = open.call()
	data.get_sample(0, 0)
	var elapsed := ms_since(start)
	var after: Dictionary = BlobCache.get_stats()
	require(before.live_blobs == 0, "no blob to be live beforehand, but %s" % before)
	require(after[counter] == before[counter] + 1, "one more of %s: %s" % [counter, after])
	require(counter == "builds" or after.builds == before.builds, "no build: %s" % after)
	return elapsed


func recipe_ms(recipe: HeightmapDescriptor, counter: String) -> float:
	return open_ms(func() -> HeightmapData: return HeightmapData.from_descriptor(recipe), counter)


## Four layers with textures, of which two have rules.
func new_layers() -> Array[TerrainLayer]:
	var layers: Array[TerrainLayer] = []
	var noise := FastNoiseLite.new()
	for index in 4:
		noise.seed = index
		var image := noise.get_seamless_image(256, 256)
		var layer := TerrainLayer.new()
		layer.albedo_texture = ImageTexture.create_from_image(image)
		layer.height_texture = layer.albedo_texture
		layer.albedo_color = Color.from_hsv(index / 4.0, 0.5, 0.8)
		layers.append(layer)
	layers[1].rule = TerrainRule.new()
	layers[1].rule.min_height = 20.0
	layers[2].rule = TerrainRule.new()
	layers[2].rule.min_slope_deg = 25.0
	return layers


## Trees with two levels of detail and a collider.
func add_trees(terrain: Node3D, density: float) -> TerrainScatter3D:
	var trees := TerrainScatter3D.new()
	trees.mesh = CapsuleMesh.new()
	trees.lod_meshes = [BoxMesh.new()]
	trees.density = density
	trees.collision_shape = CylinderShape3D.new()
	terrain.add_child(trees)
	return trees


## A body that falls nowhere, and so needs colliders wherever it is put.
func add_probe() -> RigidBody3D:
	var body := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	body.add_child(shape)
	body.gravity_scale = 0.0
	body.position.y = 200.0
	root.add_child(body)
	return body
