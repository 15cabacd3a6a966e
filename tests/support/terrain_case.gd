extends "res://support/blob_case.gd"
## A test that compares a terrain with a `ReferenceTerrain`.

const ReferenceTerrain = preload("res://support/reference_terrain.gd")

const MILLIMETRE = 0.001
## The signs of the scale: upright, mirrored once each way, and twice, which is a half turn.
const MIRRORS = [Vector3(1, 1, 1), Vector3(-1, 1, 1), Vector3(1, 1, -1), Vector3(-1, 1, -1)]


## By default three tiles by two, the last ones partly filled.
func hills(size = Vector2i(150, 91)):
	return ReferenceTerrain.new(size, ReferenceTerrain.rough_hills(random))


func add_terrain(ground, properties = {}, parent = self):
	return add(ground.to_provider(), properties, parent)


func recipe(properties = {}):
	return configure(HeightmapDescriptor.new(), properties.merged({resolution = 65}))


## Level ground of 128 cells a side, each 1 m.
func add_flat(properties = {}):
	var flat = recipe({resolution = 129, world_size = 128.0, max_height = 0.0})
	return add(TerrainProvider3D.new(), properties.merged({descriptor = flat}))


func layers_of(colors):
	var layers: Array[TerrainLayer] = []
	for color in colors:
		layers.append(configure(TerrainLayer.new(), {albedo_color = color}))
	return layers


func rule(properties):
	return configure(TerrainRule.new(), properties)


## The ground that a provider should make of a descriptor.
func ground_of(descriptor):
	var data = HeightmapData.from_descriptor(descriptor)
	var ground = ReferenceTerrain.new(data.get_size(), data.get_sample)
	ground.cell_size = Vector2.ONE * descriptor.world_size / (descriptor.resolution - 1)
	return ground


func height_at(terrain, place):
	return terrain.get_height(place.x, place.y)


func is_walkable_at(terrain, place):
	return terrain.is_walkable(place.x, 0.0, place.y)


## Compares two lists, where NaN matches only NaN, and reports the first pair that differs.
func check_all_near(actual, expected, tolerance, subject):
	if not check(actual.size() == expected.size() and actual.size() > 0, "all of " + subject):
		return false
	var wrong = range(actual.size()).filter(
		func(index): return not _agree(actual[index], expected[index], tolerance)
	)
	if wrong.is_empty():
		return true
	var first = wrong[0]
	var count = "%d of %d wrong" % [wrong.size(), actual.size()]
	return check_near(
		actual[first], expected[first], tolerance, "%s (%s) at %d" % [subject, count, first]
	)


func check_heights(terrain, ground, subject, spots = []):
	if spots.is_empty():
		spots = ground.random_spots(300, random)
	var heights = spots.map(func(spot): return height_at(terrain, ground.place(spot)))
	return check_all_near(heights, spots.map(ground.height), MILLIMETRE, subject)


## Spots in both triangles of every cell of a rectangle.
func spots_over(cells):
	var spots = []
	for row in range(cells.position.y, cells.end.y):
		for column in range(cells.position.x, cells.end.x):
			spots += [Vector2(column + 0.3, row + 0.2), Vector2(column + 0.6, row + 0.8)]
	return spots


func physics_frames(count):
	for _frame in count:
		await get_tree().process_frame
		await get_tree().physics_frame


## A direction that is steeper than any slope of `hills`, so a ray along it meets them once.
func steep_direction():
	return (Vector3.DOWN + random_vector(0.1)).normalized()


func _agree(a, b, tolerance):
	if a is float and is_nan(a):
		return is_nan(b)
	return _distance(a, b) <= tolerance
