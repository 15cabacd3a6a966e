// Lays a hybrid film over Godot's own picture, from inside its 3D pass, before anything else that is transparent.
shader_type spatial;
// No blend mode can lower alpha and add colour at once. So in a transparent viewport, one pass erases and another fills.
#if defined(ERASES)
render_mode unshaded, fog_disabled, cull_disabled, shadows_disabled, depth_draw_never, blend_mul;
#elif defined(FILLS)
render_mode unshaded, fog_disabled, cull_disabled, shadows_disabled, depth_draw_always, blend_premul_alpha;
#else
render_mode unshaded, fog_disabled, cull_disabled, shadows_disabled, depth_draw_always;
#endif

#include "albedo.gdshaderinc"

// The film's `Verdict`s, which are the whole part of its alpha. The rest is half of the pixel's clear share.
const float UNBENT = 0.0;
const float TRACED = 1.0;
const float RASTERISED = 3.0;

// Godot's picture gives way to the film's as the bend grows between these shares of the screen's height.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// This renderer adds lights with shadows in sRGB, so its picture can be much brighter than the film's.
const vec2 HANDOVER = vec2(0.04, 0.4);
#else
const vec2 HANDOVER = vec2(0.01, 0.05);
#endif
const int MAX_UNTRACED = 16;

uniform sampler2D film : filter_nearest, repeat_disable;
// See `Overlay::guide`.
uniform sampler2D guide : filter_nearest, repeat_disable;
// From the view of the camera as it is now, to that of the film's own camera.
uniform mat4 film_from_view;
uniform bool is_parallel;
// From the film's window to its texture's pixels: a scale, then an offset.
uniform vec4 pixel_from_window;
// From a shift in the guide to one on the window.
uniform vec2 window_size;
uniform float focus;
// Godot's picture has a Canvas background, which the film has left clear.
uniform bool has_canvas;
// Boxes around what only Godot draws, from the camera.
uniform int untraced_count;
uniform vec3 untraced_min[MAX_UNTRACED];
uniform vec3 untraced_max[MAX_UNTRACED];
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

// The pixel of the film that saw a point, and its depth there.
vec3 on_film(vec3 point) {
	vec3 seen = (film_from_view * vec4(point, 1.0)).xyz;
	vec2 on_window = seen.xy / (is_parallel ? 1.0 : max(-seen.z, 1e-9));
	return vec3(on_window * pixel_from_window.xy + pixel_from_window.zw, -seen.z);
}

bool is_on_film(vec2 pixel) {
	return all(greaterThanEqual(pixel, vec2(0.0))) && all(lessThan(pixel, vec2(textureSize(film, 0))));
}

