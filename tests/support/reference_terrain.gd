extends RefCounted
## Heights, and the surface that they make, worked out without the addon.
##
## A spot is a fractional (column, row). A place is a world (x, z).

var size
var samples = PackedFloat32Array()
var cell_size = Vector2.ONE
var height_scale = 1.0
var pose = Transform3D.IDENTITY


## `shape(column, row)` gives each sample.
func _init(sample_counts, shape):
	size = sample_counts
	for row in size.y:
		for column in size.x:
			samples.append(shape.call(column, row))


## A shape with no symmetry, so rough that a cell split the wrong way is off by decimetres.
static func rough_hills(random):
	var phase = random.randf() * TAU
	return func(column, row):
		return 3.0 * sin(0.11 * column + phase) + 2.0 * cos(0.07 * row + 1.0) + random.randf() * 0.6


static func smooth_hills(column, row):
	return 4.0 * sin(0.09 * column + 0.5) * cos(0.06 * row) + 1.5 * sin(0.23 * row + 0.17 * column)


## Moves, turns and stretches the ground at random. `mirror` holds the sign of each axis's scale.
func randomize_transform(random, mirror = Vector3.ONE):
	var stretch = mirror
	for axis in 3:
		stretch[axis] *= random.randf_range(0.6, 1.5)
		pose.origin[axis] = random.randf_range(-40.0, 40.0)
	pose.basis = Basis(Vector3.UP, random.randf() * TAU) * Basis.from_scale(stretch)
	cell_size = Vector2(random.randf_range(0.6, 1.4), random.randf_range(0.6, 1.4))
	height_scale = random.randf_range(0.5, 1.5)
	return self


func to_heightmap():
	return HeightmapData.from_samples(size, samples)


func to_provider():
	var terrain = TerrainProvider3D.new()
	terrain.heightmap = to_heightmap()
	terrain.cell_size = cell_size
	terrain.height_scale = height_scale
	terrain.transform = pose
	return terrain


## Sets a rectangle of samples by `shape(column, row)`, and returns them row by row.
func edit(region, shape):
	var patch = PackedFloat32Array()
	for row in range(region.position.y, region.end.y):
		for column in range(region.position.x, region.end.x):
			patch.append(shape.call(column, row))
			samples[row * size.x + column] = patch[-1]
	return patch


func cut_hole(region):
	return edit(region, func(_column, _row): return NAN)


## A spot in `cell`, clear of the triangles' edges, where rounding could choose either side.
static func spot_in(cell, random):
	var inside = Vector2(random.randf_range(0.05, 0.45), random.randf_range(0.05, 0.45))
	if random.randf() < 0.5:
		inside.x += random.randf() * (0.9 - inside.x - inside.y)
	return Vector2(cell) + (inside if random.randf() < 0.5 else Vector2.ONE - inside)


func random_spots(count, random):
	var spots = []
	for _spot in count:
		var cell = Vector2i(random.randi_range(0, size.x - 2), random.randi_range(0, size.y - 2))
		spots.append(spot_in(cell, random))
	return spots


func place(spot):
	var local = (spot - Vector2(size - Vector2i.ONE) / 2.0) * cell_size
	var world = pose * Vector3(local.x, 0, local.y)
	return Vector2(world.x, world.z)


func spot_under(world):
	var local = pose.affine_inverse() * world
	return Vector2(local.x, local.z) / cell_size + Vector2(size - Vector2i.ONE) / 2.0


func covers(spot):
	return Rect2(Vector2.ZERO, size - Vector2i.ONE).has_point(spot)


## The world point of the triangles at a spot. Its y is NaN over a hole.
func point(spot):
	return Vector3(place(spot).x, height(spot), place(spot).y)


func height(spot):
	var corners = _triangle(spot)
	var across = (spot - Vector2(corners[0])).abs()
	var base = _level(corners[0])
	return base + across.x * (_level(corners[1]) - base) + across.y * (_level(corners[2]) - base)


func bilinear_height(spot):
	var cell = _cell(spot)
	var across = spot - Vector2(cell)
	var near = lerpf(_level(cell), _level(cell + Vector2i(1, 0)), across.x)
	var far = lerpf(_level(cell + Vector2i(0, 1)), _level(cell + Vector2i.ONE), across.x)
	return lerpf(near, far, across.y)


## The upward normal of the triangle at a spot.
func normal(spot):
	var corners = _triangle(spot).map(corner)
	var cross = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized()
	return cross * signf(cross.y)


func corner(sample):
	return Vector3(place(Vector2(sample)).x, _level(sample), place(Vector2(sample)).y)


func bounds():
	var box = AABB(corner(Vector2i.ZERO), Vector3.ZERO)
	for row in size.y:
		for column in size.x:
			if not is_nan(_level(Vector2i(column, row))):
				box = box.expand(corner(Vector2i(column, row)))
	return box


## The right-angled corner, then its neighbours along X and along Z. Cells are split from
## (x + 1, z) to (x, z + 1), as HeightMapShape3D splits them.
func _triangle(spot):
	var cell = _cell(spot)
	if spot.x - cell.x + spot.y - cell.y <= 1.0:
		return [cell, cell + Vector2i(1, 0), cell + Vector2i(0, 1)]
	return [cell + Vector2i.ONE, cell + Vector2i(0, 1), cell + Vector2i(1, 0)]


func _cell(spot):
	return Vector2i(spot.floor()).clamp(Vector2i.ZERO, size - Vector2i(2, 2))


func _level(sample):
	return pose.origin.y + pose.basis.y.y * height_scale * samples[sample.y * size.x + sample.x]
