// The stages of a spatial shader.

#include "frame.glsl"

mat4 in_model, in_inverse_model;
mat3 in_model_normal;
vec4 in_instance_custom;
int in_instance_id, in_vertex_id;
float in_opacity;
vec3 in_position, in_normal;
vec4 in_tangent, in_color, in_bone_weights, in_customs[4];
uvec4 in_bone_indices;
vec2 in_uv, in_uv2;
float in_path_length, in_facing;
bool in_is_shadow;
vec3 in_mesh_normal, in_mesh_tangents[2];

// One light, what the surface is once decals have painted it, and the sums of the lights before it.
struct Light {
	vec3 toward; vec3 color; float attenuation; float specular_amount; float is_directional;
	vec3 normal; vec3 albedo; float roughness; float metallic;
	float alpha; vec3 diffuse; vec3 specular;
};
Light in_light;

// The varyings that every shader has, in the instance's own space. Weights are of the second and third corners.
vec3 v_position, v_normal;
bool v_is_moved;
float v_perspective;
vec2 v_weights;
vec3 v_tangent, v_binormal;
bool v_has_own_normal, v_has_own_tangents;
vec2 v_uv, v_uv2;
vec4 v_color;

// See `surface_words`.
struct Surface {
	float alpha; vec3 albedo;
	vec3 normal; float roughness; float metallic; float specular; float occlusion; float light_occlusion; vec3 emission;
	vec3 rim; vec3 backlight;
	float clearcoat; float clearcoat_roughness; float anisotropy; vec3 flow;
	float subsurface; vec3 transmittance; float transmittance_depth; float transmittance_boost;
	vec4 fog; vec4 radiance; vec4 irradiance;
};
Surface out_surface;
struct LightSums { float alpha; vec3 diffuse; vec3 specular; };
LightSums out_light;
bool is_discarded;

#ifdef IS_COMPATIBILITY
bool OUTPUT_IS_SRGB = true;
float CLIP_SPACE_FAR = -1.0;
#else
bool OUTPUT_IS_SRGB = false;
float CLIP_SPACE_FAR = 0.0;
#endif
bool IS_MULTIVIEW, IN_SHADOW_PASS, FRONT_FACING, LIGHT_IS_DIRECTIONAL;
int INSTANCE_ID, VERTEX_ID, VIEW_INDEX, VIEW_MONO_LEFT, VIEW_RIGHT = 1;
uint CAMERA_VISIBLE_LAYERS;
uvec4 BONE_INDICES;
mat4 MODEL_MATRIX, VIEW_MATRIX, INV_VIEW_MATRIX, MAIN_CAM_INV_VIEW_MATRIX, MODELVIEW_MATRIX;
mat4 PROJECTION_MATRIX, INV_PROJECTION_MATRIX;
mat3 MODEL_NORMAL_MATRIX, MODELVIEW_NORMAL_MATRIX;
vec4 POSITION = vec4(1.0), COLOR, INSTANCE_CUSTOM, BONE_WEIGHTS, CUSTOM0, CUSTOM1, CUSTOM2, CUSTOM3;
vec4 SSS_TRANSMITTANCE_COLOR = vec4(0.0, 0.0, 0.0, 1.0), FOG = vec4(0.0, 0.0, 0.0, 1.0), RADIANCE, IRRADIANCE;
vec3 VERTEX, NORMAL, TANGENT, BINORMAL, VIEW, LIGHT_VERTEX, EYE_OFFSET;
vec3 NODE_POSITION_WORLD, NODE_POSITION_VIEW, CAMERA_POSITION_WORLD, CAMERA_DIRECTION_WORLD;
vec3 ALBEDO = vec3(1.0), NORMAL_MAP = vec3(0.5), BENT_NORMAL_MAP, EMISSION, BACKLIGHT;
vec3 LIGHT, LIGHT_COLOR, DIFFUSE_LIGHT, SPECULAR_LIGHT;
vec2 UV, UV2, VIEWPORT_SIZE, POINT_COORD = vec2(0.5), ANISOTROPY_FLOW = vec2(1.0, 0.0), ALPHA_TEXTURE_COORDINATE;
float EXPOSURE, POINT_SIZE = 1.0, Z_CLIP_SCALE = 1.0, DEPTH, ATTENUATION, SPECULAR_AMOUNT;
float ALPHA, PREMUL_ALPHA_FACTOR = 1.0, ALPHA_SCISSOR_THRESHOLD = 1.0, ALPHA_HASH_SCALE = 1.0, ALPHA_ANTIALIASING_EDGE;
float ROUGHNESS = 1.0, METALLIC, SPECULAR = 0.5, NORMAL_MAP_DEPTH = 1.0, AO = 1.0, AO_LIGHT_AFFECT;
float RIM, RIM_TINT, CLEARCOAT, CLEARCOAT_ROUGHNESS, ANISOTROPY;
float SSS_STRENGTH, SSS_TRANSMITTANCE_DEPTH, SSS_TRANSMITTANCE_BOOST;

