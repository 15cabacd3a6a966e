extends SceneTree
## Plays the terrain sample through its controls, and checks that the spheres keep to the ground.
## The reference is Godot's physics on the terrain's collider, which the sample itself does not use.
##
##     godot --headless --fixed-fps 60 --path godot-project --script res://terrain/check.gd

const SCENE := "res://terrain/terrain.tscn"
## For each choice of storage and seed.
const FRAMES := 120
## The gap or overlap allowed between a sphere and the ground, as a share of its radius.
const TOLERANCE := 0.03
## Metres that the spheres must travel between them in those frames.
const LEAST_TRAVEL := 1.0

var _terrain: TerrainProvider3D
var _spheres: Array[Node]


func _initialize() -> void:
	var problem := await _play()
	print("ok" if problem.is_empty() else "check.gd: " + problem)
	quit(0 if problem.is_empty() else 1)


## Returns what went wrong, or an empty string.
func _play() -> String:
	BlobCache.directory = ""
	change_scene_to_file(SCENE)
	await _settle()
	_terrain = current_scene.get_node("Terrain")
	_terrain.collision_enabled = true
	_spheres = current_scene.get_node("Wanderers").get_children()
	var panel := current_scene.get_node("Interface/CachePanel")
	var storage: OptionButton = panel.get_node("%Storage")
	var seed_box: SpinBox = panel.get_node("%Seed")
	var counts: Label = panel.get_node("%Counts")

	for index in storage.item_count:
		var builds: int = BlobCache.get_stats().builds
		storage.item_selected.emit(index)
		seed_box.value += 1
		await _settle()
		var problem := await _watch_spheres()
		if _terrain.descriptor.storage != index or BlobCache.get_stats().builds == builds:
			problem = "the controls made no new terrain"
		elif not counts.text.begins_with(_terrain.get_heightmap_data().get_blob_id().left(8)):
			problem = "the panel does not show the terrain's blob"
		if not problem.is_empty():
			return "%s: %s" % [storage.get_item_text(index), problem]
	return ""


func _settle() -> void:
	for _frame in 3:
		await physics_frame


func _watch_spheres() -> String:
	var travel := 0.0
	for _frame in FRAMES:
		var before := _spheres.map(func(sphere: Node3D) -> Vector3: return sphere.position)
		await physics_frame
		for i in _spheres.size():
			var sphere: MeshInstance3D = _spheres[i]
			travel += sphere.position.distance_to(before[i])
			if not _touches_ground(sphere, 1.0 + TOLERANCE):
				return "sphere %d left the ground at %s" % [i, sphere.position]
			if _touches_ground(sphere, 1.0 - TOLERANCE):
				return "sphere %d sank into the ground at %s" % [i, sphere.position]
	return "" if travel >= LEAST_TRAVEL else "the spheres do not wander"


func _touches_ground(sphere: MeshInstance3D, scale: float) -> bool:
	var shape := SphereShape3D.new()
	shape.radius = (sphere.mesh as SphereMesh).radius * scale
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = shape
	query.transform = sphere.global_transform
	return not root.world_3d.direct_space_state.intersect_shape(query, 1).is_empty()
