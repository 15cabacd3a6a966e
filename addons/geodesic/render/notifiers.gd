extends RefCounted
## Tells each VisibleOnScreenNotifier3D when it enters and leaves the camera's view.
##
## Godot does that as it draws the window. Without it, an enabler's target would never run.

const GeodesicTreeIndex := preload("tree_index.gd")

const PROCESS_MODES: Dictionary[int, Node.ProcessMode] = {
	VisibleOnScreenEnabler3D.ENABLE_MODE_INHERIT: Node.PROCESS_MODE_INHERIT,
	VisibleOnScreenEnabler3D.ENABLE_MODE_ALWAYS: Node.PROCESS_MODE_ALWAYS,
	VisibleOnScreenEnabler3D.ENABLE_MODE_WHEN_PAUSED: Node.PROCESS_MODE_WHEN_PAUSED,
}

var _notifiers: GeodesicTreeIndex
## By instance id.
var _on_screen: Dictionary[int, bool] = {}


## Must be made before any node has entered the tree.
func _init(tree: SceneTree) -> void:
	_notifiers = GeodesicTreeIndex.new(tree, &"VisibleOnScreenNotifier3D")
	tree.node_removed.connect(_forget)


## Call this once in each step. It runs scripts, which may free any node.
func follow(camera: Camera3D) -> void:
	for node: Variant in _notifiers.nodes():
		if is_instance_valid(node) and is_instance_valid(camera) and camera.is_inside_tree():
			_update(node, camera)


func _update(notifier: VisibleOnScreenNotifier3D, camera: Camera3D) -> void:
	var id := notifier.get_instance_id()
	var is_seen := notifier.is_inside_tree() and _is_seen(notifier, camera)
	if is_seen == _on_screen.get(id, false):
		return
	_on_screen[id] = is_seen
	var enabler := notifier as VisibleOnScreenEnabler3D
	var target := enabler.get_node_or_null(enabler.enable_node_path) if enabler else null
	if target != null:
		var mode := PROCESS_MODES[enabler.enable_mode]
		target.process_mode = mode if is_seen else Node.PROCESS_MODE_DISABLED
	(notifier.screen_entered if is_seen else notifier.screen_exited).emit()


func _forget(node: Node) -> void:
	_on_screen.erase(node.get_instance_id())


static func _is_seen(notifier: VisibleOnScreenNotifier3D, camera: Camera3D) -> bool:
	var is_here := (
		notifier.is_visible_in_tree() and notifier.get_world_3d() == camera.get_world_3d()
	)
	if not (is_here and notifier.layers & camera.cull_mask):
		return false
	# A panorama or a dome has no frustum.
	var film := camera as FilmCamera3D
	if film != null and film.film_projection != FilmCamera3D.FILM_PROJECTION_CAMERA:
		return true
	var box := notifier.global_transform * notifier.aabb
	for plane in camera.get_frustum():
		var reach := plane.normal.abs().dot(box.size) / 2.0
		if plane.distance_to(box.get_center()) > reach:
			return false
	return true
