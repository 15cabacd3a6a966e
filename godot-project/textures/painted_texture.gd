@tool
extends ImageTexture
## A texture that a script paints as it loads, so the project has nothing to import.


## Keeps the editor from saving the pixels into the resource's file.
func _validate_property(property: Dictionary) -> void:
	if property.name == "image":
		property.usage &= ~PROPERTY_USAGE_STORAGE


## `color_at` takes the UV of a texel's centre and returns its sRGB colour.
func paint(texels: Vector2i, color_at: Callable) -> void:
	var picture := Image.create_empty(texels.x, texels.y, false, Image.FORMAT_RGB8)
	for y in texels.y:
		for x in texels.x:
			picture.set_pixel(x, y, color_at.call(Vector2(x + 0.5, y + 0.5) / Vector2(texels)))
	set_image(picture)
