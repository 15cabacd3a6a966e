extends "base.gd"


func _ready():
	add_box(load("res://paint.png"))
