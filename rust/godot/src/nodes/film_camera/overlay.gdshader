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
#include "raster.gdshaderinc"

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
// A ray that bends by fewer pixels than this takes Godot's colour, even where Godot has drawn something else.
const float SLIGHT = 1.5;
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

// The pixel of the film that saw a point, and its depth there.
vec3 on_film(vec3 point) {
	vec3 seen = (film_from_view * vec4(point, 1.0)).xyz;
	vec2 on_window = seen.xy / (is_parallel ? 1.0 : max(-seen.z, 1e-9));
	return vec3(on_window * pixel_from_window.xy + pixel_from_window.zw, -seen.z);
}

bool is_on_film(vec2 pixel) {
	return all(greaterThanEqual(pixel, vec2(0.0))) && all(lessThan(pixel, vec2(textureSize(film, 0))));
}

// Blends the four pixels around a place, leaving out those that were not traced. The shift is that of the surface at
// `depth` alone: a blend of two surfaces' shifts would lead to neither.
void read_film(vec2 place, float depth, out vec4 color, out vec2 shift) {
	vec2 corner = floor(place - 0.5);
	vec3 shifts = vec3(0.0);
	float total = 0.0;
	color = vec4(0.0);
	for (int i = 0; i < 4; i++) {
		vec2 pixel = corner + vec2(float(i & 1), float(i >> 1));
		vec2 shares = 1.0 - abs(pixel + 0.5 - place);
		vec4 texel = is_on_film(pixel) ? texelFetch(film, ivec2(pixel), 0) : vec4(UNBENT);
		if (texel.a != UNBENT) {
			float weight = shares.x * shares.y;
			vec4 hint = texelFetch(guide, ivec2(pixel), 0);
			color += vec4(texel.rgb, 1.0 - 2.0 * fract(texel.a)) * weight;
			total += weight;
			shifts += vec3(hint.xy, 1.0) * (is_same_depth(hint.z, depth) ? weight : 0.0);
		}
	}
	color /= total;
	shift = shifts.xy / shifts.z;
}

// Moves a place on the film to the middle of the nearest bent pixel that sees beyond a depth, within three pixels.
bool move_to_bent(inout vec2 place, float depth) {
	for (int i = 0; i < 24; i++) {
		float angle = float(i) * PI / 4.0;
		vec2 pixel = floor(place) + round(vec2(cos(angle), sin(angle))) * float(i / 8 + 1);
		if (is_on_film(pixel) && texelFetch(film, ivec2(pixel), 0).a != UNBENT) {
			float seen = texelFetch(guide, ivec2(pixel), 0).z;
			if (seen == 0.0 || seen > depth) {
				place = pixel + 0.5;
				return true;
			}
		}
	}
	return false;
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
	vec2 pixel = 1.0 / VIEWPORT_SIZE;
	mat2 uv_from_guide = 0.5 * mat2(PROJECTION_MATRIX[0].xy * window_size.x, PROJECTION_MATRIX[1].xy * window_size.y);

	// Godot keeps a thing that is seen along straight rays, but its outline of that is not quite the film's. The gap
	// would show straight light from behind the thing, so a bent neighbour fills it.
	vec2 on_bent = place.xy;
	if (hint.z > 0.0 && hint.w >= 0.0 && length(uv_from_guide * hint.xy * VIEWPORT_SIZE) < 0.5) {
		float behind = max(entry, (hint.z + anchor - place.z) * (1.0 + SAME_DEPTH));
		bool is_outline = is_beside_deeper(INV_PROJECTION_MATRIX, SCREEN_UV, pixel, behind);
		if (is_outline && move_to_bent(on_bent, hint.z * (1.0 + SAME_DEPTH))) {
			verdict = floor(texelFetch(film, ivec2(on_bent), 0).a);
			hint = texelFetch(guide, ivec2(on_bent), 0);
			entry = behind;
		}
	}
	float own_depth = textureLod(raster_depth, SCREEN_UV, 0.0).r;
	vec3 own = view_point(INV_PROJECTION_MATRIX, SCREEN_UV, own_depth);
	// With MSAA, a pixel on an outline may be hidden only in part. The depth test tells which part.
	bool is_hidden = own_depth > 0.0 && -own.z < entry;
	if (verdict == UNBENT || (is_hidden && !is_beside_deeper(INV_PROJECTION_MATRIX, SCREEN_UV, pixel, entry))) {
		discard;
	}

	vec4 color;
	vec2 shift;
	read_film(on_bent, hint.z, color, shift);
	shift = uv_from_guide * shift;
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
		float expected = hint.z > 0.0 ? hint.z + anchor - place.z : 0.0;
		float pixels = length(shift * VIEWPORT_SIZE);
		float borrowed = 1.0;
		if (pixels >= 0.5 && find_in_raster(INV_PROJECTION_MATRIX, uv, pixel, expected)) {
			borrowed -= verdict == RASTERISED ? 0.0 : smoothstep(HANDOVER.x, HANDOVER.y, pixels / VIEWPORT_SIZE.y);
		} else if (pixels >= SLIGHT) {
			vec3 there = view_point(INV_PROJECTION_MATRIX, uv, textureLod(raster_depth, uv, 0.0).r);
			bool is_between = -there.z > entry && (expected == 0.0 || -there.z < expected);
			borrowed = float(is_between && meets_untraced(to_world * there, to_world * there));
		}
		if (borrowed > 0.0 && uv == clamp(uv, 0.0, 1.0)) {
			vec3 seen = from_raster(textureLod(raster, uv, 0.0).rgb);
			bool is_sky = textureLod(raster_depth, uv, 0.0).r == 0.0;
			color = mix(color, vec4(seen, is_sky ? background.a : 1.0), borrowed);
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
	DEPTH = is_hidden ? depth : min(max(is_left ? 0.0 : depth, own_depth * 1.0001 + 2e-7), 1.0);
}
