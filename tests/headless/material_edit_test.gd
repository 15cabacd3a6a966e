extends "res://support/single_pixel_case.gd"
## What is read from a material is kept, and no edit may be missed.

const CODE = """shader_type spatial;
uniform vec4 albedo : source_color = vec4(1.0);
uniform float roughness = 0.5;
uniform sampler2D texture_albedo;
void fragment() { ALBEDO = albedo.rgb * texture(texture_albedo, UV).rgb; ROUGHNESS = roughness; }
"""

## Without these most properties count for nothing.
const SWITCHES = ["emission", "normal", "rim", "backlight", "ao"]

var _textures


func test_every_property_of_a_standard_material_is_followed():
	messages.tolerate_engine()
	_textures = [null, texture_of([[Color(1, 0, 0, 0.5)]]), texture_of([[Color.BLUE]])]
	var wrong = {}
	for type in [StandardMaterial3D, ORMMaterial3D]:
		for transparency in [0, 1, 2]:
			var material = configure(type.new(), {transparency = transparency, metallic = 0.5})
			for switch in SWITCHES:
				material[switch + "_enabled"] = true
			for slot in BaseMaterial3D.TEXTURE_MAX:
				material.set_texture(slot, _textures[1])
			configure(material, {grow = true, uv1_triplanar = true})
			configure(material, {vertex_color_use_as_albedo = true, billboard_mode = transparency})
			var wall = add_wall(2.0, {material_override = material})
			for property in ClassDB.class_get_property_list("BaseMaterial3D"):
				var before = material.get(property.name)
				for value in _other_values(property, before):
					material.set(property.name, value)
					if not _is_followed(wall):
						wrong[property.name] = true
					material.set(property.name, before)
					film.render_now()
			wall.free()
	messages.claim([])
	check_equal(wrong.keys(), [], "the properties whose edits were missed")


func test_a_shader_its_uniforms_and_its_stand_in_are_followed():
	var material = configure(
		ShaderMaterial.new(), {shader = configure(Shader.new(), {code = CODE})}
	)
	var wall = add_wall(2.0, {material_override = material})
	var look = material_of(Color.RED)
	var edits = {
		"a colour": func(): material.set_shader_parameter("albedo", Color.GREEN),
		"a number": func(): material.set_shader_parameter("roughness", 0.1),
		"a texture": func(): material.set_shader_parameter("texture_albedo", _gradient(Color.RED)),
		"its picture": func(): _repaint(material.get_shader_parameter("texture_albedo")),
		"the priority": func(): material.render_priority = 3,
		"the code": func(): material.shader.code = CODE + "render_mode unshaded;",
		"the shader": func(): material.shader = configure(Shader.new(), {code = CODE}),
		"a next pass": func(): material.next_pass = material_of(Color.BLUE),
		"a stand-in": func(): material.set_meta(&"geodesic_stand_in", look),
		"its colour": func(): look.albedo_color = Color.BLUE,
		"its texture": func(): look.albedo_texture = _gradient(Color.RED),
		"another": func(): material.set_meta(&"geodesic_stand_in", material_of(Color.YELLOW)),
		"the node's": func(): wall.set_meta(&"geodesic_stand_in", look),
	}
	for edit in edits:
		if edit == "the node's":
			material.remove_meta(&"geodesic_stand_in")
		var before = _latest_hash()
		edits[edit].call()
		check(_latest_hash() != before and _is_followed(wall), "the capture to follow " + edit)


func test_a_feature_that_is_switched_on_later_is_named():
	var wall = add_wall(2.0, {material_override = material_of(Color.WHITE)})
	seen()
	wall.material_override.use_fov_override = true
	seen()
	check_logged_once(["ignores", "use_fov_override"])


func test_a_material_and_its_texture_are_not_kept_alive():
	var wall = add_wall(2.0, {material_override = material_of(Color.WHITE)})
	wall.material_override.albedo_texture = texture_of([[Color.RED]])
	var held = [weakref(wall.material_override), weakref(wall.material_override.albedo_texture)]
	seen()
	wall.free()
	check_equal(held.map(func(weak): return weak.get_ref()), [null, null], "what is left")


func test_a_picture_that_headless_godot_forgets_is_named():
	var texture = texture_of([[Color.RED]])
	add_wall(
		2.0,
		{name = "Screen", material_override = material_of(Color.WHITE, {albedo_texture = texture})}
	)
	seen()
	texture.update(texture_of([[Color.BLUE]]).get_image())
	seen()
	check_logged_once(["Screen", "old texture", "headless"])


func _other_values(property, value):
	if (
		property.name in ["next_pass", "emission_intensity"]
		or property.name.begins_with("resource")
	):
		return []
	match property.type:
		TYPE_BOOL:
			return [not value]
		TYPE_INT when property.hint == PROPERTY_HINT_ENUM:
			return range(property.hint_string.count(",") + 1).filter(func(it): return it != value)
		TYPE_INT, TYPE_FLOAT:
			return [value + 1 if property.type == TYPE_INT else 0.5 * value + 0.125]
	var others = {
		TYPE_COLOR: [Color(0.3, 0.4, 0.5, 0.6)],
		TYPE_VECTOR3: [Vector3(2, 3, 4)],
		TYPE_OBJECT: [_textures[0], _textures[2]],
	}
	return others.get(property.type, [])


## A copy has never been read before.
func _is_followed(wall):
	var kept = _latest_hash()
	var material = wall.material_override
	wall.material_override = _copy(material)
	var fresh = SceneSnapshot.capture(get_tree().root).get_hash()
	wall.material_override = material
	return kept == fresh


## `duplicate` leaves out the properties that the inspector hides.
func _copy(material):
	if material is ShaderMaterial:
		return material.duplicate()
	var copy = ClassDB.instantiate(material.get_class())
	for property in ClassDB.class_get_property_list("BaseMaterial3D"):
		if property.type != TYPE_NIL and copy.get(property.name) != material.get(property.name):
			copy.set(property.name, material.get(property.name))
	return copy


func _latest_hash():
	film.render_now()
	return FrameSnapshotBus.get_snapshot().get_hash()


func _gradient(color):
	var gradient = configure(Gradient.new(), {colors = [color, color]})
	return configure(GradientTexture2D.new(), {gradient = gradient, width = 2, height = 2})


func _repaint(texture):
	texture.gradient.colors = [Color.BLUE, Color.BLUE]
