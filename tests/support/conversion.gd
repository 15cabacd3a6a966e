extends Node
## Does what the editor's "Convert to ShaderMaterial" does. It needs a window and the tree.

signal reported(shader: RID)


func _init() -> void:
	# Scripts are given a material's shader only when they stand in for the editor's viewer.
	add_to_group(&"_native_shader_source_visualizer")


func converted(material: Material) -> ShaderMaterial:
	# Godot brings a material's code up to date before it draws.
	await RenderingServer.frame_post_draw
	material.inspect_native_shader_code()
	var shader: RID = await reported
	var textures := {}
	for property in material.get_property_list():
		var value: Variant = material.get(property.name)
		if value is Texture:
			textures[value.get_rid()] = value
	var result := ShaderMaterial.new()
	result.shader = Shader.new()
	result.shader.code = RenderingServer.shader_get_code(shader)
	for uniform in RenderingServer.get_shader_parameter_list(shader):
		var value: Variant = RenderingServer.material_get_param(material.get_rid(), uniform.name)
		result.set_shader_parameter(uniform.name, textures.get(value) if value is RID else value)
	return result


func _inspect_shader(shader: RID) -> void:
	reported.emit(shader)
