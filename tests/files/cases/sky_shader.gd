extends "base.gd"


func _ready():
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = "shader_type sky; void sky() { COLOR = vec3(1.0); }"
	get_parent().environment.background_mode = Environment.BG_SKY
	get_parent().environment.sky = Sky.new()
	get_parent().environment.sky.sky_material = material
