extends "res://support/terrain_case.gd"
## A test that builds a level under `level_root`. In its space the floor is Y = 0 and +Z is ahead.

var level_root
## The `ReferenceTerrain` of the latest `add_heightfield`, in the level's space.
var heightfield


func run(method):
	reset_level()
	await super(method)


## Frees all that was built, and starts an empty level.
func reset_level(pose = Transform3D.IDENTITY):
	for child in get_children():
		child.free()
	level_root = add(Node3D.new(), {name = "Site", transform = pose})


func random_between(low, high):
	return random.randf_range(low, high)


## The level direction that is so many degrees from +Z towards +X.
func bearing(degrees):
	return Vector3.BACK.rotated(Vector3.UP, deg_to_rad(degrees))


func box_of(size):
	return configure(BoxShape3D.new(), {size = size})


## A body whose one child is the shape, at `pose` within it. `properties` are the body's.
func add_solid(shape, pose = Transform3D.IDENTITY, properties = {}, body = StaticBody3D.new()):
	add(CollisionShape3D.new(), {shape = shape, transform = pose}, body)
	return add(body, properties, level_root)


func add_block(low, high, properties = {}, body = StaticBody3D.new()):
	var pose = Transform3D(Basis.IDENTITY, (low + high) / 2.0)
	return add_solid(box_of(high - low), pose, properties, body)


func add_floor(properties = {}, body = StaticBody3D.new()):
	return add_block(Vector3(-25, -4, -25), Vector3(25, 0, 25), properties, body)


## A wall across the way, whose near face is at `z`.
func add_barrier(z, properties = {}, body = StaticBody3D.new()):
	return add_block(Vector3(-20, 0, z), Vector3(20, 4, z + 0.5), properties, body)


## An area across the way.
func add_trigger(near, far, properties = {}):
	return add_block(Vector3(-4, 0, near), Vector3(4, 3, far), properties, Area3D.new())


## A convex solid across the way. Each corner of its profile is a (z, y).
func add_prism(profile):
	var points = []
	for corner in profile:
		points += [Vector3(-8, corner.y, corner.x), Vector3(8, corner.y, corner.x)]
	return add_solid(configure(ConvexPolygonShape3D.new(), {points = points}))


## A slope that rises from the floor at Z = 0, and covers `reach` along Z.
func add_slope(degrees, reach):
	var top = Vector2(reach, absf(reach) * tan(deg_to_rad(degrees)))
	return add_prism([Vector2.ZERO, Vector2(reach, 0), top])


## Triangles over a grid of `corner(column, row)`. Their front is along rows × columns.
func add_triangle_grid(cells, corner, properties = {}):
	var grid = {}
	for row in cells.y + 1:
		for column in cells.x + 1:
			grid[Vector2i(column, row)] = corner.call(column, row)
	var faces = PackedVector3Array()
	for cell in grid.keys().filter(func(at): return at.x < cells.x and at.y < cells.y):
		for offset in [[0, 0], [1, 0], [0, 1], [1, 0], [1, 1], [0, 1]]:
			faces.append(grid[cell + Vector2i(offset[0], offset[1])])
	var shape = configure(ConcavePolygonShape3D.new(), properties)
	shape.set_faces(faces)
	return add_solid(shape)


## Terrain of `height(x, z)` with cells of 1 m, which reaches `half` metres each way.
func add_heightfield(height = func(_x, _z): return 0.0, properties = {}, half = 16):
	var sample = func(column, row): return height.call(float(column - half), float(row - half))
	heightfield = ReferenceTerrain.new(Vector2i.ONE * (2 * half + 1), sample)
	return add_terrain(heightfield, properties, level_root)


## How far a point of the level is above the triangles of `heightfield`.
func altitude(point):
	return point.y - heightfield.height(heightfield.spot_under(point))


## Lays a grid over the terrain, and blocks each cell for which `is_blocked(column, row)`.
func block_cells(terrain, size, is_blocked):
	var cells = PackedByteArray()
	for row in size.y:
		for column in size.x:
			cells.append(int(is_blocked.call(column, row)))
	terrain.set_walkability(size, cells)


## One of every convex shape in turn, about `size` metres across.
func rock_shape(index, size):
	var thickness = size * random_between(0.25, 0.5)
	var points = range(14).map(func(_point): return random_vector(size * 0.6))
	var shapes = [
		box_of(Vector3.ONE * size + random_vector(size * 0.4)),
		configure(SphereShape3D.new(), {radius = size / 2.0}),
		configure(CapsuleShape3D.new(), {radius = thickness, height = size * 1.5}),
		configure(CylinderShape3D.new(), {radius = thickness, height = size}),
		configure(ConvexPolygonShape3D.new(), {points = points}),
	]
	return shapes[index % shapes.size()]
