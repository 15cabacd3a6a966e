shader_type spatial;

// Height runs across it and slope down it.
uniform sampler2D palette : source_color, filter_linear, repeat_disable;
// The scale and offset from a local height to its place across the palette.
uniform vec2 across;

varying float height;

void vertex() {
	height = VERTEX.y * across.x + across.y;
}

void fragment() {
	float up = abs((INV_VIEW_MATRIX * vec4(NORMAL, 0.0)).y);
	ALBEDO = texture(palette, vec2(height, 1.0 - up)).rgb;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
