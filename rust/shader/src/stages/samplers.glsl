// The sampler types, and the functions that read them. The host has only layers of two dimensions.

// `source` is 0 for a texture of its own. `integer_scale` leads from a texel to the integer that it stands for.
struct Slot { int number; int source; ivec3 size; int levels; float integer_scale; bool repeats; bool is_smooth; };

vec4 host_sample(int slot, int layer, vec2 uv, vec2 across, vec2 down) { return vec4(0.0); }
vec4 host_sample_level(int slot, int layer, vec2 uv, float level) { return vec4(0.0); }
vec4 host_fetch(int slot, int layer, vec2 uv, float level) { return vec4(0.0); }

// A difference reads other textures again, which is worth it only to choose a mip level. See `Op::Slope`.
vec3 slope_of(Slot slot, vec3 place, int axis) { return slot.levels > 1 ? slope(place, axis + 4) : slope(place, axis); }

// `level` is a bias unless `is_explicit`.
struct Detail { vec3 across; vec3 down; float level; bool is_explicit; };

vec4 read_layer(Slot slot, int layer, vec2 uv, Detail detail) {
	if (detail.is_explicit) return host_sample_level(slot.number, layer, uv, detail.level);
	return host_sample(slot.number, layer, uv, detail.across.xy * exp2(detail.level), detail.down.xy * exp2(detail.level));
}

vec4 read_flat(Slot slot, vec2 uv, Detail detail) {
#ifdef READS_SCREEN
	if (slot.source != 0) return read_screen(slot.source, uv, clamp(detail.level, 0.0, float(slot.levels - 1)));
#endif
	return read_layer(slot, 0, uv, detail);
}

vec4 fetch_texel(Slot slot, ivec3 texel, int level) {
	vec2 size = slot.source != 0 ? in_viewport_size : vec2(slot.size.xy);
	vec2 uv = (vec2(texel.xy) + 0.5) / max(floor(size * exp2(-float(level))), 1.0);
#ifdef READS_SCREEN
	if (slot.source != 0) return read_screen(slot.source, uv, float(level));
#endif
	// Outside the texture, desktop GPUs give 0.
	bool is_inside = abs(uv.x - 0.5) < 0.5 && abs(uv.y - 0.5) < 0.5 && uint(texel.z) < uint(slot.size.z);
	return is_inside ? host_fetch(slot.number, texel.z, uv, float(level)) : vec4(0.0);
}

ivec3 size_of(Slot slot, int level) {
	return ivec3(max((slot.source != 0 ? ivec2(in_viewport_size) : slot.size.xy) >> ivec2(level), 1), slot.size.z);
}

