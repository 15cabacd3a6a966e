// The ALBEDO for which an unshaded surface has this linear colour.
vec3 to_albedo(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// This renderer decodes the albedo by a cubic, which Newton's method undoes.
	vec3 x = pow(max(color, 1e-5), vec3(0.44));
	for (int i = 0; i < 4; i++) {
		x -= (((0.305306 * x + 0.682171) * x + 0.012523) * x - color) / ((0.915918 * x + 1.364342) * x + 0.012523);
	}
	return x;
#else
	return color;
#endif
}
