extends RefCounted
## The tree's nodes of one class, in the order in which they entered it.
##
## Searching the tree for them would take longer than a step of the game.

var _type: StringName
var _nodes: Array[Node] = []


## Must be made before any node has entered the tree.
func _init(tree: SceneTree, type: StringName) -> void:
	_type = type
	tree.node_added.connect(_add)
	tree.node_removed.connect(_remove)


func nodes() -> Array[Node]:
	return _nodes.duplicate()


func _add(node: Node) -> void:
	if node.is_class(_type):
		_nodes.append(node)


func _remove(node: Node) -> void:
	if node.is_class(_type):
		_nodes.erase(node)