#ifdef USES_textureGather
vec4 gather_texels(Slot slot, vec3 place, int channel) {
	vec2 size = vec2(size_of(slot, 0).xy), first = floor(place.xy * size - 0.5) + 0.5;
	vec4 result;
	for (int i = 0; i < 4; i++) {
		vec2 uv = (first + vec2(float(i == 1 || i == 2), float(i < 2))) / size;
		Detail detail = Detail(vec3(0.0), vec3(0.0), 0.0, true);
		vec4 texel = slot.source != 0 ? read_flat(slot, uv, detail) : host_fetch(slot.number, int(place.z + 0.5), uv, 0.0);
		result[i] = texel[channel];
	}
	return result;
}
#define GATHER(Sampler, Result, Place, IN_LAYER) \
Result lib_textureGather(Sampler s, Place p, int channel) { return as_##Result(s.slot_##Sampler, gather_texels(s.slot_##Sampler, IN_LAYER, channel)); } \
Result lib_textureGather(Sampler s, Place p) { return lib_textureGather(s, p, 0); }
#else
#define GATHER(Sampler, Result, Place, IN_LAYER)
#endif

#ifdef USES_textureQueryLod
vec2 level_at(Slot slot, vec3 place) {
	vec2 size = vec2(size_of(slot, 0).xy);
	float level = log2(max(length(slope_of(slot, place, 0).xy * size), length(slope_of(slot, place, 1).xy * size)));
	return vec2(clamp(level, 0.0, float(slot.levels - 1)), level);
}
#define QUERY(Sampler, Spatial, IN_LAYER) vec2 lib_textureQueryLod(Sampler s, Spatial p) { return level_at(s.slot_##Sampler, IN_LAYER); }
#else
#define QUERY(Sampler, Spatial, IN_LAYER)
#endif

vec4 as_vec4(Slot slot, vec4 texel) { return texel; }
ivec4 as_ivec4(Slot slot, vec4 texel) { return ivec4(round(texel * slot.integer_scale)); }
uvec4 as_uvec4(Slot slot, vec4 texel) { return uvec4(round(texel * slot.integer_scale)); }
vec3 widened(vec2 x) { return vec3(x, 0.0); }
vec3 widened(vec3 x) { return x; }

// Naga takes structs whose members have the same names for one type.
#define LOOKUPS(Sampler, Result, READ, Place, Spatial, SPATIAL, Size, SIZE) \
struct Sampler { Slot slot_##Sampler; }; \
Result lib_texture(Sampler s, Place p, float bias) { \
	return as_##Result(s.slot_##Sampler, READ(s.slot_##Sampler, p, Detail(slope_of(s.slot_##Sampler, widened(SPATIAL), 0), \
			slope_of(s.slot_##Sampler, widened(SPATIAL), 1), bias, false))); } \
Result lib_texture(Sampler s, Place p) { return lib_texture(s, p, 0.0); } \
Result lib_textureLod(Sampler s, Place p, float level) { \
	return as_##Result(s.slot_##Sampler, READ(s.slot_##Sampler, p, Detail(vec3(0.0), vec3(0.0), level, true))); } \
Result lib_textureGrad(Sampler s, Place p, Spatial across, Spatial down) { \
	return as_##Result(s.slot_##Sampler, READ(s.slot_##Sampler, p, Detail(widened(across), widened(down), 0.0, false))); } \
Size lib_textureSize(Sampler s, int level) { ivec3 size = size_of(s.slot_##Sampler, level); return SIZE; } \
int lib_textureQueryLevels(Sampler s) { return s.slot_##Sampler.levels; }

#if defined(USES_textureProj) || defined(USES_textureProjLod) || defined(USES_textureProjGrad)
#define PROJECTED(Sampler, Result, Place, Spatial, DIVIDED) \
Result lib_textureProj(Sampler s, Place p) { return lib_texture(s, DIVIDED); } \
Result lib_textureProj(Sampler s, Place p, float bias) { return lib_texture(s, DIVIDED, bias); } \
Result lib_textureProjLod(Sampler s, Place p, float level) { return lib_textureLod(s, DIVIDED, level); } \
Result lib_textureProjGrad(Sampler s, Place p, Spatial across, Spatial down) { return lib_textureGrad(s, DIVIDED, across, down); }
#else
#define PROJECTED(Sampler, Result, Place, Spatial, DIVIDED)
#endif

#define FETCH(Sampler, Result, Texel, TEXEL) \
Result lib_texelFetch(Sampler s, Texel p, int level) { return as_##Result(s.slot_##Sampler, fetch_texel(s.slot_##Sampler, TEXEL, level)); }

#define FLAT(Sampler, Result) LOOKUPS(Sampler, Result, read_flat, vec2, vec2, p, ivec2, size.xy) \
FETCH(Sampler, Result, ivec2, ivec3(p, 0)) GATHER(Sampler, Result, vec2, widened(p)) QUERY(Sampler, vec2, widened(p)) \
PROJECTED(Sampler, Result, vec3, vec2, p.xy / p.z) PROJECTED(Sampler, Result, vec4, vec2, p.xy / p.w)

#define ARRAY(Sampler, Result) LOOKUPS(Sampler, Result, read_array, vec3, vec2, p.xy, ivec3, size) \
FETCH(Sampler, Result, ivec3, p) GATHER(Sampler, Result, vec3, p) QUERY(Sampler, vec2, widened(p))

#define VOLUME(Sampler, Result) LOOKUPS(Sampler, Result, read_volume, vec3, vec3, p, ivec3, size) \
FETCH(Sampler, Result, ivec3, p) QUERY(Sampler, vec3, p) PROJECTED(Sampler, Result, vec4, vec3, p.xyz / p.w)

#if defined(USES_sampler2DArray) || defined(USES_isampler2DArray) || defined(USES_usampler2DArray)
vec4 read_array(Slot slot, vec3 place, Detail detail) { return read_layer(slot, int(max(place.z + 0.5, 0.0)), place.xy, detail); }
#endif

#if defined(USES_sampler3D) || defined(USES_isampler3D) || defined(USES_usampler3D)
vec4 read_volume(Slot slot, vec3 place, Detail detail) {
	float depth = float(slot.size.z), at = place.z * depth - 0.5;
	at = slot.is_smooth ? at : floor(at + 0.5);
	vec2 slices = floor(at) + vec2(0.0, 1.0);
	slices = slot.repeats ? mod(slices + 0.5, depth) : max(slices, 0.0);
	return mix(read_layer(slot, int(slices.x), place.xy, detail), read_layer(slot, int(slices.y), place.xy, detail), fract(at));
}
#endif

#if defined(USES_samplerCube) || defined(USES_samplerCubeArray) || defined(READS_RADIANCE)
// The UV at which `direction` meets the plane of the face that `chosen` points at, and that face.
vec3 on_face(vec3 chosen, vec3 direction) {
	vec3 size = abs(chosen), side = mix(vec3(1.0), vec3(-1.0), lessThan(chosen, vec3(0.0)));
	vec4 face = vec4(direction.x * side.z, -direction.y, direction.z * side.z, 4.5 - 0.5 * side.z);
	if (size.x >= max(size.y, size.z)) {
		face = vec4(-direction.z * side.x, -direction.y, direction.x * side.x, 0.5 - 0.5 * side.x);
	} else if (size.y >= size.z) {
		face = vec4(direction.x, direction.z * side.y, direction.y * side.y, 2.5 - 0.5 * side.y);
	}
	return vec3(0.5 + face.xy * (0.5 / face.z), face.w);
}

vec4 read_cubes(Slot slot, vec4 place, Detail detail) {
	vec3 middle = on_face(place.xyz, place.xyz);
	if (!detail.is_explicit) {
		detail.across = on_face(place.xyz, place.xyz + detail.across) - middle;
		detail.down = on_face(place.xyz, place.xyz + detail.down) - middle;
	}
	return read_layer(slot, 6 * clamp(int(place.w + 0.5), 0, max(slot.size.z / 6 - 1, 0)) + int(middle.z), middle.xy, detail);
}

vec4 host_sky_radiance(vec3 direction) { return vec4(0.0); }

vec4 read_cube(Slot slot, vec3 direction, Detail detail) {
	if (slot.source != 0) return vec4(from_linear(host_sky_radiance(normalize(direction)).rgb), 1.0);
	return read_cubes(slot, vec4(direction, 0.0), detail);
}

LOOKUPS(m_samplerCube, vec4, read_cube, vec3, vec3, p, ivec2, size.xy)
GATHER(m_samplerCube, vec4, vec3, on_face(p, p))
QUERY(m_samplerCube, vec3, on_face(p, p))
#endif

#ifdef USES_samplerCubeArray
LOOKUPS(m_samplerCubeArray, vec4, read_cubes, vec4, vec3, p.xyz, ivec3, ivec3(size.xy, size.z / 6))
#endif
#ifdef USES_sampler2D
FLAT(m_sampler2D, vec4)
#endif
#ifdef USES_isampler2D
FLAT(m_isampler2D, ivec4)
#endif
#ifdef USES_usampler2D
FLAT(m_usampler2D, uvec4)
#endif
#ifdef USES_sampler2DArray
ARRAY(m_sampler2DArray, vec4)
#endif
#ifdef USES_isampler2DArray
ARRAY(m_isampler2DArray, ivec4)
#endif
#ifdef USES_usampler2DArray
ARRAY(m_usampler2DArray, uvec4)
#endif
#ifdef USES_sampler3D
VOLUME(m_sampler3D, vec4)
#endif
#ifdef USES_isampler3D
VOLUME(m_isampler3D, ivec4)
#endif
#ifdef USES_usampler3D
VOLUME(m_usampler3D, uvec4)
#endif
#ifdef USES_samplerExternalOES
FLAT(m_samplerExternalOES, vec4)
#endif
