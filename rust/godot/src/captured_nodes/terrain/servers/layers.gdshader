shader_type spatial;

#include "albedo.gdshaderinc"

// For each layer: its albedo in sRGB and its height; and two parts of its normal and its roughness. The albedo is
// decoded here, since the renderers would differ in that.
uniform sampler2DArray colors : filter_linear_mipmap, repeat_enable;
uniform sampler2DArray surfaces : filter_linear_mipmap, repeat_enable;
uniform int layer_count;
// Its linear colour, and its roughness.
uniform vec4 tints[16];
// Repeats in a metre, the normal's scale, the height's blend, and 1 if it hides its tiling.
uniform vec4 looks[16];
// Its rule: the least value, the greatest, and one over the fade. The last number of its heights is 1 if it has a rule.
uniform vec4 heights[16];
uniform vec4 slopes[16];

// The paint, as `PaintPages` lays it out.
uniform sampler2DArray pages : filter_linear, repeat_disable;
uniform vec4 page_table[256];
uniform vec2 paint_extent;
uniform vec2 last_square;
uniform float square_side;

varying vec3 place;
varying vec3 upward;

struct Texel {
	vec4 color;
	// How the normal leans, in the world.
	vec3 lean;
	float roughness;
};

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	upward = MODEL_NORMAL_MATRIX * NORMAL;
}

vec4 page_at(vec2 uv, float page) {
	vec4 weights = vec4(0.0);
	if (page >= 0.0) {
		weights = textureLod(pages, vec3(uv, page), 0.0);
	}
	return weights;
}

// A column for each four layers.
mat4 paint_at(vec2 uv) {
	vec2 point = clamp(uv, 0.0, 1.0) * paint_extent;
	vec2 square = min(floor(point / square_side), last_square);
	vec2 within = (point - square * square_side + 0.5) / (square_side + 1.0);
	vec4 numbers = page_table[int(square.y) * 16 + int(square.x)];
	return mat4(
			page_at(within, numbers.x), page_at(within, numbers.y), page_at(within, numbers.z), page_at(within, numbers.w));
}

float coverage(vec4 band, float value) {
	vec2 edges = smoothstep(0.0, 1.0, vec2(value - band.x, band.y - value) * band.z + 0.5);
	return edges.x * edges.y;
}

// In whole numbers, so that every GPU and the film get the same.
float random(ivec2 square) {
	uint bits = uint(square.x) * 747796405u + uint(square.y) * 1597334677u;
	bits = (bits ^ (bits >> 15u)) * 1274126177u;
	return float((bits ^ (bits >> 13u)) >> 16u) / 65536.0;
}

float noise(vec2 at) {
	ivec2 square = ivec2(floor(at));
	vec2 share = smoothstep(0.0, 1.0, fract(at));
	float near = mix(random(square), random(square + ivec2(1, 0)), share.x);
	return mix(near, mix(random(square + ivec2(0, 1)), random(square + ivec2(1, 1)), share.x), share.y);
}

// The texture's top is along `top`. Noise cuts the plane into winding bands, and each band shifts the texture by its
// own amount.
Texel project(int layer, vec3 at, vec3 across, vec3 down, vec3 right, vec3 top) {
	vec4 look = looks[layer];
	mat3 axes = mat3(right, -top, vec3(0.0)) * look.x;
	vec2 uv = (at * axes).xy;
	// Some drivers ignore the gradients that they are given when they filter anisotropically, and then show a line at
	// the edge of each band. So this takes one level sharper than usual where the ground is seen at a low angle.
	vec2 steps = vec2(length((across * axes).xy), length((down * axes).xy));
	float level = log2(max(min(steps.x, steps.y), 0.5 * max(steps.x, steps.y)) * float(textureSize(colors, 0).x) + 1e-9);
	float band = noise(uv * 0.37) * 7.0 * look.w;
	float next = smoothstep(0.3, 0.7, fract(band));
	vec4 color = vec4(0.0);
	vec3 surface = vec3(0.0);
	for (int side = 0; side < 2; side++) {
		float share = side == 0 ? 1.0 - next : next;
		if (share > 0.0) {
			vec3 shifted = vec3(uv + (floor(band) + float(side)) * vec2(0.755, 0.57), float(layer));
			color += textureLod(colors, shifted, level) * share;
			surface += textureLod(surfaces, shifted, level).rgb * share;
		}
	}
	vec2 lean = (surface.xy - 128.0 / 255.0) * 2.0;
	lean *= look.y * inversesqrt(max(1.0 - dot(lean, lean), 0.1));
	return Texel(color, right * lean.x + top * lean.y, surface.z);
}

