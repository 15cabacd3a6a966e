extends SceneTree
## Writes the crater sample's height file: 16-bit samples in rows, with no header.
##
##     godot --headless --path godot-project --script res://terrain/make_crater.gd

## Samples from the middle to each edge.
const REACH := 64


## From 0 to 1, at a place given in samples from the middle.
static func level_at(place: Vector2) -> float:
	var distance := place.length() / REACH
	var gullies := sin(13.0 * place.angle() + 2.5 * sin(9.0 * distance + 3.0 * place.angle()))
	var cone := exp(-3.5 * distance ** 2) * (1.0 + 0.16 * gullies * minf(distance, 0.6))
	var bowl := 0.75 * exp(-40.0 * distance ** 2)
	return clampf(cone - bowl + 0.012 * (2.0 + sin(place.x * 0.3) * cos(place.y * 0.23)), 0.0, 1.0)


func _initialize() -> void:
	var file := FileAccess.open("res://terrain/crater.r16", FileAccess.WRITE)
	for z in range(-REACH, REACH + 1):
		for x in range(-REACH, REACH + 1):
			file.store_16(roundi(65535.0 * level_at(Vector2(x, z))))
	quit()
