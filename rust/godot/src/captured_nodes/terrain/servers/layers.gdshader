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
uniform highp sampler2D page_table : filter_nearest, repeat_disable;
uniform vec2 paint_extent;
uniform vec2 last_square;
uniform float square_side;

// From one band of a texture to the next, in repeats.
const vec2 SHIFT = vec2(0.755, 0.57);

varying vec3 place;
varying vec3 upward;

struct Texel {
	vec4 color;
	// How the normal leans, in the world.
	vec3 lean;
	float roughness;
};

// The four heaviest layers in order, and the weight that no layer has taken yet.
struct Ranking {
	vec4 weights;
	ivec3 layers;
	float left;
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
	vec4 numbers = texelFetch(page_table, ivec2(square), 0);
	mat4 painted = mat4(0.0);
	for (int group = 0; group < 4; group++) {
		if (group * 4 < layer_count) {
			vec4 exists = step(vec4(0.5, 1.5, 2.5, 3.5), vec4(float(layer_count - group * 4)));
			painted[group] = page_at(within, numbers[group]) * exists;
		}
	}
	return painted;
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

// Where a point is on a texture that is seen along one of the axes.
vec2 on_plane(vec3 point, vec3 axis) {
	return vec2(axis.x > 0.0 ? -point.z : point.x, axis.y > 0.0 ? point.z : -point.y);
}

// `shares` are those of the projections along X, Y and Z. On each, noise cuts the plane into winding bands, and each
// band shifts the texture by its own amount.
Texel read_layer(int layer, vec3 at, vec3 across, vec3 down, vec3 shares) {
	Texel sum = Texel(vec4(0.0), vec3(0.0), 0.0);
	vec4 look = looks[layer];
	// The film leaves a loop once no ray needs it, but works out both sides of a branch.
	while (shares.x + shares.y + shares.z > 0.0) {
		vec3 axis = shares.y > 0.0 ? vec3(0.0, 1.0, 0.0) : (shares.x > 0.0 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, 1.0));
		float share = dot(shares, axis);
		shares = mix(shares, vec3(0.0), greaterThan(axis, vec3(0.0)));
		vec3 right = vec3(1.0 - axis.x, 0.0, -axis.x);
		vec3 top = vec3(0.0, 1.0 - axis.y, -axis.y);
		vec2 uv = on_plane(at, axis) * look.x;
		// Some drivers ignore the gradients that they are given when they filter anisotropically, and then show a line
		// at the edge of each band. So this takes one level sharper than usual where the ground is seen at a low angle.
		vec2 steps = vec2(length(on_plane(across, axis)), length(on_plane(down, axis))) * look.x;
		float texels = max(min(steps.x, steps.y), 0.5 * max(steps.x, steps.y)) * float(textureSize(colors, 0).x);
		float level = log2(texels + 1e-9);

		float band = noise(uv * 0.37) * 7.0 * look.w;
		float next = smoothstep(0.3, 0.7, fract(band));
		vec3 shifted = vec3(uv + (floor(band) + step(1.0, next)) * SHIFT, float(layer));
		vec4 color = textureLod(colors, shifted, level);
		vec3 surface = textureLod(surfaces, shifted, level).rgb;
		if (next > 0.0 && next < 1.0) {
			color = mix(color, textureLod(colors, shifted + vec3(SHIFT, 0.0), level), next);
			surface = mix(surface, textureLod(surfaces, shifted + vec3(SHIFT, 0.0), level).rgb, next);
		}
		vec2 lean = (surface.xy - 128.0 / 255.0) * 2.0;
		lean *= look.y * inversesqrt(max(1.0 - dot(lean, lean), 0.1)) * share;
		sum.color += color * share;
		sum.lean += right * lean.x + top * lean.y;
		sum.roughness += surface.z * share;
	}
	return sum;
}

// Takes in a layer, after those that come later in the list.
void weigh(int layer, float painted, vec2 height_and_slope, inout Ranking ranking) {
	if (layer < layer_count) {
		float covered = coverage(heights[layer], height_and_slope.x) * coverage(slopes[layer], height_and_slope.y);
		float taken = ranking.left * (layer == 0 ? 1.0 : covered * heights[layer].w);
		float weight = painted + taken;
		ranking.left -= taken;
		vec4 old = ranking.weights;
		ivec3 layers = ranking.layers;
		ranking.weights = max(old, min(vec4(weight), vec4(weight, old.xyz)));
		ranking.layers.x = weight > old.x ? layer : layers.x;
		ranking.layers.y = weight > old.x ? layers.x : (weight > old.y ? layer : layers.y);
		ranking.layers.z = weight > old.y ? layers.y : (weight > old.z ? layer : layers.z);
	}
}

// These are written out, so that the film can drop the layers that are not there.
void weigh_four(int first, vec4 painted, vec2 height_and_slope, inout Ranking ranking) {
	weigh(first + 3, painted.w, height_and_slope, ranking);
	weigh(first + 2, painted.z, height_and_slope, ranking);
	weigh(first + 1, painted.y, height_and_slope, ranking);
	weigh(first, painted.x, height_and_slope, ranking);
}

// The arc cosine in degrees, to within 0.005°. The film is slower with `acos`.
float slope_of(float up) {
	return degrees(sqrt(1.0 - up) * (1.5707288 + up * (-0.2121144 + up * (0.074261 - 0.0187293 * up))));
}

void fragment() {
	vec3 normal = normalize(upward);
	vec2 height_and_slope = vec2(place.y, slope_of(clamp(normal.y, 0.0, 1.0)));
	mat4 painted = paint_at(UV);
	float left = 1.0 - dot(painted[0] + painted[1] + painted[2] + painted[3], vec4(1.0));
	Ranking ranking = Ranking(vec4(0.0), ivec3(0), max(left, 0.0));
	weigh_four(12, painted[3], height_and_slope, ranking);
	weigh_four(8, painted[2], height_and_slope, ranking);
	weigh_four(4, painted[1], height_and_slope, ranking);
	weigh_four(0, painted[0], height_and_slope, ranking);
	// Three are drawn. Each fades to nothing before the fourth takes its place.
	vec3 drawn = ranking.weights.xyz - ranking.weights.w + vec3(1e-4, 0.0, 0.0);

	vec3 shares = max(normal * normal - 0.3, 0.0);
	shares /= shares.x + shares.y + shares.z;
	vec3 across = dFdx(place);
	vec3 down = dFdy(place);
	vec4 color = vec4(0.0);
	vec4 lean = vec4(0.0);
	ivec3 layers = ranking.layers;
	while (drawn.x > 0.0) {
		Texel texel = read_layer(layers.x, place, across, down, shares);
		float weight = drawn.x * exp2(24.0 * looks[layers.x].z * (texel.color.a - 128.0 / 255.0));
		vec3 albedo = texel.color.rgb;
		albedo = mix(pow((albedo + 0.055) / 1.055, vec3(2.4)), albedo / 12.92, step(albedo, vec3(0.04045)));
		color += vec4(albedo, texel.roughness) * tints[layers.x] * weight;
		lean += vec4(texel.lean, 1.0) * weight;
		drawn = vec3(drawn.yz, 0.0);
		layers = layers.yzz;
	}
	color /= lean.w;
	vec3 tilt = lean.xyz / lean.w;
	ALBEDO = to_albedo(color.rgb);
	ROUGHNESS = color.a;
	SPECULAR = 0.25;
	NORMAL = normalize(mat3(VIEW_MATRIX) * (normal + tilt - normal * dot(tilt, normal)));
}
