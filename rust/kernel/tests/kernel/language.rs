//! The parts of the language, each against a result that was worked out by hand.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_6, PI};

use geodesic_simd::{ALL, LANES, SimdLevel};

use crate::support::{program_of, run};

/// `p` is (1, 2, 3): once as an input, and once as a constant that the compiler folds.
#[track_caller]
fn check(declarations: &str, body: &str, wanted: [f32; 3]) {
    for p in ["WORLD_POSITION", "vec3(1.0, 2.0, 3.0)"] {
        let program = program_of(&format!("{declarations}\nvoid fog() {{ vec3 p = {p}; {body} }}"));
        for level in SimdLevel::available() {
            let got = &run(&program, level, &[[1.0, 2.0, 3.0]; LANES], ALL).unwrap()[5];
            let is_near =
                got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() <= 2e-5 * wanted.abs().max(1.0));
            assert!(is_near, "{body} gave {got:?} for {p}, not {wanted:?}");
        }
    }
}

#[test]
fn built_in_functions() {
    let cases: &[(&str, [f32; 3])] = &[
        ("sin(p.x * PI / 6.0), cos(p.y * PI), tan(p.x * PI / 4.0)", [0.5, 1.0, 1.0]),
        ("asin(p.x / 2.0), acos(-p.x), atan(p.x)", [FRAC_PI_6, PI, FRAC_PI_4]),
        ("atan(p.x, 0.0), atan(-p.x, -1.0), degrees(radians(p.z))", [FRAC_PI_2, -3.0 * FRAC_PI_4, 3.0]),
        ("asinh(sinh(p.x)), acosh(cosh(p.y)), atanh(tanh(p.x))", [1.0, 2.0, 1.0]),
        ("pow(p.y, p.z), log(exp(p.z)), log2(exp2(-p.y))", [8.0, 3.0, -2.0]),
        ("sqrt(p.z * 3.0), inversesqrt(p.y * 2.0), sign(-p.z)", [3.0, 0.5, -1.0]),
        ("floor(-p.x / 2.0), ceil(p.z / 2.0), trunc(-p.z / 2.0)", [-1.0, 2.0, -1.0]),
        ("roundEven(p.y + 0.5), fract(-p.x / 4.0), mod(-p.x, p.z)", [2.0, 0.75, 2.0]),
        ("clamp(p, 1.5, 2.5)", [1.5, 2.0, 2.5]),
        ("mix(p, p.zyx, 0.25)", [1.5, 2.0, 2.5]),
        ("mix(p, -p, greaterThan(p, vec3(1.5)))", [1.0, -2.0, -3.0]),
        ("step(2.0, p)", [0.0, 1.0, 1.0]),
        ("smoothstep(1.0, 3.0, p)", [0.0, 0.5, 1.0]),
        ("length(p.yz * vec2(2.0, 1.0)), distance(p.x, p.z), dot(p, p)", [5.0, 2.0, 14.0]),
        ("cross(p, vec3(0.0, 0.0, 1.0))", [2.0, -1.0, 0.0]),
        ("reflect(p, vec3(0.0, 1.0, 0.0))", [1.0, -2.0, 3.0]),
        ("refract(normalize(vec3(p.z, -4.0, 0.0)), vec3(0.0, 1.0, 0.0), 4.0 / 3.0)", [0.8, -0.6, 0.0]),
        ("faceforward(p, p, p)", [-1.0, -2.0, -3.0]),
        ("mat2(p.xy, p.zx) * p.xy, determinant(mat2(p.xy, p.zx))", [7.0, 4.0, -5.0]),
        ("p.xy * mat2(p.xy, p.zx), transpose(outerProduct(p, p.zzx))[0].z", [5.0, 5.0, 1.0]),
        ("inverse(mat3(p, p.yzx, p.xxz)) * p.yzx", [0.0, 1.0, 0.0]),
        ("(inverse(mat4(mat3(p.y))) * vec4(p, 1.0)).xzw", [0.5, 1.5, 1.0]),
        ("ivec3(p * 7.0) / 2 % 4", [3.0, 3.0, 2.0]),
        ("uvec3(p) << 30u >> 29u", [2.0, 4.0, 6.0]),
        ("-ivec3(p) >> 1", [-1.0, -1.0, -2.0]),
        ("bitCount(ivec3(p))", [1.0, 1.0, 2.0]),
        ("findMSB(ivec3(p)) + 10 * findLSB(ivec3(p))", [0.0, 11.0, 1.0]),
        ("bitfieldExtract(bitfieldInsert(uvec3(0u), uvec3(p), 4, 2), 3, 4)", [2.0, 4.0, 6.0]),
        ("intBitsToFloat(floatBitsToInt(p) + (1 << 23))", [2.0, 4.0, 6.0]),
        ("unpackHalf2x16(packHalf2x16(p.yz)), unpackUnorm4x8(packUnorm4x8(p.xxxx / 5.0)).w", [2.0, 3.0, 0.2]),
        ("float(any(equal(p, p.zyx))), float(all(equal(p, p.zyx))), float(p != p.zyx)", [1.0, 0.0, 1.0]),
        ("float(isnan(p.x)), float(isinf(p.z / (p.x - 1.0))), fma(p.y, p.z, p.x)", [0.0, 1.0, 7.0]),
    ];
    cases.iter().for_each(|(arguments, wanted)| check("", &format!("EMISSION = vec3({arguments});"), *wanted));
}

