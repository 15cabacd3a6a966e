extends "res://support/terrain_case.gd"
## Where the ground may be walked on.


func test_without_a_grid_only_holes_and_the_outside_are_blocked():
	var ground = hills().randomize_transform(random)
	ground.cut_hole(Rect2i(64, 10, 2, 1))
	var terrain = add_terrain(ground)
	var spots = spots_over(Rect2i(61, 8, 7, 5))
	spots += spots_over(Rect2i(-2, -2, 4, 4)) + spots_over(Rect2i(147, 88, 4, 4))
	for spot in spots:
		var expected = ground.covers(spot) and not is_nan(ground.height(spot))
		check_equal(is_walkable_at(terrain, ground.place(spot)), expected, "footing at %s" % spot)
	check(terrain.get_walkability() == null, "no grid")


func test_a_grid_of_any_size_is_laid_over_the_whole_terrain():
	var sizes = [Vector2i(7, 3), Vector2i(149, 90), Vector2i(200, 1), Vector2i(31, 177)]
	for index in sizes.size():
		var size = sizes[index]
		var ground = hills().randomize_transform(random, MIRRORS[index])
		var cells = Array(random_bytes(size.x * size.y)).map(func(byte): return byte * (byte % 2))
		var terrain = add_terrain(ground)
		terrain.set_walkability(size, cells)
		var agreeing = []
		for _query in 300:
			var cell = Vector2i(random.randi() % size.x, random.randi() % size.y)
			var spot = ReferenceTerrain.spot_in(cell, random) / Vector2(size) * Vector2(149, 90)
			var expected = cells[cell.y * size.x + cell.x] == 0
			agreeing.append(is_walkable_at(terrain, ground.place(spot)) == expected)
		check_share(agreeing, 1.0, "of cells right in a grid of %s" % size)


func test_the_rim_belongs_to_the_last_cells_and_height_plays_no_part():
	var terrain = add_terrain(hills(Vector2i(5, 5)))
	terrain.set_walkability(Vector2i(2, 2), [0, 1, 1, 0])
	check(terrain.is_walkable(2, 500, 2) and terrain.is_walkable(-2, -500, -2), "open corners")
	check(not terrain.is_walkable(2, 0, -2), "a blocked corner")
	check(not terrain.is_walkable(2.01, 0, 2), "no footing past the rim")


func test_a_pixel_whose_red_is_below_a_half_is_walkable():
	var terrain = add_terrain(hills(Vector2i(7, 5)))
	var image = Image.create_empty(3, 2, false, Image.FORMAT_RGBA8)
	var reds = [0, 127, 128, 255, 40, 200]
	for index in reds.size():
		image.set_pixel(index % 3, index / 3, Color8(reds[index], 255 - reds[index], 255))
	for format in [Image.FORMAT_RGBA8, Image.FORMAT_R8, Image.FORMAT_RGBAF, Image.FORMAT_RH]:
		var converted = image.duplicate()
		converted.convert(format)
		converted.generate_mipmaps()
		terrain.clear_walkability()
		terrain.set_walkability_image(converted)
		check_equal(_six_cells(terrain), [true, true, false, false, true, false], str(format))
		check_equal(converted.get_format(), format, "the format of the caller's image")


func test_a_grid_is_a_blob_that_equal_grids_share():
	var terrains = [add(TerrainProvider3D.new()), add(TerrainProvider3D.new())]
	for terrain in terrains:
		terrain.set_walkability(Vector2i(3, 2), [0, 1, 0, 0, 0, 1])
	check_growth({live_blobs = 1}, "for two equal grids")
	var cells = terrains[0].get_walkability().get_bytes()
	check_equal(cells, PackedByteArray([0, 1, 0, 0, 0, 1]), "the blob's bytes")
	for terrain in terrains:
		terrain.clear_walkability()
	check_growth({live_blobs = 0}, "after clearing")
	check(terrains[0].get_walkability() == null, "no grid")


func test_a_grid_stays_when_the_heights_are_replaced():
	var terrain = add(TerrainProvider3D.new())
	terrain.set_walkability(Vector2i(3, 2), [1, 0, 0, 0, 1, 0])
	terrain.heightmap = hills(Vector2i(7, 5)).to_heightmap()
	check_equal(_six_cells(terrain), [false, true, true, true, false, true], "the cells")


func test_on_flat_ground_each_cell_is_cell_size_or_a_metre():
	var terrain = add(TerrainProvider3D.new(), {position = Vector3(10, 0, 0)})
	terrain.set_walkability(Vector2i(4, 2), [0, 0, 0, 1, 0, 0, 0, 0])
	for cell_size in [Vector2.ZERO, Vector2(3, 5)]:
		terrain.cell_size = cell_size
		var step = cell_size if cell_size else Vector2.ONE
		var walkable_points = [Vector2(1.1, -0.9), Vector2(0.9, -0.9), Vector2(1.1, 0.1)].map(
			func(cells): return is_walkable_at(terrain, Vector2(10, 0) + cells * step)
		)
		check_equal(walkable_points, [false, true, true], "the footing with cells of %s" % step)


func test_a_bad_grid_is_refused_and_the_old_one_stays():
	var terrain = add_terrain(hills(Vector2i(7, 5)), {name = "Hills"})
	terrain.set_walkability(Vector2i(3, 2), [1, 0, 0, 0, 1, 0])
	for grid in [
		[Vector2i(2, 2), [0, 0, 0]],
		[Vector2i(2, 2), [0, 0, 0, 0, 0]],
		[Vector2i(-1, -1), [0]],
		[Vector2i(0, 4), []],
		[Vector2i(65536, 65536), []],
	]:
		terrain.set_walkability(grid[0], grid[1])
		check_logged_once(["Hills"])
	for image in [null, Image.new()]:
		terrain.set_walkability_image(image)
		check_logged_once(["Hills", "image"])
	check_equal(_six_cells(terrain), [false, true, true, true, false, true], "the cells")


## The centres of a grid of three by two over a terrain of 6 m by 4 m.
func _six_cells(terrain):
	var walkable_points = []
	for z in [-1, 1]:
		walkable_points += [-2, 0, 2].map(func(x): return terrain.is_walkable(x, 0, z))
	return walkable_points
