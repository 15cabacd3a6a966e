extends TerrainProvider3D
## Hills from a recipe, reshaped by a curve, levelled in the middle and coloured by height.

## The half-size of the level rectangle. Zero leaves a round clearing.
@export var clearing := Vector2.ZERO
## Metres from the clearing at which the hills begin, and at which they are whole.
@export var rise := Vector2(20.0, 100.0)
## Takes the recipe's height to the ground's, both as shares of `max_height`.
@export var profile: Curve
## From level ground to `max_height`. It becomes the material's texture.
@export var colors: Gradient


func _ready() -> void:
	var data := get_heightmap_data()
	var size := data.get_size()
	var samples := data.get_samples()
	var summit := descriptor.max_height
	var cell := descriptor.world_size / (size.x - 1)
	var picture := Image.create_empty(size.x, size.y, false, Image.FORMAT_RGB8)
	for row in size.y:
		for column in size.x:
			var place := (Vector2(column, row) - Vector2(size - Vector2i.ONE) / 2.0) * cell
			var index := row * size.x + column
			var hilliness := smoothstep(rise.x, rise.y, (place.abs() - clearing).maxf(0.0).length())
			var height := profile.sample_baked(samples[index] / summit * hilliness)
			samples[index] = height * summit
			picture.set_pixel(column, row, colors.sample(height))
	set_heights(Rect2i(Vector2i.ZERO, size), samples)
	(material as BaseMaterial3D).albedo_texture = ImageTexture.create_from_image(picture)