#[test]
fn structs_arrays_and_parameters() {
    let declarations = "struct Lamp { vec2 place; float levels[2]; };
        const Lamp LAMPS[2] = {Lamp(vec2(1.0), {2.0, 3.0}), Lamp(vec2(4.0, 5.0), float[2](6.0, 7.0))};
        void split(in float whole, out float part, inout Lamp lamp) { whole /= 2.0; part = whole; lamp.levels[1] += 1.0; }
        float[2] pair(float x) { return float[2](x, -x); }";
    check(
        declarations,
        "Lamp lamp = LAMPS[int(p.x)]; split(p.z, p.x, lamp); EMISSION = vec3(p.xz, lamp.levels[1]);",
        [1.5, 3.0, 8.0],
    );
    check(
        declarations,
        "float[] a = pair(p.y), b = a; b[0]++; EMISSION = vec3(a[0], b[0], float(b.length()));",
        [2.0, 3.0, 2.0],
    );
    check(
        declarations,
        "Lamp lamp; lamp.levels = {p.z, 4.0}; vec3 all[1]; all = {p * lamp.levels[0]}; EMISSION = all[0];",
        [3.0, 6.0, 9.0],
    );
    check("", "mat3 m = mat3(1.0); m[int(p.x)][int(p.y)] = 5.0; p.zx = m[1].yz; EMISSION = p;", [5.0, 2.0, 1.0]);
    check("", "float x = 1.0; { float x = p.z; p.y = x; } EMISSION = vec3(x, p.y, 2.f + .5e1);", [1.0, 3.0, 7.0]);
}

#[test]
fn the_right_side_of_a_logical_operator_runs_only_when_it_must() {
    let body = "int n = 0; bool a = p.x > 5.0 && n++ < 9; bool b = p.x > 0.0 || n++ < 9; bool c = b && (n += 4) > 0;";
    check("", &format!("{body} EMISSION = vec3(float(n), float(a), float(c));"), [4.0, 0.0, 1.0]);
    let count = "bool count(inout int n, int by, bool it) { n += by; return it; }";
    let body = "int n = 0; if (p.x > 5.0 && count(n, 1, true) || count(n, 2, true) && count(n, 4, false) && count(n, 8, true) || count(n, 16, true) || count(n, 32, true)) { EMISSION.y = float(n); }";
    check(count, body, [0.0, 22.0, 0.0]);
}

#[test]
fn the_preprocessor_and_uniforms() {
    let declarations = "#include \"lib/half.gdshaderinc\"
        #define JOIN(a, b) a##b
        #if defined(HALF) && (3 * 2 > 5) // a comment
        const float JOIN(fi, rst) = HALF(4.0 + \\\n 2.0);
        #elif 1
        not code
        #endif
        group_uniforms look;
        uniform highp float level : hint_range(0.0, 9.0, 0.5) = 2;
        uniform vec4 tint : source_color;
        group_uniforms;";
    check(declarations, "EMISSION = p * vec3(first, level, tint.a);", [3.0, 4.0, 3.0]);
}

#[test]
fn names_that_glsl_keeps_for_itself_are_free() {
    let declarations =
        "float main(float input, float sample) { float filter = input, gl_x = sample; return filter + gl_x; }";
    check(declarations, "vec3 half = p / 2.0; EMISSION = half * main(p.x, p.z);", [2.0, 4.0, 6.0]);
}
