// Reads Godot's own picture and its depths, from inside its 3D pass.

// Two depths are of one surface if they differ by less than this share.
const float SAME_DEPTH = 0.05;

// For Compatibility, whose picture is already exposed, encoded and perhaps tone mapped.
uniform float exposure = 1.0;
uniform bool is_toned;
uniform sampler2D inverse_tone_map : filter_nearest, repeat_disable;

uniform sampler2D raster : hint_screen_texture, filter_linear, repeat_disable;
uniform sampler2D raster_depth : hint_depth_texture, filter_nearest, repeat_disable;

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const vec2 CLIP_FROM_DEPTH = vec2(2.0, -1.0);

vec3 from_raster(vec3 color) {
	if (is_toned) {
		ivec3 codes = ivec3(clamp(color, 0.0, 1.0) * 255.0 + 0.5);
		float red = texelFetch(inverse_tone_map, ivec2(codes.r, 0), 0).r;
		float green = texelFetch(inverse_tone_map, ivec2(codes.g, 0), 0).r;
		return vec3(red, green, texelFetch(inverse_tone_map, ivec2(codes.b, 0), 0).r);
	}
	return pow((color + 0.055) / 1.055, vec3(2.4)) / exposure;
}
#else
const vec2 CLIP_FROM_DEPTH = vec2(1.0, 0.0);

vec3 from_raster(vec3 color) {
	return color;
}
#endif

vec3 view_point(mat4 view_from_clip, vec2 uv, float depth) {
	vec4 point = view_from_clip * vec4(2.0 * uv - 1.0, depth * CLIP_FROM_DEPTH.x + CLIP_FROM_DEPTH.y, 1.0);
	return point.xyz / point.w;
}

// A depth of 0 stands for the sky.
bool is_same_depth(float depth, float expected) {
	return abs(depth - expected) <= SAME_DEPTH * expected;
}

float depth_in_raster(mat4 view_from_clip, vec2 uv) {
	float depth = textureLod(raster_depth, uv, 0.0).r;
	return depth > 0.0 ? -view_point(view_from_clip, uv, depth).z : 0.0;
}

vec2 diagonal(int index) {
	return vec2(float(index & 1), float(index >> 1)) * 2.0 - 1.0;
}

// Whether Godot's picture shows anything beyond a depth, in or next to a pixel.
bool is_beside_deeper(mat4 view_from_clip, vec2 uv, vec2 pixel, float depth) {
	for (int i = 0; i < 5; i++) {
		float found = depth_in_raster(view_from_clip, i < 4 ? uv + diagonal(i) * pixel : uv);
		if (found == 0.0 || found > depth) {
			return true;
		}
	}
	return false;
}

// The sum of the directions to those of four places round `uv` that show the surface at a depth, and their count.
vec3 surroundings(mat4 view_from_clip, vec2 uv, vec2 reach, float depth) {
	vec3 sum = vec3(0.0);
	for (int i = 0; i < 4; i++) {
		if (is_same_depth(depth_in_raster(view_from_clip, uv + diagonal(i) * reach), depth)) {
			sum += vec3(diagonal(i), 1.0);
		}
	}
	return sum;
}

// Looks in Godot's picture for the surface at a depth. At the surface's edge, filtering and MSAA mix in what lies
// beside it, so there `uv` moves inwards. On a thing too thin for that, it moves to the middle of its pixel.
bool find_in_raster(mat4 view_from_clip, inout vec2 uv, vec2 pixel, float depth) {
	vec3 around = surroundings(view_from_clip, uv, 1.5 * pixel, depth);
	vec2 found = around.z == 4.0 ? uv : (floor(uv / pixel + 2.0 * sign(around.xy)) + 0.5) * pixel;
	bool is_clear = around.xy == vec2(0.0) || surroundings(view_from_clip, found, pixel, depth).z == 4.0;
	if (!is_clear || !is_same_depth(depth_in_raster(view_from_clip, found), depth)) {
		return false;
	}
	uv = found;
	return true;
}

// The Canvas background at one of two places, or else the nearest piece of it that Godot has drawn nothing over.
vec4 read_canvas(vec2 best, vec2 own) {
	for (int i = -2; i < 64; i++) {
		float angle = float(i) * 2.4;
		vec2 uv = i == -2 ? best : i == -1 ? own : own + vec2(cos(angle), sin(angle)) * exp2(float(i) / 8.0 - 8.0);
		uv = clamp(uv, 0.0, 1.0);
		if (textureLod(raster_depth, uv, 0.0).r == 0.0) {
			ivec2 size = textureSize(raster, 0);
			vec4 texel = texelFetch(raster, min(ivec2(uv * vec2(size)), size - 1), 0);
			return vec4(from_raster(texel.rgb), texel.a);
		}
	}
	return vec4(0.0);
}
