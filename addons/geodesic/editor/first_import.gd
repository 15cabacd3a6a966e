@tool
extends Node
## Keeps `godot --headless --import` from crashing in a project that has not seen the addon before.
##
## Godot then rebuilds its help on a thread, which ends with a deferred call. If the editor has
## quit by then, that call finds the help freed. So this waits for the thread while calls still run.


func _ready() -> void:
	_wait_for_help.call_deferred()


## The inspector looks up the help of what it shows, which is a script's one way to wait for it.
func _wait_for_help() -> void:
	var inspector := EditorInterface.get_inspector()
	var shown := inspector.get_edited_object()
	var subject := HeightmapDescriptor.new()
	inspector.edit(subject)
	inspector.edit(shown)
