extends SceneTree
## Writes the game's binary files into a scratch copy of this project, before it is exported.

const HeightValues = preload("res://height_values.gd")
const SIZE = HeightValues.SIZE


func _initialize():
	_store("res://heights/by_path.png", _png(HeightValues.of(HeightValues.File.BY_PATH)))
	_store("res://heights/by_uid.png", _png(HeightValues.of(HeightValues.File.BY_UID)))
	_exr(HeightValues.of(HeightValues.File.SEPARATE)).save_exr("res://heights/separate.exr", true)
	_store("res://heights/BINARY.R16", _big_endian(HeightValues.of(HeightValues.File.BINARY), 2))
	_store("res://heights/LITERAL.ASC", _asc(HeightValues.of(HeightValues.File.LITERAL)))
	_store("res://heights/unused.r16", _big_endian(range(16), 2))
	_store("res://heights/stars.csv", "ra,dec,mag\n100,5,1\n200,9,2\n".to_utf8_buffer())
	Image.create_empty(4, 4, false, Image.FORMAT_RGB8).save_png("res://grass.png")
	_save_binary_scene()
	_save_edited_scene()
	quit()


func _save_binary_scene():
	var data = HeightmapData.new()
	data.raw_size = SIZE
	data.big_endian = true
	data.file = "res://heights/BINARY.R16"
	var terrain = TerrainProvider3D.new()
	terrain.name = "Binary"
	terrain.heightmap = data
	var scene = PackedScene.new()
	scene.pack(terrain)
	# Compressed, so that the path cannot be found by searching the file's bytes.
	ResourceSaver.save(scene, "res://binary.scn", ResourceSaver.FLAG_COMPRESS)
	terrain.free()


## A terrain that is an edit of a file, with paint, and a streamer of files.
func _save_edited_scene():
	var heights = PackedFloat32Array(range(130 * 130))
	for file in ["unedited.r32", "region_0_0.r32", "region_-1_2.r32"]:
		_store("res://heights/" + file, heights.to_byte_array())
	var terrain = TerrainProvider3D.new()
	terrain.name = "Edited"
	terrain.heightmap = HeightmapData.load_file("res://heights/" + "unedited.r32")
	terrain.set_heights(Rect2i(0, 0, 1, 1), [-7.0])
	terrain.paint(2, Vector3.ZERO, 9.0, 1.0)
	var streamer = TerrainStreamer3D.new()
	streamer.name = "World"
	streamer.file_pattern = "res://heights/" + "region_{x}_{z}.r32"
	terrain.add_child(streamer)
	streamer.owner = terrain
	var scene = PackedScene.new()
	scene.pack(terrain)
	ResourceSaver.save(scene, "res://edited.tscn")
	terrain.free()


func _store(path, bytes):
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)


## 16-bit grey, which Godot cannot save.
func _png(values):
	var rows = PackedByteArray()
	for row in SIZE.y:
		rows += (
			PackedByteArray([0]) + _big_endian(values.slice(row * SIZE.x, (row + 1) * SIZE.x), 2)
		)
	var header = _big_endian([SIZE.x, SIZE.y], 4) + PackedByteArray([16, 0, 0, 0, 0])
	var png = "89504e470d0a1a0a".hex_decode() + _chunk("IHDR", header)
	png += _chunk("IDAT", rows.compress(FileAccess.COMPRESSION_DEFLATE))
	return png + _chunk("IEND", PackedByteArray())


func _chunk(kind, content):
	var body = kind.to_ascii_buffer() + content
	# A gzip stream ends with the same CRC-32, and then a length.
	var gzip = body.compress(FileAccess.COMPRESSION_GZIP)
	var crc = gzip.decode_u32(gzip.size() - 8)
	return _big_endian([content.size()], 4) + body + _big_endian([crc], 4)


func _exr(values):
	var floats = PackedFloat32Array(values).to_byte_array()
	return Image.create_from_data(SIZE.x, SIZE.y, false, Image.FORMAT_RF, floats)


func _asc(values):
	var text = "ncols %d\nnrows %d\nxllcorner 0\nyllcorner 0\ncellsize 1\n" % [SIZE.x, SIZE.y]
	for row in SIZE.y:
		text += " ".join(values.slice(row * SIZE.x, (row + 1) * SIZE.x).map(str)) + "\n"
	return text.to_ascii_buffer()


func _big_endian(numbers, width):
	var bytes = PackedByteArray()
	for number in numbers:
		for place in range(width - 1, -1, -1):
			bytes.append((number >> (8 * place)) & 255)
	return bytes
