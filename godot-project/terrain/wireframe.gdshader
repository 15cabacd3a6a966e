// Draws the edges of a terrain's finest triangles on dark ground.
shader_type spatial;
render_mode specular_disabled;

// One less than the heightmap's samples a side.
uniform float cells = 128.0;
uniform vec3 ground_color : source_color = vec3(0.03, 0.14, 0.09);
uniform vec3 low_color : source_color = vec3(0.05, 0.62, 0.36);
uniform vec3 high_color : source_color = vec3(0.5, 1.0, 0.35);
// The heights, in metres, at which the wires take those two colours.
uniform vec2 height_range = vec2(6.0, 18.0);
// As a share of a cell, so that far wires thin out and do not merge.
uniform float wire_width = 0.05;

varying float height;

// The share of a pixel covered by wires that lie at the whole values of `coordinate`.
float wires(float coordinate, float width) {
	float footprint = max(fwidth(coordinate), 1e-5);
	vec2 ends = coordinate + 0.5 * (width + vec2(-footprint, footprint));
	vec2 covered = floor(ends) * width + min(fract(ends), width);
	return (covered.y - covered.x) / footprint;
}

void vertex() {
	height = (MODEL_MATRIX * vec4(VERTEX, 1.0)).y;
}

void fragment() {
	vec2 cell = UV * cells;
	// A cell is split from (x + 1, z) to (x, z + 1), along which x + z is whole.
	float diagonal = wires(cell.x + cell.y, wire_width);
	float bare = (1.0 - wires(cell.x, wire_width)) * (1.0 - wires(cell.y, wire_width)) * (1.0 - diagonal);
	vec3 wire = mix(low_color, high_color, smoothstep(height_range.x, height_range.y, height));
	ALBEDO = mix(wire, ground_color, bare);
	ROUGHNESS = 1.0;
}
