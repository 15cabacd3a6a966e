@tool
extends RefCounted
## What a brush does from the press of the mouse button to its release. It is one step of undo.

enum Tool { RAISE, LOWER, SMOOTH, FLATTEN, RAMP, NOISE, HOLE, PAINT, BLOCK, PLANT }

## A click counts as holding the button for this long, in seconds. No frame counts for more.
const CLICK_SECONDS := 0.1
## Dabs along a fast drag are at most this share of the radius apart, and at most so many a frame.
const SPACING := 0.25
const MAX_DABS := 16
## At full strength, a tool that blends does about two thirds of its work in this many seconds.
const BLEND_SECONDS := 0.06

var node: Node3D
var tool: Tool
## With Ctrl held, a tool does the opposite.
var is_inverted := false
var radius := 1.0
var strength := 1.0
var layer := 0
var brush: TerrainBrush
var start: Vector3

var _last: Vector3
var _before: Dictionary


func _init(edited: Node3D, chosen: Tool, at: Vector3) -> void:
	node = edited
	tool = chosen
	start = at
	_last = at
	_before = edits_of(node)


## The properties that a brush changes.
static func edits_of(edited: Node3D) -> Dictionary:
	var names := ["heightmap", "cell_size", "height_scale", "layer_paint", "walkability_paint"]
	if edited is not TerrainProvider3D:
		names = ["edits"] if edited is TerrainStreamer3D else ["plant_paint"]
	var values := {}
	for property: String in names:
		values[property] = edited.get(property)
	return values


## Makes a step of undo of the properties that differ from `before`, if any do.
static func commit(title: String, edited: Node3D, before: Dictionary) -> void:
	var changed := before.keys().filter(
		func(it: String) -> bool: return edited.get(it) != before[it]
	)
	if changed.is_empty():
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(title, UndoRedo.MERGE_DISABLE, edited)
	for property: String in changed:
		history.add_do_property(edited, property, edited.get(property))
		history.add_undo_property(edited, property, before[property])
	history.commit_action(false)
	edited.notify_property_list_changed()


func move_to(point: Vector3, seconds: float) -> void:
	var count := clampi(ceili(_last.distance_to(point) / (SPACING * radius)), 1, MAX_DABS)
	for index in count:
		_dab(_last.lerp(point, (index + 1.0) / count), minf(seconds, CLICK_SECONDS) / sqrt(count))
	_last = point


func finish() -> void:
	if tool == Tool.RAMP and _last != start:
		node.sculpt_ramp(start, _last, radius, 1.0, brush)
	commit("%s Terrain" % str(Tool.find_key(tool)).capitalize(), node, _before)


func cancel() -> void:
	for property: String in _before:
		node.set(property, _before[property])


func _dab(at: Vector3, seconds: float) -> void:
	var direction := -1.0 if is_inverted else 1.0
	# A wide brush moves more ground, so that a stroke has the same shape at any size.
	var metres := direction * strength * radius * seconds
	var blend := 1.0 - exp(-strength * seconds / BLEND_SECONDS)
	match tool:
		Tool.RAISE:
			node.sculpt(TerrainProvider3D.SCULPT_RAISE, at, radius, metres, brush)
		Tool.LOWER:
			node.sculpt(TerrainProvider3D.SCULPT_LOWER, at, radius, metres, brush)
		Tool.SMOOTH:
			node.sculpt(TerrainProvider3D.SCULPT_SMOOTH, at, radius, blend, brush)
		Tool.FLATTEN:
			var level := Vector3(at.x, start.y, at.z)
			node.sculpt(TerrainProvider3D.SCULPT_FLATTEN, level, radius, blend, brush)
		Tool.NOISE:
			node.sculpt(TerrainProvider3D.SCULPT_NOISE, at, radius, metres, brush)
		Tool.HOLE when is_inverted:
			node.sculpt(TerrainProvider3D.SCULPT_FILL_HOLE, at, radius, 1.0, brush)
		Tool.HOLE:
			node.sculpt(TerrainProvider3D.SCULPT_HOLE, at, radius, 1.0, brush)
		Tool.PAINT:
			node.paint(layer, at, radius, direction * blend, brush)
		Tool.BLOCK:
			node.paint_walkability(is_inverted, at, radius, brush)
		Tool.PLANT:
			node.paint(at, radius, direction * blend, brush)
