//! Code that is wrong, too large or mangled gives an error with its place, and never a panic.

use geodesic_shader::{Renderer, Shader, ShaderError, ShaderSource, Stage, compile_formula, limits};
use geodesic_testkit::{Random, ensure, for_seeds};

fn include(path: &str) -> Option<String> {
    match path.strip_prefix("res://")?.strip_suffix(".gdshaderinc")? {
        "bad" => Some("\nfloat f() { return missing; }".to_owned()),
        "good" => Some("#ifndef GOOD\n#define GOOD 1.0\n#endif".to_owned()),
        name if name.starts_with("deep") => Some(format!("#include \"{name}er.gdshaderinc\"")),
        _ => None,
    }
}

fn compile(code: &str) -> Result<(), ShaderError> {
    let shader = Shader::new(ShaderSource::parse(code, "res://a.gdshader", Renderer::ForwardPlus, include)?);
    let compiled = shader.compiled().ok_or_else(|| shader.error().unwrap().clone())?;
    if code.starts_with("shader_type spatial;") {
        for stage in [Stage::Vertex, Stage::Surface { words: 15, is_stored: true }, Stage::Light { is_stored: false }] {
            compiled.link(stage, &|uniform, word| Some(compiled.defaults[uniform][word]));
        }
    }
    Ok(())
}

#[track_caller]
fn refused(code: &str, line: u32, cause: &str) -> ShaderError {
    let error = compile(&format!("shader_type spatial;\n{code}")).unwrap_err();
    assert!(error.line == line && error.cause.contains(cause), "{error:?}");
    error
}

#[test]
fn an_error_has_its_file_line_and_cause() {
    assert_eq!(refused("void fragment() {\n  ALBEDO = colour;\n}", 3, "`colour`").column, 12);
    assert_eq!(
        refused("#include \"bad.gdshaderinc\"", 2, "`missing`").include.as_deref(),
        Some("res://bad.gdshaderinc")
    );
    refused("\n#include \"none.gdshaderinc\"", 3, "res://none.gdshaderinc");
    refused("#error not for phones", 2, "not for phones");
    refused("float f(float x) { return f(x); }\nvoid fragment() { ALPHA = f(1.0); }", 2, "f");
    assert!(compile("shader_type canvas_item;").unwrap_err().cause.contains("canvas_item"));
}

#[test]
fn limits_are_named() {
    let doubling = |each: &dyn Fn(usize) -> String| (1..40).map(each).collect::<String>();
    let cases = [
        ("#include \"deep.gdshaderinc\"".to_owned(), limits::INCLUDE_DEPTH),
        (" ".repeat(limits::SOURCE_BYTES), limits::SOURCE_BYTES),
        ("uniform float list[2000000000];".to_owned(), limits::ARRAY_LENGTH),
        ("void fragment() { mat4 list[16000]; ALPHA = list[int(UV.x)][0].x; }".to_owned(), limits::VARIABLE_WORDS),
        (format!("const float X = {}1.0{};", "(".repeat(50_000), ")".repeat(50_000)), limits::NESTING),
        (format!("const float X = {}1.0;", "-1.0 + ".repeat(50_000)), limits::CHAIN),
        (format!("#define M0 x\n{}M39", doubling(&|it| format!("#define M{it} M{0} M{0}\n", it - 1))), limits::TOKENS),
        (
            format!(
                "float f0(float x) {{ return sin(x); }}{} void fragment() {{ ALPHA = f39(UV.x); }}",
                doubling(&|it| format!("float f{it}(float x) {{ return f{0}(f{0}(x)); }}", it - 1))
            ),
            limits::INSTRUCTIONS,
        ),
    ];
    for (code, limit) in cases {
        let error = compile(&format!("shader_type spatial;\n{code}")).unwrap_err();
        assert!(error.cause.contains(&limit.to_string()), "{limit}: {error}");
    }
}

