//! A formula's gradient is that of its value.

use geodesic_shader::{Program, Scalar, compile_formula};
use geodesic_simd::{ALL, SimdLevel};
use geodesic_testkit::{Random, ensure, for_seeds};

use crate::support::run;

/// Each is smooth, and has a value, for any `A` and `B`.
const FORMS: [&str; 14] = [
    "(A + B)",
    "(A * B)",
    "(A / (2.0 + cos(B)))",
    "sin(A - B)",
    "exp(-pow(A, 2.0))",
    "pow(A, 3.0) * 0.1",
    "pow(1.5 + sin(A), tanh(B))",
    "log(2.0 + sin(A))",
    "length(vec3(A, B, 1.0))",
    "normalize(vec3(A, B, 1.0)).y",
    "atan(A, 2.0 + sin(B))",
    "asin(0.8 * sin(A))",
    "mix(A, B, POSITION.z)",
    "smoothstep(-2.0, 2.0, sin(A))",
];

fn random_formula(random: &mut Random, depth: usize) -> String {
    if depth == 0 {
        return random.pick(&["POSITION.x", "POSITION.y", "POSITION.z", "0.7"]).to_owned();
    }
    let form = random.pick(&FORMS);
    form.replace('A', &random_formula(random, depth - 1)).replace('B', &random_formula(random, depth - 1))
}

fn evaluate(program: &Program, point: [f64; 3]) -> Vec<f64> {
    program.evaluate(|input| Scalar::Float(point[input.word as usize]), &mut Vec::new()).map(|it| it.float()).collect()
}

#[test]
fn gradients_match_central_differences_and_lanes_match_doubles() {
    for_seeds(100, |random| {
        let text = random_formula(random, 3);
        let program = compile_formula(&text).map_err(|error| format!("{text}: {error}"))?;
        let points = std::array::from_fn(|_| random.vector(-1.0, 1.0).as_vec3().to_array());
        let is_near = |a: f64, b: f64| (a - b).abs() < 1e-4 * b.abs().max(1.0);
        for level in SimdLevel::available() {
            for (point, lanes) in points.iter().zip(run(&program, level, &points, ALL).unwrap()) {
                let exact = evaluate(&program, point.map(f64::from));
                ensure!(lanes.iter().zip(&exact).all(|(a, b)| is_near((*a).into(), *b)), "{text}: {lanes:?} {exact:?}");
                for axis in 0..3 {
                    let moved = |by: f64| {
                        evaluate(&program, std::array::from_fn(|it| f64::from(point[it]) + by * f64::from(it == axis)))
                            [0]
                    };
                    ensure!(is_near(exact[1 + axis], (moved(1e-5) - moved(-1e-5)) / 2e-5), "{text}: {exact:?}");
                }
            }
        }
        Ok(())
    });
}
