extends RefCounted
## Scripts that belong to the repository's other Godot projects.


static func script_at(path_in_repository: String) -> GDScript:
	var repository := ProjectSettings.globalize_path("res://").path_join("..")
	return load(repository.path_join(path_in_repository).simplify_path())


## One of the sample project's levels.
static func level(title: String) -> Node3D:
	return script_at("godot-project/levels/%s.gd" % title).new()