// Those of the camera that the shader is given.
mat3 axes;

#ifdef READS_SCREEN
struct RayEnd { vec3 color; float reach; vec3 normal; float roughness; };
RayEnd host_follow_ray(vec3 offset, vec3 direction, float level, int source) { RayEnd end; return end; }

// Follows the ray that goes through another place on the screen, from where it is as deep as the hit.
vec4 read_screen(int source, vec2 uv, float level) {
	vec2 shift = uv - SCREEN_UV, pixels = abs(shift) * in_viewport_size;
	shift = max(pixels.x, pixels.y) < 0.01 ? vec2(0.0) : shift;
	vec3 offset = vec3((in_inverse_projection * vec4(2.0 * shift, 0.0, 0.0)).xy / FRAGCOORD.w, 0.0);
	vec3 direction = in_is_orthogonal ? -VIEW : normalize(VERTEX + offset);
	RayEnd end = host_follow_ray(axes * offset, axes * direction, source == 1 ? level : 0.0, source);
	if (source == 1) return vec4(from_linear(end.color), 1.0);
	if (source == 3) return vec4(0.5 + 0.5 * (end.normal * axes), end.roughness * (127.0 / 255.0));
	vec3 point = VERTEX + offset + direction * min(end.reach, 1e9);
	return vec4(max(depth_of(in_projection * vec4(point, 1.0)), 0.0), 0.0, 0.0, 1.0);
}
#endif

#include "samplers.glsl"

shader_code

mat4 affine(mat3 basis, vec3 origin) {
	return mat4(vec4(basis[0], 0.0), vec4(basis[1], 0.0), vec4(basis[2], 0.0), vec4(origin, 1.0));
}

// `moved` leads from the real camera to the one that the shader is given.
void begin(vec3 moved) {
	TIME = in_time;
	EXPOSURE = 1.0 / in_exposure;
	VIEWPORT_SIZE = in_viewport_size;
	CAMERA_VISIBLE_LAYERS = in_camera_layers;
	CAMERA_POSITION_WORLD = in_camera_position + moved;
	CAMERA_DIRECTION_WORLD = axes[2];
	INV_VIEW_MATRIX = affine(axes, CAMERA_POSITION_WORLD);
	MAIN_CAM_INV_VIEW_MATRIX = INV_VIEW_MATRIX;
	VIEW_MATRIX = affine(transpose(axes), -(CAMERA_POSITION_WORLD * axes));
	PROJECTION_MATRIX = in_projection;
	INV_PROJECTION_MATRIX = in_inverse_projection;
	MODEL_MATRIX = affine(mat3(in_model), in_model[3].xyz);
	MODEL_NORMAL_MATRIX = in_model_normal;
	NODE_POSITION_WORLD = in_model[3].xyz;
	NODE_POSITION_VIEW = (NODE_POSITION_WORLD - CAMERA_POSITION_WORLD) * axes;
}

