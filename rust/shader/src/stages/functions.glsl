// The built-in functions that naga lacks or gets wrong. A shader's call of `f` becomes one of `lib_f`.

float PI = 3.14159265358979;
float TAU = 6.28318530717959;
float E = 2.71828182845905;

// Lowering gives these their meaning.
float literal_float(uint bits) { return uintBitsToFloat(bits); }
int literal_int(uint bits) { return int(bits); }
uint literal_uint(uint bits) { return bits; }

#define FOR_FLOATS(DEFINE) DEFINE(float, int) DEFINE(vec2, ivec2) DEFINE(vec3, ivec3) DEFINE(vec4, ivec4)
#define FOR_UINTS(DEFINE) DEFINE(uint, int) DEFINE(uvec2, ivec2) DEFINE(uvec3, ivec3) DEFINE(uvec4, ivec4)

#ifdef USES_modf
#define MODF(Floats, Ints) Floats lib_modf(Floats x, out Floats whole) { whole = trunc(x); return x - whole; }
FOR_FLOATS(MODF)
#endif

#ifdef USES_ldexp
#define LDEXP(Floats, Ints) Floats lib_ldexp(Floats x, Ints power) { return x * exp2(Floats(power)); }
FOR_FLOATS(LDEXP)
#endif

#ifdef USES_frexp
#define FREXP(Floats, Ints) Floats lib_frexp(Floats x, out Ints power) { \
	power = (((floatBitsToInt(x) >> Ints(23)) & Ints(255)) - Ints(126)) * Ints(abs(sign(x))); \
	return x * exp2(-Floats(power)); }
FOR_FLOATS(FREXP)
#endif

#ifdef USES_matrixCompMult
mat2 lib_matrixCompMult(mat2 a, mat2 b) { return mat2(a[0] * b[0], a[1] * b[1]); }
mat3 lib_matrixCompMult(mat3 a, mat3 b) { return mat3(a[0] * b[0], a[1] * b[1], a[2] * b[2]); }
mat4 lib_matrixCompMult(mat4 a, mat4 b) { return mat4(a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]); }
#endif

#if defined(USES_uaddCarry) || defined(USES_usubBorrow)
#define CARRIES(Uints, Ints) \
Uints lib_uaddCarry(Uints a, Uints b, out Uints carry) { \
	carry = ((a & b) | ((a | b) & ~(a + b))) >> Uints(31u); return a + b; } \
Uints lib_usubBorrow(Uints a, Uints b, out Uints borrow) { \
	borrow = ((~a & b) | ((~a | b) & (a - b))) >> Uints(31u); return a - b; }
FOR_UINTS(CARRIES)
#endif

#if defined(USES_umulExtended) || defined(USES_imulExtended)
#define EXTENDED(Uints, Ints) \
void lib_umulExtended(Uints a, Uints b, out Uints high, out Uints low) { \
	Uints shift = Uints(16u), bits = Uints(65535u); \
	Uints first = (a >> shift) * (b & bits) + (((a & bits) * (b & bits)) >> shift); \
	Uints second = (a & bits) * (b >> shift) + (first & bits); \
	high = (a >> shift) * (b >> shift) + (first >> shift) + (second >> shift); low = a * b; } \
void lib_imulExtended(Ints a, Ints b, out Ints high, out Ints low) { \
	Uints upper, lower; lib_umulExtended(Uints(a), Uints(b), upper, lower); \
	high = Ints(upper) - ((a >> Ints(31)) & b) - ((b >> Ints(31)) & a); low = Ints(lower); }
FOR_UINTS(EXTENDED)
#endif

#if defined(USES_packUnorm2x16) || defined(USES_packSnorm2x16) || defined(USES_packUnorm4x8) || defined(USES_packSnorm4x8)
uint pack_fields(vec4 x, int width) {
	uvec4 fields = uvec4(ivec4(round(x))) & uvec4((1 << width) - 1);
	return fields.x | (fields.y << width) | (fields.z << 16) | (fields.w << 24);
}
uint lib_packUnorm2x16(vec2 x) { return pack_fields(vec4(clamp(x, 0.0, 1.0) * 65535.0, 0.0, 0.0), 16); }
uint lib_packSnorm2x16(vec2 x) { return pack_fields(vec4(clamp(x, -1.0, 1.0) * 32767.0, 0.0, 0.0), 16); }
uint lib_packUnorm4x8(vec4 x) { return pack_fields(clamp(x, 0.0, 1.0) * 255.0, 8); }
uint lib_packSnorm4x8(vec4 x) { return pack_fields(clamp(x, -1.0, 1.0) * 127.0, 8); }
#endif

#if defined(USES_unpackUnorm2x16) || defined(USES_unpackSnorm2x16) || defined(USES_unpackUnorm4x8) || defined(USES_unpackSnorm4x8)
vec2 lib_unpackUnorm2x16(uint x) { return vec2(uvec2(x & 65535u, x >> 16)) / 65535.0; }
vec2 lib_unpackSnorm2x16(uint x) { return max(vec2(ivec2(uvec2(x << 16, x)) >> ivec2(16)) / 32767.0, -1.0); }
vec4 lib_unpackUnorm4x8(uint x) { return vec4(uvec4(x, x >> 8, x >> 16, x >> 24) & uvec4(255u)) / 255.0; }
vec4 lib_unpackSnorm4x8(uint x) { return max(vec4(ivec4(uvec4(x << 24, x << 16, x << 8, x)) >> ivec4(24)) / 127.0, -1.0); }
#endif
