extends "base.gd"


func _ready():
	add_box()
	var gi = VoxelGI.new()
	gi.data = VoxelGIData.new()
	add_child(gi)
