// The brightness of a wall or floor of blocks, each one unit square, with every other row shifted.
float masonry(vec2 at) {
	vec2 pixel = fwidth(at);
	at.x += 0.5 * floor(at.y);
	vec2 to_joint = 0.5 - abs(fract(at) - 0.5);
	vec2 on_block = smoothstep(-pixel, pixel, to_joint - 0.012);
	float tone = 0.93 + 0.07 * fract(sin(dot(floor(at), vec2(12.9, 78.2))) * 437.5);
	return tone * mix(0.8, 1.0, on_block.x * on_block.y);
}
