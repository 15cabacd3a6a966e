extends "res://live/live_benchmark.gd"
## Memory over many live frames, while nodes and their resources come and go.
##
## No mesh, texture or material is like an earlier one, so a cache that kept them would grow.

const SIZE := Vector2i(160, 90)
const WARM_UP := 1500
const FRAMES := 10_000
const WINDOW := 1000
## The added nodes of each kind that exist at once.
const NODES_PER_KIND := 3
## A leak of 420 bytes a frame would reach this.
const ALLOWED_MIB := 4.0
const COUNTERS := {
	"Godot's objects": Performance.OBJECT_COUNT,
	"Godot's orphan nodes": Performance.OBJECT_ORPHAN_NODE_COUNT,
	"Godot's static memory, bytes": Performance.MEMORY_STATIC,
	"Godot's video memory, bytes": Performance.RENDER_VIDEO_MEM_USED,
}
const RESIDENT := "Resident memory, bytes"
const BLOBS := "The blob cache, bytes"

var _nodes: Array[Node] = []
var _factories: Array[Callable] = [
	_new_box, _new_sphere, _new_light, _new_field, _new_multimesh, _new_label, _new_csg, _new_dancer
]
var _glb: PackedByteArray = (
	OtherProjects.script_at("godot-project/levels/dancer_model.gd").new().to_glb()
)
var _dancer_scene := PackedScene.new()
var _frame := 0


func _measure() -> void:
	print("Memory over %d live frames, each with a node added and one freed" % FRAMES)
	open_viewport(SIZE, true)
	film.position = Vector3(0, 1, 6)
	film.finish_in_frame = true
	_pack_dancer()
	await _play(WARM_UP)
	var windows: Array[Dictionary] = []
	for _window in range(0, FRAMES, WINDOW):
		windows.append(await _play(WINDOW))
	require(film.get_stats().rays > 0, "frames to be traced")
	var resident := windows.map(
		func(each: Dictionary) -> String: return "%.0f" % (each[RESIDENT] / MIB)
	)
	print_figure("Resident MiB, each %d frames" % WINDOW, " ".join(resident))
	for counter: String in windows[0]:
		var first: float = windows[0][counter]
		var growth: float = windows[-1][counter] - first
		var label := counter.trim_suffix(", bytes") + ": first, growth"
		if not counter.ends_with("bytes"):
			print_target(label, "%d, %+d" % [first, growth], "no growth", growth <= 0.0)
		elif first > 0.0:
			var value := "%.1f, %+.2f MiB " % [first / MIB, growth / MIB]
			print_target(label, value, "at most %s MiB" % ALLOWED_MIB, growth <= ALLOWED_MIB * MIB)


## The median of each counter over that many frames. Both modes and several sizes take turns.
func _play(frames: int) -> Dictionary:
	var readings: Array[Dictionary] = []
	for _step in frames:
		_frame += 1
		film.hybrid = _frame % 200 < 100
		viewport.size = SIZE + Vector2i.ONE * (16 if _frame % 50 < 25 else 0)
		var node: Node3D = _factories[_frame % _factories.size()].call()
		node.position = Vector3(
			random.randf_range(-3, 3), random.randf(), random.randf_range(-2, 1)
		)
		viewport.add_child(node)
		_nodes.append(node)
		if _nodes.size() > NODES_PER_KIND * _factories.size():
			_nodes.pop_front().queue_free()
		await next_picture()
		if _frame % 25 == 0:
			readings.append(_read_counters())
	var medians := {}
	for counter: String in readings[0]:
		medians[counter] = median_of(readings, counter)
	return medians


func _read_counters() -> Dictionary:
	var reading := {RESIDENT: status_bytes("VmRSS"), BLOBS: BlobCache.get_stats().live_bytes}
	for counter: String in COUNTERS:
		reading[counter] = Performance.get_monitor(COUNTERS[counter])
	return reading


func _pack_dancer() -> void:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_buffer(_glb, "", state)
	var dancer := document.generate_scene(state)
	_dancer_scene.pack(dancer)
	dancer.free()


func _new_material() -> Material:
	var image := Image.create_empty(64, 64, true, Image.FORMAT_RGBA8)
	image.fill(Color(random.randf(), random.randf(), random.randf()))
	var material := StandardMaterial3D.new()
	material.albedo_texture = ImageTexture.create_from_image(image)
	material.roughness = random.randf()
	return material


func _mesh_instance(mesh: Mesh) -> Node3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = _new_material()
	return node


func _new_box() -> Node3D:
	var box := BoxMesh.new()
	box.size *= random.randf_range(0.5, 1.0)
	return _mesh_instance(box)


func _new_sphere() -> Node3D:
	var ball := SphereMesh.new()
	ball.radial_segments = 24
	ball.rings = 12
	ball.height = random.randf_range(0.5, 2.0)
	return _mesh_instance(ball)


func _new_light() -> Node3D:
	return OmniLight3D.new()


func _new_field() -> Node3D:
	var lens := FieldSource3D.new()
	lens.r_outer = random.randf_range(0.5, 1.2)
	return lens


func _new_multimesh() -> Node3D:
	var instances := MultiMeshInstance3D.new()
	instances.multimesh = MultiMesh.new()
	instances.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	instances.multimesh.mesh = PrismMesh.new()
	instances.multimesh.instance_count = 20
	for i in 20:
		var place := Vector3(random.randf(), random.randf(), random.randf())
		instances.multimesh.set_instance_transform(
			i, Transform3D(Basis.from_scale(Vector3.ONE * 0.1), place)
		)
	return instances


func _new_label() -> Node3D:
	var label := Label3D.new()
	label.text = str(_frame)
	return label


func _new_csg() -> Node3D:
	var block := CSGBox3D.new()
	block.size *= random.randf_range(0.5, 1.0)
	block.material = _new_material()
	return block


func _new_dancer() -> Node3D:
	var dancer: Node3D = _dancer_scene.instantiate()
	var player: AnimationPlayer = dancer.find_children("*", "AnimationPlayer")[0]
	player.speed_scale = random.randf_range(0.5, 2.0)
	player.autoplay = "dance"
	return dancer
