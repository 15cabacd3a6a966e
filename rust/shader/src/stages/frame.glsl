// What every type of shader has. A variable whose name starts with `in_` is a `Builtin`.

#include "functions.glsl"

float in_time, in_exposure, in_near, in_widest_cosine;
mat3 in_camera_axes;
vec3 in_camera_position;
uint in_camera_layers;
mat4 in_projection, in_inverse_projection;
bool in_is_orthogonal;
vec2 in_viewport_size;
vec3 in_heading;

float TIME;
vec2 SCREEN_UV;
vec4 FRAGCOORD;

// Lowering gives these their meaning: see `Op`.
vec3 detach(vec3 x) { return x; }
vec3 slope(vec3 x, int axis) { return x; }

// Between linear light and the colours that a shader works in.
#ifdef IS_COMPATIBILITY
vec3 to_linear(vec3 x) {
	// Above 1 that renderer's cubic is far from the sRGB curve.
	vec3 curve = mix(pow((x + 0.055) / 1.055, vec3(2.4)), ((0.305306 * x + 0.682171) * x + 0.012523) * x, greaterThan(x, vec3(1.0)));
	return mix(x / 12.92, curve, greaterThan(x, vec3(0.04045)));
}
vec3 from_linear(vec3 x) { return mix(x * 12.92, 1.055 * pow(x, vec3(1.0 / 2.4)) - 0.055, greaterThan(x, vec3(0.0031308))); }
float depth_of(vec4 clip) { return 0.5 + 0.5 * clip.z / clip.w; }
#else
vec3 to_linear(vec3 x) { return x; }
vec3 from_linear(vec3 x) { return x; }
float depth_of(vec4 clip) { return clip.z / clip.w; }
#endif

void place_on_screen(vec4 clip) {
	SCREEN_UV = 0.5 + clip.xy * (0.5 / clip.w);
	FRAGCOORD = vec4(SCREEN_UV * in_viewport_size, depth_of(clip), 1.0 / clip.w);
}