// `shares` are those of the projections along X, Y and Z.
Texel read_layer(int layer, vec3 at, vec3 across, vec3 down, vec3 shares) {
	Texel sum = Texel(vec4(0.0), vec3(0.0), 0.0);
	for (int axis = 0; axis < 3; axis++) {
		if (shares[axis] > 0.0) {
			vec3 right = axis == 0 ? vec3(0.0, 0.0, -1.0) : vec3(1.0, 0.0, 0.0);
			vec3 top = axis == 1 ? vec3(0.0, 0.0, -1.0) : vec3(0.0, 1.0, 0.0);
			Texel one = project(layer, at, across, down, right, top);
			sum.color += one.color * shares[axis];
			sum.lean += one.lean * shares[axis];
			sum.roughness += one.roughness * shares[axis];
		}
	}
	return sum;
}

void fragment() {
	vec3 normal = normalize(upward);
	float slope = degrees(acos(clamp(normal.y, 0.0, 1.0)));
	mat4 painted = paint_at(UV);
	float left = 1.0;
	for (int layer = 0; layer < layer_count; layer++) {
		left -= painted[layer / 4][layer % 4];
	}
	left = max(left, 0.0);

	// The four heaviest layers, in order.
	vec4 weights = vec4(0.0);
	ivec3 layers = ivec3(0);
	for (int layer = layer_count - 1; layer >= 0; layer--) {
		float covered = heights[layer].w * coverage(heights[layer], place.y) * coverage(slopes[layer], slope);
		float taken = layer == 0 ? left : left * covered;
		float weight = painted[layer / 4][layer % 4] + taken;
		left -= taken;
		if (weight > weights.x) {
			layers = ivec3(layer, layers.xy);
			weights = vec4(weight, weights.xyz);
		} else if (weight > weights.y) {
			layers.yz = ivec2(layer, layers.y);
			weights.yzw = vec3(weight, weights.yz);
		} else if (weight > weights.z) {
			layers.z = layer;
			weights.zw = vec2(weight, weights.z);
		} else {
			weights.w = max(weight, weights.w);
		}
	}
	// Three are drawn. Each fades to nothing before the fourth takes its place.
	vec3 drawn = weights.xyz - weights.w + vec3(1e-4, 0.0, 0.0);

	vec3 shares = max(normal * normal - 0.3, 0.0);
	shares /= shares.x + shares.y + shares.z;
	vec3 across = dFdx(place);
	vec3 down = dFdy(place);
	vec4 color = vec4(0.0);
	vec4 lean = vec4(0.0);
	for (int rank = 0; rank < 3; rank++) {
		if (drawn[rank] > 0.0) {
			int layer = layers[rank];
			Texel texel = read_layer(layer, place, across, down, shares);
			float weight = drawn[rank] * exp2(24.0 * looks[layer].z * (texel.color.a - 128.0 / 255.0));
			vec3 albedo = texel.color.rgb;
			albedo = mix(pow((albedo + 0.055) / 1.055, vec3(2.4)), albedo / 12.92, step(albedo, vec3(0.04045)));
			color += vec4(albedo, texel.roughness) * tints[layer] * weight;
			lean += vec4(texel.lean, 1.0) * weight;
		}
	}
	color /= lean.w;
	vec3 tilt = lean.xyz / lean.w;
	ALBEDO = to_albedo(color.rgb);
	ROUGHNESS = color.a;
	SPECULAR = 0.25;
	NORMAL = normalize(mat3(VIEW_MATRIX) * (normal + tilt - normal * dot(tilt, normal)));
}
