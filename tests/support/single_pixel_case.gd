extends "res://support/scene_case.gd"
## A test that renders one pixel at a time along -Z, in front of a black background.

const CLOSE = 0.01
const RED = Vector3(1, 0, 0)
const GREEN = Vector3(0, 1, 0)
const BLUE = Vector3(0, 0, 1)

## A square of side 2 that faces +Z. Godot's front faces wind clockwise.
const SQUARE = [Vector3(-1, -1, 0), Vector3(-1, 1, 0), Vector3(1, -1, 0), Vector3(1, 1, 0)]
const SQUARE_INDICES = [0, 1, 2, 2, 1, 3]

var film


func _ready():
	film = add_film({film_size = Vector2i.ONE, projection = Camera3D.PROJECTION_ORTHOGONAL})
	configure(film, {size = 0.001, environment = plain_environment(Color.BLACK)})


## The linear colour at a point.
func seen(x = 0.1, y = 0.2, view = FilmCamera3D.VIEW_BEAUTY):
	film.position = Vector3(x, y, 10)
	return Picture.xyz(Picture.center(render(film, view)))


func albedo(x = 0.1, y = 0.2):
	return seen(x, y, FilmCamera3D.VIEW_ALBEDO)


## The Z at which a ray stops, or NAN.
func depth(x = 0.1, y = 0.2):
	var ray = capture().trace_ray(Vector3(x, y, 10), Vector3.FORWARD)
	return ray.position.z if ray.status == SceneSnapshot.STATUS_HIT else NAN


func check_empty(x, y, subject):
	return check(is_nan(depth(x, y)), "nothing at " + subject)


func check_bounds(actual, expected, tolerance, subject):
	check_near(actual.position, expected.position, tolerance, "the start of " + subject)
	check_near(actual.end, expected.end, tolerance, "the end of " + subject)


## A material that follows Lambert's law, and has no highlights.
func matte(color = Color.WHITE, properties = {}):
	var material = material_of(color, {diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT})
	configure(material, {specular_mode = BaseMaterial3D.SPECULAR_DISABLED, metallic_specular = 0.0})
	return configure(material, properties)


## `rows` lists the colours of its blocks from the top left.
func texture_of(rows, format = Image.FORMAT_RGBA8):
	var image = Image.create(rows[0].size() * 16, rows.size() * 16, false, Image.FORMAT_RGBAF)
	for y in rows.size():
		for x in rows[y].size():
			image.fill_rect(Rect2i(x * 16, y * 16, 16, 16), rows[y][x])
	image.convert(format)
	return ImageTexture.create_from_image(image)


## Arrays for `SQUARE`, with `more` by their Mesh.ARRAY_ constants.
func square_arrays(more = {}, middle = Vector3.ZERO):
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(SQUARE.map(func(corner): return corner + middle))
	arrays[Mesh.ARRAY_INDEX] = PackedInt32Array(SQUARE_INDICES)
	for kind in more:
		arrays[kind] = more[kind]
	return arrays


func square(more = {}, middle = Vector3.ZERO, mesh = ArrayMesh.new()):
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, square_arrays(more, middle))
	return mesh


func four(value):
	return [value, value, value, value]
