// Writes each particle's numbers into a cell of its own. `geodesic_capture::particles::readback` has the format.
shader_type spatial;
render_mode unshaded, fog_disabled, cull_disabled, shadows_disabled;

#include "albedo.gdshaderinc"

const int CELL = 7;
const int COLUMNS = 128;

uniform int first_cell;
uniform int cell_count;
// The vertices of one of the mesh's triangles, and the colour of the first.
uniform ivec3 corners;
uniform vec4 own_color;
// Positions are taken from here, to keep their precision.
uniform vec3 origin;

varying flat ivec2 cell;
varying flat mat4 numbers;
varying flat vec4 custom;

void vertex() {
	int index = first_cell + INSTANCE_ID;
	cell = ivec2(index % COLUMNS, index / COLUMNS);
	numbers = transpose(mat4(MODEL_MATRIX[0], MODEL_MATRIX[1], MODEL_MATRIX[2], MODEL_MATRIX[3] - vec4(origin, 0.0)));
	numbers[3] = COLOR / max(own_color, 1e-6);
	custom = INSTANCE_CUSTOM;
#ifdef POINTS
	POINT_SIZE = float(CELL);
	vec2 place = vec2(0.5);
#else
	vec2 place = vec2(VERTEX_ID == corners.y ? 2.1 : 0.0, VERTEX_ID == corners.z ? 2.1 : 0.0);
#endif
	vec2 uv = (vec2(cell) + place) * float(CELL) / VIEWPORT_SIZE;
	POSITION = vec4(2.0 * uv - 1.0, INSTANCE_ID < cell_count ? 0.5 : 9.0, 1.0);
}

void fragment() {
	ivec2 pixel = ivec2(SCREEN_UV * VIEWPORT_SIZE);
	if (pixel / CELL != cell) {
		discard;
	}
	int place = pixel.y % CELL * CELL + pixel.x % CELL;
	int index = place / 2;
	float number = index < 16 ? numbers[index / 4 % 4][index % 4] : custom[index % 4];
	uint bits = (floatBitsToUint(number) + 128u) >> (place % 2 == 0 ? 20u : 8u);
	vec3 code = (vec3(uvec3(bits >> 8u, bits >> 4u, bits) & uvec3(15u)) * 11.0 + 80.0) / 255.0;
	ALBEDO = to_albedo(pow((code + 0.055) / 1.055, vec3(2.4)));
}