vec3 object_from_view(vec3 point) {
	return mat3(in_inverse_model) * (axes * point + (in_camera_position - NODE_POSITION_WORLD));
}

// Each result is compared with what the shader was given, so that one which it leaves alone costs nothing.
void run_vertex() {
	axes = in_camera_axes;
	begin(vec3(0.0));
	mat4 modelview = affine(transpose(axes) * mat3(in_model), NODE_POSITION_VIEW);
	mat3 modelview_normal = transpose(axes) * in_model_normal;
	vec3 binormal = cross(in_normal, in_tangent.xyz) * in_tangent.w;
#if defined(MODE_world_vertex_coords) && !defined(MODE_skip_vertex_transform)
	vec3 given = (MODEL_MATRIX * vec4(in_position, 1.0)).xyz;
	mat3 given_frame = in_model_normal * mat3(in_tangent.xyz, binormal, in_normal);
#else
	vec3 given = in_position;
	mat3 given_frame = mat3(in_tangent.xyz, binormal, in_normal);
#endif
	MODELVIEW_MATRIX = modelview;
	MODELVIEW_NORMAL_MATRIX = modelview_normal;
	VERTEX = given;
	TANGENT = given_frame[0];
	BINORMAL = given_frame[1];
	NORMAL = given_frame[2];
	UV = in_uv;
	UV2 = in_uv2;
	COLOR = in_color;
	INSTANCE_CUSTOM = in_instance_custom;
	INSTANCE_ID = in_instance_id;
	VERTEX_ID = in_vertex_id;
	CUSTOM0 = in_customs[0];
	CUSTOM1 = in_customs[1];
	CUSTOM2 = in_customs[2];
	CUSTOM3 = in_customs[3];
	BONE_INDICES = in_bone_indices;
	BONE_WEIGHTS = in_bone_weights;
#ifdef HAS_vertex
	m_vertex();
#endif

	v_is_moved = VERTEX != given;
	v_has_own_normal = NORMAL != given_frame[2];
	v_has_own_tangents = TANGENT != given_frame[0] || BINORMAL != given_frame[1];
	mat3 frame = mat3(TANGENT, BINORMAL, NORMAL);
	bool is_in_world = true;
#ifdef MODE_skip_vertex_transform
	vec3 in_view = VERTEX;
	v_position = object_from_view(in_view);
	v_is_moved = true;
	v_has_own_normal = true;
	v_has_own_tangents = true;
	frame = axes * frame;
#elif defined(MODE_world_vertex_coords)
	vec3 in_view = (VERTEX - in_camera_position) * axes;
	v_position = v_is_moved ? mat3(in_inverse_model) * (VERTEX - NODE_POSITION_WORLD) : in_position;
#else
	vec3 in_view = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	v_position = VERTEX;
	if (MODELVIEW_MATRIX != modelview) {
		v_position = object_from_view(in_view);
		v_is_moved = true;
	}
	is_in_world = MODELVIEW_NORMAL_MATRIX != modelview_normal;
	if (is_in_world) {
		frame = axes * (MODELVIEW_NORMAL_MATRIX * frame);
		v_has_own_normal = true;
		v_has_own_tangents = true;
	}
#endif
	if (is_in_world) {
		frame = mat3(mat3(in_inverse_model) * frame[0], mat3(in_inverse_model) * frame[1], frame[2] * mat3(in_model));
	}
	v_normal = v_has_own_normal ? normalize(frame[2]) : in_normal;
	v_tangent = v_has_own_tangents ? normalize(frame[0]) : vec3(0.0);
	v_binormal = v_has_own_tangents ? normalize(frame[1]) : vec3(0.0);
	v_uv = UV;
	v_uv2 = UV2;
	v_color = COLOR;

	v_perspective = 1.0;
#ifdef USES_POSITION
	bool is_projected = true;
#else
	bool is_projected = PROJECTION_MATRIX != in_projection;
	POSITION = PROJECTION_MATRIX * vec4(in_view, 1.0);
#endif
	if (is_projected) {
		// It goes where the camera would have to see it. One on the near plane is kept just beyond that.
		vec4 unprojected = in_inverse_projection * POSITION;
		in_view = unprojected.xyz / unprojected.w;
		in_view *= abs(in_view.z + in_near) < 0.01 * in_near ? 1.02 : 1.0;
		v_position = object_from_view(in_view);
		v_is_moved = true;
		v_perspective = abs(1.0 / unprojected.w);
	}
}

