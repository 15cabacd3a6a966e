extends "res://terrain/terrain_benchmark.gd"
## The film on a terrain traced as a heightfield, and on the same triangles as a mesh.

const RESOLUTION := 1025
const SIZE := Vector2i(1280, 720)
## Fixed, so that figures from machines with different core counts compare.
const THREADS := 2
const FRAMES := 10
const CHECKED_PIXELS := 20_000
## As a share of a hit's distance from the eye: each picture may be the film's tolerance out.
const ALLOWED_ERROR := 0.004
const LEAST_AGREEMENT := 0.99

var _camera := FilmCamera3D.new()
var _hole := FieldSource3D.new()


func _measure() -> void:
	var terrain := add_terrain(new_recipe(RESOLUTION))
	terrain.material = StandardMaterial3D.new()
	var mesh := _add_mesh(terrain)
	_add_camera_and_hole(terrain.get_aabb().end.y)
	var facts := [SIZE.x, SIZE.y, RESOLUTION, THREADS, FRAMES]
	print("Hit positions at %d×%d on a %d² terrain, %d threads, best of %d" % facts)

	for is_curved: bool in [false, true]:
		_hole.visible = is_curved
		var rays := "Black hole" if is_curved else "Straight"
		var best: Array[float] = []
		var pictures: Array[Image] = []
		for ground: Node3D in [terrain, mesh]:
			terrain.visible = ground == terrain
			mesh.visible = ground == mesh
			var label := "%s: %s" % [rays, "heightfield" if ground == terrain else "mesh"]
			var start := Time.get_ticks_usec()
			pictures.append(_camera.render_now())
			var first := ms_since(start)
			best.append(_best_ms())
			print_figure(label, "%.1f ms; the first frame %.1f ms" % [best[-1], first])
		print_figure(rays + ": heightfield / mesh", "%.2f" % (best[0] / best[1]))
		_compare(rays, pictures[0], pictures[1])


func _add_mesh(terrain: TerrainProvider3D) -> MeshInstance3D:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = terrain.get_faces()
	var triangles := ArrayMesh.new()
	triangles.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var node := MeshInstance3D.new()
	node.mesh = triangles
	node.material_override = terrain.material
	root.add_child(node)
	return node


func _add_camera_and_hole(summit: float) -> void:
	_camera.live = false
	_camera.fov = 60.0
	_camera.film_size = SIZE
	_camera.thread_count = THREADS
	_camera.view = FilmCamera3D.VIEW_POSITION
	root.add_child(_camera)
	_camera.look_at_from_position(Vector3(0, summit + 10.0, 60), Vector3(0, summit, 0))
	_hole.metric_model = FieldSource3D.METRIC_BLACK_HOLE
	_hole.mass = 1.0
	# Beyond the ground's corners, so that no ray is straight before it lands.
	_hole.r_outer = RESOLUTION
	_hole.position.y = summit + 8.0
	root.add_child(_hole)


## The camera moves, so that no frame can be served from the last one. It ends where it began.
func _best_ms() -> float:
	var eye := _camera.position
	var best := INF
	for i in range(FRAMES - 1, -1, -1):
		_camera.position = eye + Vector3(0.1 * i, 0, 0.1 * i)
		var start := Time.get_ticks_usec()
		_camera.render_now()
		best = minf(best, ms_since(start))
	return best


func _compare(rays: String, first: Image, second: Image) -> void:
	var same := 0.0
	var hits := 0.0
	for _i in CHECKED_PIXELS:
		var pixel := Vector2i(random.randi() % SIZE.x, random.randi() % SIZE.y)
		var a := first.get_pixelv(pixel)
		var b := second.get_pixelv(pixel)
		var is_hit := a.a == SceneSnapshot.STATUS_HIT
		var hit := Vector3(a.r, a.g, a.b)
		var allowed := ALLOWED_ERROR * hit.distance_to(_camera.position)
		var is_near := hit.distance_to(Vector3(b.r, b.g, b.b)) <= allowed
		same += float(a.a == b.a and (is_near or not is_hit))
		hits += float(is_hit)
	var shares := [100.0 * hits / CHECKED_PIXELS, 100.0 * same / CHECKED_PIXELS]
	print_figure(rays + ": pixels that hit, and that agree", "%.0f%%, %.2f%%" % shares)
	require(hits > 0.25 * CHECKED_PIXELS, "the ground to fill much of the picture")
	require(same >= LEAST_AGREEMENT * CHECKED_PIXELS, "the two pictures to agree")
