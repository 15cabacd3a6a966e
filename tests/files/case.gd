extends Camera3D
## Plays the script in `cases` that $CASE names. Each puts something white in front of this camera.


func _ready():
	environment = Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color.from_string(OS.get_environment("BACKGROUND"), Color.BLACK)
	if OS.has_environment("CASE"):
		var node = Node3D.new()
		node.position.z = -2.0
		node.set_script(load("res://cases/%s.gd" % OS.get_environment("CASE")))
		add_child(node)