// Blends the four pixels around a place, leaving out those that were not traced.
void read_film(vec2 place, out vec4 color, out vec2 shift) {
	vec2 corner = floor(place - 0.5);
	vec3 sums = vec3(0.0);
	color = vec4(0.0);
	for (int i = 0; i < 4; i++) {
		vec2 pixel = corner + vec2(float(i & 1), float(i >> 1));
		vec2 shares = 1.0 - abs(pixel + 0.5 - place);
		vec4 texel = is_on_film(pixel) ? texelFetch(film, ivec2(pixel), 0) : vec4(UNBENT);
		if (texel.a != UNBENT) {
			color += vec4(texel.rgb, 1.0 - 2.0 * fract(texel.a)) * (shares.x * shares.y);
			sums += vec3(texelFetch(guide, ivec2(pixel), 0).xy, 1.0) * (shares.x * shares.y);
		}
	}
	color /= sums.z;
	shift = sums.xy / sums.z;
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

// Whether a segment, given from the camera along the world's axes, meets one of the boxes.
bool meets_untraced(vec3 from, vec3 to) {
	vec3 along = to - from;
	vec3 rate = 1.0 / mix(along, vec3(1e-9), lessThan(abs(along), vec3(1e-9)));
	// A box may be flat, and a point that is taken from the depth buffer is not exact.
	float margin = 0.01 * length(from);
	for (int i = 0; i < untraced_count; i++) {
		vec3 a = (untraced_min[i] - margin - from) * rate;
		vec3 b = (untraced_max[i] + margin - from) * rate;
		vec3 enter = min(a, b);
		vec3 leave = max(a, b);
		if (max(max(enter.x, enter.y), max(enter.z, 0.0)) <= min(min(leave.x, leave.y), min(leave.z, 1.0))) {
			return true;
		}
	}
	return false;
}

void vertex() {
	POSITION = vec4(VERTEX.xy, 0.5, 1.0);
}

void fragment() {
	// This pixel's ray is `start + along * depth`.
	vec3 near = view_point(INV_PROJECTION_MATRIX, SCREEN_UV, 1.0);
	vec3 along = is_parallel ? vec3(0.0, 0.0, -1.0) : near / -near.z;
	vec3 start = near + along * near.z;

	// The camera may have moved since the film was taken, so look for the place where this ray enters a field in it.
	// From inside a field there is none, and the film is hung on what it saw.
	float anchor = max(focus, -near.z);
	vec3 place;
	vec4 hint;
	for (int i = 0; i < 3; i++) {
		place = on_film(start + along * anchor);
		if (!is_on_film(place.xy)) {
			discard;
		}
		hint = texelFetch(guide, ivec2(place.xy), 0);
		float wanted = hint.w > 0.0 ? hint.w : hint.z > 0.0 ? hint.z : 1e4;
		anchor = hint.w < 0.0 ? anchor : max(anchor + wanted - place.z, -near.z);
	}
	float verdict = floor(texelFetch(film, ivec2(place.xy), 0).a);
	float entry = hint.w > 0.0 ? anchor : -near.z;
	float own_depth = textureLod(raster_depth, SCREEN_UV, 0.0).r;
	vec3 own = view_point(INV_PROJECTION_MATRIX, SCREEN_UV, own_depth);
	if (verdict == UNBENT || (own_depth > 0.0 && -own.z < entry)) {
		discard;
	}

	vec4 color;
	vec2 shift;
	read_film(place.xy, color, shift);
	shift = 0.5 * (PROJECTION_MATRIX * vec4(shift * window_size, 0.0, 0.0)).xy;
	vec2 uv = SCREEN_UV + shift;
	vec4 background = vec4(0.0);
	if (has_canvas && color.a < 1.0) {
		background = read_canvas(uv, SCREEN_UV);
		color += background * (1.0 - color.a);
	}
	float share = 1.0;
	mat3 to_world = mat3(INV_VIEW_MATRIX);
	if (verdict != TRACED) {
		// Godot's picture may show the same thing, where a straight ray sees it.
		float depth = textureLod(raster_depth, uv, 0.0).r;
		vec3 there = view_point(INV_PROJECTION_MATRIX, uv, depth);
		float expected = hint.z + anchor - place.z;
		bool is_same = hint.z > 0.0 ? depth > 0.0 && abs(there.z + expected) < 0.05 * expected : depth == 0.0;
		bool is_between = depth > 0.0 && -there.z > entry && (hint.z == 0.0 || -there.z < expected);
		float pixels = length(shift * VIEWPORT_SIZE);

		float borrowed = 0.0;
		if (is_same) {
			borrowed = verdict == RASTERISED ? 1.0 : 1.0 - smoothstep(HANDOVER.x, HANDOVER.y, pixels / VIEWPORT_SIZE.y);
		} else if (pixels < 1.5 || (is_between && meets_untraced(to_world * there, to_world * there))) {
			borrowed = 1.0;
		}
		if (borrowed > 0.0 && uv == clamp(uv, 0.0, 1.0)) {
			vec3 seen = from_raster(textureLod(raster, uv, 0.0).rgb);
			color = mix(color, vec4(seen, depth > 0.0 ? 1.0 : background.a), borrowed);
		}
		share = smoothstep(0.1, 0.5, pixels);
	}
#if defined(ERASES) || defined(FILLS)
	if (share < 0.5) {
		discard;
	}
	share = color.a;
#endif
#ifdef ERASES
	ALBEDO = vec3(0.0);
	ALPHA = 0.0;
#else
	ALBEDO = to_albedo(max(color.rgb, 0.0));
	ALPHA = share;
#endif

	// The film has the transparent things behind the field's surface, so its depth hides them. Where one may be
	// untraced, they are left for Godot to draw.
	vec4 clip = PROJECTION_MATRIX * vec4(start + along * entry, 1.0);
	float depth = (clip.z / clip.w - CLIP_FROM_DEPTH.y) / CLIP_FROM_DEPTH.x;
	bool is_left = meets_untraced(to_world * (start + along * entry), to_world * own);
	DEPTH = min(max(is_left ? 0.0 : depth, own_depth * 1.0001 + 2e-7), 1.0);
}
