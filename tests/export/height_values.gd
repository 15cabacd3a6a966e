## The numbers in the height files. Each file has its own, and they need all of 16 bits.

enum File { BY_PATH, BY_UID, SEPARATE, BINARY, LITERAL }

const SIZE = Vector2i(5, 3)
const GREATEST = 65535


## Row by row.
static func of(file):
	return range(SIZE.x * SIZE.y).map(func(index): return 1001 + 4099 * index + 37 * file)
