@tool
extends "res://textures/painted_texture.gd"
## Two circles with a row of marks between them. The rest is black, for use as an emission texture.

const TEXELS := 256
const MARKS := 24
## As shares of the texture's side.
const RADII := Vector2(0.36, 0.47)
const STROKE := 0.006


func _init() -> void:
	paint(Vector2i(TEXELS, TEXELS), _color_at)


func _color_at(uv: Vector2) -> Color:
	var offset := uv - Vector2(0.5, 0.5)
	var radius := offset.length()
	var distance := minf(absf(radius - RADII.x), absf(radius - RADII.y))
	var turn := (offset.angle() / TAU + 0.5) * MARKS
	var place := Vector2(
		(fposmod(turn, 1.0) - 0.5) * TAU * radius / MARKS, radius - 0.5 * (RADII.x + RADII.y)
	)
	for stroke in 3:
		var from := _corner(hash([floori(turn), stroke]))
		var to := _corner(hash([floori(turn), stroke + 1]))
		var nearest := Geometry2D.get_closest_point_to_segment(place, from, to)
		distance = minf(distance, place.distance_to(nearest))
	return Color.WHITE * clampf((STROKE - distance) * TEXELS + 0.5, 0.0, 1.0)


## One of nine points in a mark's square.
func _corner(choice: int) -> Vector2:
	return 0.03 * Vector2(choice % 3 - 1, (choice >> 4) % 3 - 1)