#[test]
fn a_formula_s_error_has_its_column() {
    for (text, column, cause) in
        [("1.0 + radius", 7, "`radius`"), ("POSITION.x ^ 2", 12, "pow"), ("", 1, "empty"), ("1.0; }", 4, "`;`")]
    {
        let error = compile_formula(text).unwrap_err();
        assert!(error.column == column && error.cause.contains(cause), "{text}: {error}");
    }
    assert!(compile_formula("POSITION").is_err() && compile_formula("sqrt(2 - dot(POSITION, POSITION))").is_ok());
}

const SHADER: &str = "shader_type spatial; render_mode cull_disabled , blend_add ; \n #include \"good.gdshaderinc\" \n \
    #define TWICE(x) ( x + x ) \n #if GOOD_TOO || 1 << 2 > 3 \n uniform vec4 tint : source_color = vec4 ( 1.0 ) ; \n #else \n #endif \n \
    uniform sampler2D maps [ 2 ] : repeat_disable ; instance uniform int count = 3 ; varying flat ivec2 cell ; /* c */ \
    struct Pair { float a , b [ 2 ] ; } ; const float LIST [ ] = { 1.0 , 2e1 } ; \
    float f ( inout Pair p , sampler2D map ) { do { p . a ++ ; } while ( p . a < 3.0 ) ; return texture ( map , vec2 ( p . a ) ) . r ; } \
    void vertex ( ) { cell = ivec2 ( VERTEX . xy ) ; VERTEX += NORMAL * TWICE ( GOOD ) ; } \
    void fragment ( ) { Pair p = Pair ( UV . x , LIST ) ; for ( int i = 0 ; i < count ; i ++ ) { switch ( cell . x ) { case 0x1 : \
    discard ; default : ALBEDO [ i ] = f ( p , maps [ 1 ] ) > 0.5 ? dFdx ( UV . y ) : tint . a ; } } } \
    void light ( ) { DIFFUSE_LIGHT += LIGHT_COLOR * ATTENUATION ; }";

fn mangled(random: &mut Random, text: &str) -> String {
    const ODD: [&str; 14] =
        ["", "\n", "\\", "\"", "#", "##", "é", "/*", "99999999999999999999", "1e99", "0u", "-", "\0", "/ 0"];
    let mut words: Vec<&str> = text.split(' ').collect();
    for _ in 0..=random.below(3) {
        let (at, other) = (random.below(words.len()), random.pick(&words));
        match random.below(4) {
            0 => words[at] = other,
            1 => words.insert(at, other),
            2 => words[at] = random.pick(&ODD),
            _ => words.truncate(if random.one_in(4) { at + 1 } else { usize::MAX }),
        }
    }
    words.join(" ")
}

#[test]
fn mangled_code_compiles_or_is_refused_at_a_place_in_it() {
    assert_eq!(compile(SHADER), Ok(()));
    for_seeds(600, |random| {
        let (code, formula) =
            (mangled(random, SHADER), mangled(random, "1.0 + pow ( POSITION . x , 2 ) * ( TIME > 1.0 ? 0.5 : E )"));
        for (text, error) in [(&code, compile(&code).err()), (&formula, compile_formula(&formula).err())] {
            let Some(error) = error else { continue };
            let is_placed = (1..=text.split('\n').count() as u32).contains(&error.line) && error.column > 0;
            ensure!(is_placed && !error.cause.contains("the compiler failed"), "{error} in {text}");
        }
        Ok(())
    });
}

#[test]
fn one_shader_may_have_every_type_of_sampler() {
    let kinds = [("2D", "vec2"), ("2DArray", "vec3"), ("3D", "vec3")];
    let types = ["", "i", "u"].into_iter().flat_map(|prefix| kinds.map(|(kind, place)| (prefix, kind, place)));
    let (mut uniforms, mut reads) = (String::new(), String::new());
    for (prefix, kind, place) in types.chain([("", "Cube", "vec3"), ("", "CubeArray", "vec4")]) {
        uniforms += &format!("uniform {prefix}sampler{kind} {prefix}map{kind};");
        reads +=
            &format!("{{ {prefix}vec4 texel = texture({prefix}map{kind}, {place}(UV.x)); ALPHA += float(texel.a); }}");
    }
    assert_eq!(compile(&format!("shader_type spatial; {uniforms} void fragment() {{ {reads} }}")), Ok(()));
}
