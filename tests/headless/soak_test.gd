extends "res://support/blob_case.gd"
## A long game that never stops changing. `GEODESIC_ROUNDS` makes it longer.

const RandomNodes = preload("res://support/random_nodes.gd")

## Each is a scene of its own.
const ROUNDS = 20
const FRAMES_PER_ROUND = 500
const MOST_NODES = 40
## Rounds in which caches and the allocator find their size.
const WARM_UP_ROUNDS = 6
## A leak of 2 kB a frame is more than this.
const MOST_GROWTH = 12 << 20

var _random_nodes = RandomNodes.new(random)
var _pictures = 0
var _made = {}


func test_ten_thousand_frames_of_random_changes_leave_nothing_behind():
	BlobCache.max_disk_bytes = 4 << 20
	var path = temp_path("level.tscn")
	_save(_new_level(), path)
	var uses = []
	for index in maxi(ROUNDS, int(OS.get_environment("GEODESIC_ROUNDS"))):
		var next = temp_path("level%d.%s" % [index, "scn" if index % 2 else "tscn"])
		await _play(path, next)
		path = next
		uses.append(await _use_at_rest())

	check(_pictures > ROUNDS * 20, "films to have run, not %d pictures" % _pictures)
	check_equal(
		_made.size(),
		(RandomNodes.ADDON_TYPES + RandomNodes.ENGINE_TYPES).size(),
		"the kinds of node made"
	)
	for count in ["objects", "blobs", "threads"]:
		check_equal(uses[-1][count], uses[WARM_UP_ROUNDS][count], "the live " + count)
	for bytes in ["resident", "engine"]:
		var growth = uses[-1][bytes] - uses[WARM_UP_ROUNDS][bytes]
		check(growth < MOST_GROWTH, "flat %s memory, not %d bytes more" % [bytes, growth])


## Plays one saved level, and saves what becomes of it as the next.
func _play(path, next_path):
	var ground
	for frame in FRAMES_PER_ROUND:
		if frame % 250 == 0:
			await _change_scene(path)
		var level = get_tree().current_scene
		if frame % 50 == 0:
			ground = _start_loading(_save_ground())
		elif frame % 50 == 10:
			level.get_node("Ground").heightmap = ground.wait_to_finish()
		if not level.get_node("Film").frame_rendered.is_connected(_count_picture):
			level.get_node("Film").frame_rendered.connect(_count_picture)
		_change(level)
		_step(level)
		await get_tree().process_frame
	# It names what it cannot draw.
	messages.claim(["The film"])
	messages.claim(["FreeFall3D", "does not move"])
	_save(get_tree().current_scene, next_path)


## Films are in mid-frame meanwhile. No frame passes while it loads, because headless Godot's own
## meshes and textures cannot be made on two threads at once.
func _change_scene(path):
	get_tree().change_scene_to_packed(_start_loading(path).wait_to_finish())
	await get_tree().scene_changed


## On a thread of its own, which cannot leak as Godot's queue does: see `load_threaded`.
func _start_loading(path):
	var thread = Thread.new()
	thread.start(ResourceLoader.load.bind(path, "", ResourceLoader.CACHE_MODE_IGNORE))
	return thread


## Heights that are loaded while frames go on.
func _save_ground():
	var samples = range(24 * 24).map(func(_index): return random.randf() * 0.2)
	var path = temp_path("ground.res")
	ResourceSaver.save(HeightmapData.from_samples(Vector2i(24, 24), samples), path)
	return path


func _change(level):
	var container = level.get_node("Changing")
	var nodes = container.find_children("*", "", true, true)
	nodes = nodes.filter(func(it): return not it.is_queued_for_deletion())
	var draw = random.randf()
	if nodes.is_empty() or (draw < 0.3 and nodes.size() < MOST_NODES):
		var type = _random_nodes.pick(RandomNodes.ADDON_TYPES + RandomNodes.ENGINE_TYPES)
		var node = _random_nodes.make(type)
		_made[type] = true
		_random_nodes.pick(nodes.slice(0, 8) + [container, container, container]).add_child(
			node, draw < 0.15
		)
		_own(node, level)
		return
	var node = _random_nodes.pick(nodes)
	if draw < 0.33:
		node.free()
	elif draw < 0.36:
		node.queue_free()
	elif draw < 0.46:
		var parent = _random_nodes.pick(nodes + [container])
		if parent != node and not node.is_ancestor_of(parent):
			node.reparent(parent)
			_own(node, level)
	elif draw < 0.54:
		node.name = "Node%d" % (random.randi() % 50)
	else:
		_random_nodes.edit(node, nodes)


func _step(level):
	for type in ["KinematicCharacterController3D", "CharacterCrowd3D"]:
		for walker in level.find_children("*", type, true, false):
			if walker is KinematicCharacterController3D:
				walker.move_velocity = _random_nodes.place(4.0) - walker.global_position
			var state = walker.save_state()
			walker.step(1.0 / 60.0)
			if random.randf() < 0.02:
				walker.load_state(state)
	level.get_node("Film").position = Vector3(0, 2, 9) + _random_nodes.place(0.1)


## The nodes that are always there, and the parent under which the rest come and go.
func _new_level():
	var level = Node3D.new()
	var types = {
		Film = "FilmCamera3D",
		Ground = "TerrainProvider3D",
		Player = "KinematicCharacterController3D",
		Crowd = "CharacterCrowd3D",
		Changing = "Node3D",
	}
	for title in types:
		var node = add(
			_random_nodes.make(types[title]), {name = title, transform = Transform3D()}, level
		)
		node.owner = level
	level.get_node("Player").uses_wormholes = false
	level.get_node("Film").uses_wormholes = false
	return level


func _own(node, level):
	for it in [node] + node.find_children("*", "", true, false):
		if it in it.get_parent().get_children() and it.get_parent().owner != null:
			it.owner = level


func _save(level, path):
	var scene = PackedScene.new()
	scene.pack(level)
	check_equal(ResourceSaver.save(scene, path), OK, "the outcome of saving")
	if not level.is_inside_tree():
		level.free()


## What the process holds with no scene.
func _use_at_rest():
	get_tree().unload_current_scene()
	await frames(2)
	# The capture lets go of what has gone when it next runs.
	var film = add_film()
	film.render_now()
	film.free()
	FrameSnapshotBus.clear()
	await frames(2)
	return {
		objects = Performance.get_monitor(Performance.OBJECT_COUNT),
		blobs = BlobCache.get_stats().live_blobs,
		engine = OS.get_static_memory_usage(),
		resident = _status("VmRSS") << 10,
		threads = _status("Threads"),
	}


## Zero where there is no `/proc`.
func _status(key):
	var file = FileAccess.open("/proc/self/status", FileAccess.READ)
	while file != null and not file.eof_reached():
		var line = file.get_line()
		if line.begins_with(key):
			return line.to_int()
	return 0


func _count_picture(_frame_id):
	_pictures += 1