// The camera's axes, turned just enough for a ray to be inside the picture.
mat3 axes_that_see(vec3 heading) {
	vec3 local = heading * in_camera_axes;
	float cosine = -local.z;
	if (cosine >= in_widest_cosine) return in_camera_axes;
	vec3 across = vec3(normalize(local.xy + vec2(1e-9, 0.0)), 0.0), ahead = vec3(0.0, 0.0, -1.0);
	float widest = sqrt(1.0 - in_widest_cosine * in_widest_cosine) / in_widest_cosine;
	vec2 wanted = normalize(vec2(1.0, widest * (1.0 + cosine) / (1.0 + in_widest_cosine)));
	vec2 actual = vec2(cosine, length(local.xy));
	vec2 turn = vec2(dot(actual, wanted) - 1.0, actual.y * wanted.x - actual.x * wanted.y);
	return in_camera_axes * (mat3(1.0) + outerProduct(ahead * turn.x + across * turn.y, ahead)
			+ outerProduct(across * turn.x - ahead * turn.y, across));
}

vec3 unit_or(vec3 vector, vec3 other) {
	float square = dot(vector, vector);
	return square > 1e-30 && square < 1e30 ? vector * inversesqrt(square) : other;
}

// The shader gets the apparent camera: the one from which a straight ray would come to the hit as this one does.
void run_fragment() {
	vec3 hit = mat3(in_model) * v_position + (in_model[3].xyz - in_camera_position), from_eye = hit, moved = vec3(0.0);
	axes = in_camera_axes;
	if (!in_is_orthogonal) {
		vec3 heading = in_heading, path = heading * in_path_length;
		if (heading == vec3(0.0)) {
			path = detach(hit);
			heading = normalize(path);
		}
		axes = axes_that_see(heading);
		from_eye = (hit - detach(hit)) + path;
		moved = detach(hit) - path;
	}
	begin(moved);
	VERTEX = from_eye * axes;
	LIGHT_VERTEX = VERTEX;
	VIEW = in_is_orthogonal ? unit_or(-in_heading * axes, vec3(0.0, 0.0, 1.0)) : -normalize(VERTEX);
	place_on_screen(in_projection * vec4(VERTEX, 1.0));
	IN_SHADOW_PASS = in_is_shadow;
	FRONT_FACING = in_facing > 0.0;
	float side = FRONT_FACING ? 1.0 : -1.0;
	vec3 own_normal = unit_or(v_normal * mat3(in_inverse_model), in_mesh_normal) * side;
	mat3 frame = mat3(in_mesh_tangents[0], in_mesh_tangents[1], v_has_own_normal ? own_normal : in_mesh_normal * side);
	if (v_has_own_tangents) {
		frame[0] = normalize(mat3(in_model) * v_tangent) * length(v_tangent);
		frame[1] = normalize(mat3(in_model) * v_binormal) * length(v_binormal);
	}
	// As in Godot, the normal is shorter between the corners.
	float shortened = length(v_normal);
	mat3 given = transpose(axes) * mat3(frame[0], frame[1], own_normal * (shortened > 0.0 ? shortened : 1.0));
	TANGENT = given[0];
	BINORMAL = given[1];
	NORMAL = given[2];
	UV = v_uv;
	UV2 = v_uv2;
	COLOR = v_color;
	ALPHA = in_opacity;
#ifdef HAS_fragment
	m_fragment();
#endif

#ifdef USES_ALPHA_SCISSOR_THRESHOLD
	is_discarded = is_discarded || ALPHA < ALPHA_SCISSOR_THRESHOLD;
	ALPHA = 1.0;
#endif
#ifdef MODE_wireframe
	vec3 weights = vec3(v_weights, 1.0 - v_weights.x - v_weights.y);
	is_discarded = is_discarded || all(greaterThan(weights, 0.5 * max(abs(dFdx(weights)), abs(dFdy(weights)))));
#endif
	if (TANGENT != given[0] || BINORMAL != given[1]) {
		frame[0] = axes * TANGENT;
		frame[1] = axes * BINORMAL;
	}
	vec3 normal = NORMAL != given[2] ? unit_or(axes * NORMAL, frame[2]) : frame[2];
#if defined(USES_NORMAL_MAP) || defined(USES_NORMAL_MAP_DEPTH)
	vec2 tilt = NORMAL_MAP.xy * 2.0 - 1.0;
	vec3 mapped = frame[0] * tilt.x + frame[1] * tilt.y + normal * sqrt(max(1.0 - dot(tilt, tilt), 0.0));
	normal = unit_or(mix(normal, mapped, NORMAL_MAP_DEPTH), normal);
#endif
	vec3 albedo = to_linear(ALBEDO), flow = frame[0] * ANISOTROPY_FLOW.x + frame[1] * ANISOTROPY_FLOW.y;
#ifdef MODE_sss_mode_skin
	SSS_TRANSMITTANCE_COLOR.rgb = vec3(1.0);
#endif
	out_surface = Surface(is_discarded ? -1.0 : max(ALPHA, 0.0), albedo * PREMUL_ALPHA_FACTOR, normal,
			clamp(ROUGHNESS, 0.0, 1.0), clamp(METALLIC, 0.0, 1.0), SPECULAR, AO, mix(1.0, AO, AO_LIGHT_AFFECT),
			to_linear(EMISSION) * PREMUL_ALPHA_FACTOR, mix(vec3(1.0), albedo, RIM_TINT) * RIM, BACKLIGHT,
			CLEARCOAT, CLEARCOAT_ROUGHNESS, ANISOTROPY, ANISOTROPY > 0.01 ? unit_or(flow, frame[0]) : frame[0],
			SSS_STRENGTH, SSS_TRANSMITTANCE_COLOR.rgb * (SSS_TRANSMITTANCE_COLOR.a * SSS_STRENGTH),
			SSS_TRANSMITTANCE_DEPTH, SSS_TRANSMITTANCE_BOOST, FOG, RADIANCE, IRRADIANCE);
}

#ifdef HAS_light
// It follows `run_fragment`, of which only what this needs is kept.
void run_light() {
	NORMAL = in_light.normal * axes + (NORMAL - detach(NORMAL));
	ALBEDO = in_light.albedo;
	ROUGHNESS = in_light.roughness;
	METALLIC = in_light.metallic;
	ALPHA = in_light.alpha;
	LIGHT = in_light.toward * axes;
	LIGHT_COLOR = in_light.color * (PI * in_exposure);
	LIGHT_IS_DIRECTIONAL = in_light.is_directional != 0.0;
	ATTENUATION = in_light.attenuation;
	SPECULAR_AMOUNT = in_light.specular_amount;
	DIFFUSE_LIGHT = in_light.diffuse * in_exposure;
	SPECULAR_LIGHT = in_light.specular * in_exposure;
	m_light();
	out_light = LightSums(ALPHA, DIFFUSE_LIGHT / in_exposure, SPECULAR_LIGHT / in_exposure);
}
#endif
