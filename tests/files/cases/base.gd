extends Node3D


func add_box(texture = null):
	var node = MeshInstance3D.new()
	node.mesh = BoxMesh.new()
	node.mesh.material = StandardMaterial3D.new()
	node.mesh.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	node.mesh.material.albedo_texture = texture
	add_child(node)
	return node


## Of one box, which is at `x`.
func add_multimesh(x):
	var box = add_box()
	var node = MultiMeshInstance3D.new()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = box.mesh
	node.multimesh.instance_count = 1
	node.multimesh.buffer = [1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0]
	box.free()
	add_child(node)
	return node.multimesh


func picture(color):
	var image = Image.create(2, 2, false, Image.FORMAT_RGB8)
	image.fill(color)
	return image
