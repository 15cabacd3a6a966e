## Stand-ins for what the editor bakes, in the form that it saves them.

const CORNERS = [
	Vector3(-20, -5, -20), Vector3(40, -5, -20), Vector3(-20, 40, -20), Vector3(0, -5, 40)
]


static func lightmap(layers, is_directional):
	var texture = Texture2DArray.new()
	for layer in layers:
		layer.clear_mipmaps()
		layer.convert(Image.FORMAT_RGBH)
	texture.create_from_images(layers)
	var data = LightmapGIData.new()
	data.lightmap_textures = [texture] as Array[TextureLayered]
	data.uses_spherical_harmonics = is_directional
	data._uses_packed_directional = is_directional
	return data


## One tetrahedron round the origin, with random light at its corners.
static func add_probes(data, random):
	var harmonics = PackedColorArray()
	for term in 9 * CORNERS.size():
		var color = Color(random.randf(), random.randf(), random.randf())
		harmonics.append(color * 2.0 if term % 9 == 0 else color - Color(0.5, 0.5, 0.5, 0))
	var plane = PackedFloat32Array([0, 1, 0, -100]).to_byte_array().to_int32_array()
	data.probe_data = {
		bounds = AABB(Vector3(-20, -5, -20), Vector3(60, 45, 60)),
		points = PackedVector3Array(CORNERS),
		tetrahedra = PackedInt32Array([0, 1, 2, 3]),
		bsp = plane + PackedInt32Array([-1, -1]),
		sh = harmonics,
		interior = false,
		baked_exposure = 1.0,
	}
