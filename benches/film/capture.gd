extends "res://film/film_benchmark.gd"
## A frame's capture, beside a script that merely reads the nodes. One node in a hundred moves.

const NODES := 10_000
const MATERIALS := 2_000
const FRAMES := 60
const STATIC := &"geodesic_static"

var _nodes: Array[MeshInstance3D] = []
var _movers: Array[MeshInstance3D] = []
var _groups: Array[Node3D] = []
var _camera := FilmCamera3D.new()
## What the script read last.
var _transform: Transform3D
var _mesh: Mesh
var _material: Material
var _layers: int


func _measure() -> void:
	print("A capture and a film of 4×4, with 1%% of the nodes moving: median of %d" % FRAMES)
	_camera.film_size = Vector2i(4, 4)
	_camera.live = false
	root.add_child(_camera)
	await _measure_materials()
	_add_nodes(NODES)
	var read := await _median_ms(_read_nodes)
	var few := await _median_ms(_camera.render_now)
	print_figure("A script's reading of 10,000, and the capture", "%.2f ms, %.2f ms" % [read, few])
	print_at_most("The capture over the script", few / read, 1.5)

	for group in _groups:
		group.add_to_group(STATIC)
	var still := await _median_ms(_camera.render_now)
	print_figure("With the others static", "%.2f ms" % still)
	print_at_most("That over the script", still / read, 0.1)

	for group in _groups:
		group.remove_from_group(STATIC)
	_add_nodes(9 * NODES)
	print_at_most("Ten times the nodes", await _median_ms(_camera.render_now) / few, 12.0)


## What a node costs more with a material of its own than with one that all share.
func _measure_materials() -> void:
	_add_nodes(MATERIALS)
	var shared := await _median_ms(_camera.render_now)
	var image := Image.create(4, 4, false, Image.FORMAT_RGB8)
	for is_textured: bool in [false, true]:
		for node in _nodes:
			var material := StandardMaterial3D.new()
			material.albedo_color = Color(random.randf(), random.randf(), random.randf())
			material.albedo_texture = ImageTexture.create_from_image(image) if is_textured else null
			node.material_override = material
		var each := (await _median_ms(_camera.render_now) - shared) * 1000.0 / MATERIALS
		var label := "An unchanged %s material, in µs" % ("textured" if is_textured else "plain")
		print_at_most(label, each, 3.0)
	for node in _movers:
		node.free()
	for group in _groups:
		group.free()
	_nodes.clear()
	_movers.clear()
	_groups.clear()


func _add_nodes(count: int) -> void:
	var meshes: Array[Mesh] = [BoxMesh.new(), SphereMesh.new(), CylinderMesh.new(), PrismMesh.new()]
	var material := StandardMaterial3D.new()
	for index in count:
		if index % 50 == 0:
			_groups.append(Node3D.new())
			_groups[-1].name = "Group%d" % random.randi()
			root.add_child(_groups[-1])
		var node := MeshInstance3D.new()
		node.name = "Prop%d" % random.randi()
		node.mesh = meshes[index % meshes.size()]
		node.material_override = material
		node.position = Vector3(random.randf() * 400, random.randf() * 20, random.randf() * 400)
		_nodes.append(node)
		if index % 100 == 0:
			_movers.append(node)
		(root if index % 100 == 0 else _groups[-1] as Node).add_child(node)


func _read_nodes() -> void:
	for node in _nodes:
		if node.is_visible_in_tree():
			_transform = node.global_transform
			_mesh = node.mesh
			_material = node.material_override
			_layers = node.layers


func _median_ms(work: Callable) -> float:
	var times: Array[float] = []
	for _frame in FRAMES:
		for node in _movers:
			node.position += Vector3(2, 0, 0).rotated(Vector3.UP, random.randf() * TAU)
		await process_frame
		var start := Time.get_ticks_usec()
		work.call()
		times.append(ms_since(start))
	var snapshot: SceneSnapshot = FrameSnapshotBus.get_snapshot()
	if work == _camera.render_now:
		require(snapshot.get_hash() == SceneSnapshot.capture(root).get_hash(), "a true capture")
	return median(times)
