extends RefCounted
## How alike two 8-bit pictures of one size are. Differences are in 8-bit steps, of 255.
##
## The benchmarks load this too, so it is typed.

## A pixel is in shadow if that darkens its channels by this much on average.
const SHADOW_DEPTH := 16.0


## The mean absolute difference of whichever channel differs most.
static func difference(a: Image, b: Image) -> float:
	assert(a.get_size() == b.get_size(), "pictures of %s and %s" % [a.get_size(), b.get_size()])
	var first := _rgb(a).get_data()
	var second := _rgb(b).get_data()
	var sums: Array[int] = [0, 0, 0]
	for i in first.size():
		sums[i % 3] += absi(first[i] - second[i])
	return 3.0 * sums.max() / first.size()


## For each of `pixels`, the difference of the channel that differs most.
static func gaps(a: Image, b: Image, pixels: Array) -> Array:
	var gap_at := func(pixel: Vector2i) -> float:
		var gap := a.get_pixelv(pixel) - b.get_pixelv(pixel)
		return roundf(255.0 * max(absf(gap.r), absf(gap.g), absf(gap.b)))
	return pixels.map(gap_at)


static func mean(values: Array) -> float:
	var sum := 0.0
	for value: float in values:
		sum += value
	return sum / values.size()


## Compares the shadows of two renderers, each given as its pictures without and with them.
## `covered` is the share of the first's picture that is in shadow. `matched` is the lesser share of
## one's shadow that the other has too, within a pixel and at half of `SHADOW_DEPTH` or more.
static func shadows(first: Array, second: Array) -> Dictionary:
	var size: Vector2i = first[0].get_size()
	var depths := [_darkening(first[0], first[1]), _darkening(second[0], second[1])]
	var counts := Vector2.ZERO
	var matched := Vector2.ZERO
	for side in 2:
		for y in size.y:
			for x in size.x:
				if depths[side][y * size.x + x] >= SHADOW_DEPTH:
					counts[side] += 1.0
					matched[side] += float(_is_shaded_near(depths[1 - side], size, x, y))
	var shares := matched / counts.maxf(1.0)
	return {covered = counts.x / (size.x * size.y), matched = minf(shares.x, shares.y)}


static func side_by_side(images: Array) -> Image:
	var size: Vector2i = images[0].get_size()
	var row := Image.create_empty(size.x * images.size(), size.y, false, Image.FORMAT_RGB8)
	for i in images.size():
		row.blit_rect(_rgb(images[i]), Rect2i(Vector2i.ZERO, size), Vector2i(i * size.x, 0))
	return row


## The two pictures, then grey plus four times what the second has more than the first.
static func with_difference(a: Image, b: Image) -> Image:
	var first := _rgb(a).get_data()
	var gap := _rgb(b).get_data()
	for i in gap.size():
		gap[i] = clampi(128 + 4 * (gap[i] - first[i]), 0, 255)
	var size := a.get_size()
	return side_by_side(
		[a, b, Image.create_from_data(size.x, size.y, false, Image.FORMAT_RGB8, gap)]
	)


static func _rgb(image: Image) -> Image:
	var copy: Image = image.duplicate()
	copy.convert(Image.FORMAT_RGB8)
	return copy


static func _darkening(without: Image, with: Image) -> PackedFloat32Array:
	var depths := PackedFloat32Array()
	for y in with.get_height():
		for x in with.get_width():
			var lost := without.get_pixel(x, y) - with.get_pixel(x, y)
			depths.append(255.0 * (lost.r + lost.g + lost.b) / 3.0)
	return depths


static func _is_shaded_near(depths: PackedFloat32Array, size: Vector2i, x: int, y: int) -> bool:
	for row in range(maxi(y - 1, 0), mini(y + 2, size.y)):
		for column in range(maxi(x - 1, 0), mini(x + 2, size.x)):
			if depths[row * size.x + column] >= SHADOW_DEPTH / 2.0:
				return true
	return false
