extends RefCounted
## Replaces Godot's render loop.
##
## With a display, it has Godot draw the game's SubViewports once a step, for their textures.

const GeodesicTreeIndex := preload("tree_index.gd")

var _tree: SceneTree
var _viewports: GeodesicTreeIndex


## Must be made before any node has entered the tree.
func _init(tree: SceneTree) -> void:
	_tree = tree
	_viewports = GeodesicTreeIndex.new(tree, &"SubViewport")
	RenderingServer.render_loop_enabled = false


func draw(delta: float) -> void:
	if DisplayServer.get_name() == "headless":
		# A game may wait for these.
		RenderingServer.frame_pre_draw.emit()
		RenderingServer.frame_post_draw.emit()
		return
	# Nobody looks at the window. But without it, Godot takes no other viewport to be visible.
	_set_mode(_tree.root, RenderingServer.VIEWPORT_UPDATE_DISABLED)
	for viewport: SubViewport in _viewports.nodes():
		var mode := viewport.render_target_update_mode
		if mode in [SubViewport.UPDATE_WHEN_VISIBLE, SubViewport.UPDATE_WHEN_PARENT_VISIBLE]:
			_set_mode(viewport, RenderingServer.VIEWPORT_UPDATE_ALWAYS)
	RenderingServer.force_draw(false, delta)


static func _set_mode(viewport: Viewport, mode: RenderingServer.ViewportUpdateMode) -> void:
	RenderingServer.viewport_set_update_mode(viewport.get_viewport_rid(), mode)
