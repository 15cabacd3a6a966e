extends "res://screenshot.gd"
## Saves a picture of the terrain sample. Godot draws it, so it needs a window.
##
##     godot --path godot-project --script res://terrain/screenshot.gd -- ABSOLUTE_PNG_PATH


func _init() -> void:
	scene_path = "res://terrain/terrain.tscn"
