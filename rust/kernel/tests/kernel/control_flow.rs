//! Random programs of integers give what a plain interpreter of their syntax trees does.

use geodesic_shader::Scalar;
use geodesic_simd::{ALL, Bits, LANES, SimdLevel};
use geodesic_testkit::{Random, ensure, for_seeds};

use crate::support::{program_of, run};

/// Three plain variables, and then an array of four.
type Memory = [i32; 7];

enum Expression {
    Number(i32),
    Variable(usize),
    Element(Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Choice(Box<[Expression; 4]>),
}

enum Statement {
    Assign(usize, Expression),
    Store(Expression, Expression),
    Swap(usize, usize),
    If([Expression; 2], [Vec<Statement>; 2]),
    /// Of one of three kinds, for up to three turns.
    Loop(usize, Expression, Vec<Statement>),
    Switch(Expression, [Vec<Statement>; 3]),
    Jump(&'static str, [Expression; 2]),
}

impl Expression {
    fn random(random: &mut Random, depth: usize) -> Self {
        let (kind, op) = (random.below(if depth == 0 { 3 } else { 8 }), random.pick(&["+", "-", "*", "&", "|", "^"]));
        match kind {
            0 => Self::Number(random.below(9) as i32),
            1 | 2 => Self::Variable(random.below(3)),
            3 => Self::Element(Box::new(Self::random(random, depth - 1))),
            4 => Self::Choice(Box::new(std::array::from_fn(|_| Self::random(random, depth - 1)))),
            _ => Self::Binary(op, Box::new(std::array::from_fn(|_| Self::random(random, depth - 1)))),
        }
    }

    fn code(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Variable(index) => format!("v{index}"),
            Self::Element(index) => format!("list[{} & 3]", index.code()),
            Self::Binary(op, it) => format!("({} {op} {})", it[0].code(), it[1].code()),
            Self::Choice(it) => format!("({} < {} ? {} : {})", it[0].code(), it[1].code(), it[2].code(), it[3].code()),
        }
    }

    fn value(&self, memory: &Memory) -> i32 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(index) => memory[*index],
            Self::Element(index) => memory[3 + (index.value(memory) & 3) as usize],
            Self::Binary(op, it) => match (*op, it[0].value(memory), it[1].value(memory)) {
                ("+", a, b) => a.wrapping_add(b),
                ("-", a, b) => a.wrapping_sub(b),
                ("*", a, b) => a.wrapping_mul(b),
                ("&", a, b) => a & b,
                ("|", a, b) => a | b,
                (_, a, b) => a ^ b,
            },
            Self::Choice(it) => it[if it[0].value(memory) < it[1].value(memory) { 2 } else { 3 }].value(memory),
        }
    }
}

fn random_block(random: &mut Random, depth: usize, jumps: &[&'static str]) -> Vec<Statement> {
    let statement = |random: &mut Random| {
        let pair @ [_, _] = std::array::from_fn(|_| Expression::random(random, 2));
        let inner =
            |random: &mut Random, more: &[&'static str]| random_block(random, depth - 1, &[jumps, more].concat());
        match (random.below(if depth == 0 { 5 } else { 10 }), pair) {
            (0 | 1, [value, _]) => Statement::Assign(random.below(3), value),
            (2, [index, value]) => Statement::Store(index, value),
            (3, _) => Statement::Swap(0, 1 + random.below(2)),
            (4, pair) => Statement::Jump(random.pick(jumps), pair),
            (5 | 6, pair) => Statement::If(pair, std::array::from_fn(|_| inner(random, &[]))),
            (7 | 8, [turns, _]) => Statement::Loop(random.below(3), turns, inner(random, &["break", "continue"])),
            (_, [choice, _]) => Statement::Switch(choice, std::array::from_fn(|_| inner(random, &["break"]))),
        }
    };
    (0..=random.below(3)).map(|_| statement(random)).collect()
}

fn code_of(block: &[Statement]) -> String {
    let code = |statement: &Statement| match statement {
        Statement::Assign(index, value) => format!("v{index} = {};", value.code()),
        Statement::Store(index, value) => format!("list[{} & 3] = {};", index.code(), value.code()),
        Statement::Swap(a, b) => format!("swap(v{a}, v{b});"),
        Statement::If([a, b], [yes, no]) => {
            format!("if ({} < {}) {} else {}", a.code(), b.code(), code_of(yes), code_of(no))
        }
        Statement::Loop(0, turns, body) => {
            format!("for (int left = {} & 3; left > 0; left--) {}", turns.code(), code_of(body))
        }
        Statement::Loop(1, turns, body) => {
            format!("{{ int left = {} & 3; while (left-- > 0) {} }}", turns.code(), code_of(body))
        }
        Statement::Loop(_, turns, body) => {
            format!("{{ int left = {} & 3; do {} while (--left > 0); }}", turns.code(), code_of(body))
        }
        Statement::Switch(choice, cases) => {
            let [a, b, c] = cases.each_ref().map(|case| code_of(case));
            format!("switch ({} & 3) {{ case 0: {a} case 1: case 2: {b} break; default: {c} }}", choice.code())
        }
        Statement::Jump(word, [a, b]) => format!("if ({} < {}) {{ {word}; }}", a.code(), b.code()),
    };
    format!("{{\n{}\n}}", block.iter().map(code).collect::<Vec<_>>().join("\n"))
}

/// The error is the word of a jump out of the block.
fn interpret(block: &[Statement], memory: &mut Memory) -> Result<(), &'static str> {
    block.iter().try_for_each(|statement| {
        match statement {
            Statement::Assign(index, value) => memory[*index] = value.value(memory),
            Statement::Store(index, value) => memory[3 + (index.value(memory) & 3) as usize] = value.value(memory),
            Statement::Swap(a, b) => memory.swap(*a, *b),
            Statement::If([a, b], sides) => interpret(&sides[usize::from(a.value(memory) >= b.value(memory))], memory)?,
            Statement::Loop(kind, turns, body) => {
                for _ in 0..(turns.value(memory) & 3).max(i32::from(*kind == 2)) {
                    match interpret(body, memory) {
                        Err("break") => break,
                        Err("return") => return Err("return"),
                        _ => {}
                    }
                }
            }
            Statement::Switch(choice, cases) => {
                let taken = [0..2, 1..2, 1..2, 2..3][(choice.value(memory) & 3) as usize].clone();
                let end = cases[taken].iter().try_for_each(|case| interpret(case, memory));
                return if end == Err("break") { Ok(()) } else { end };
            }
            Statement::Jump(word, [a, b]) if a.value(memory) < b.value(memory) => return Err(*word),
            Statement::Jump(..) => {}
        }
        Ok(())
    })
}

#[test]
fn lanes_that_branch_apart_each_get_their_own_result() {
    for_seeds(150, |random| {
        let block = random_block(random, 3, &["return"]);
        let code = format!(
            "void swap(inout int a, inout int b) {{ int kept = a; a = b; b = kept; }}
            void work(inout int v0, inout int v1, inout int v2, inout int list[4]) {}
            void fog() {{
                ivec3 v = ivec3(WORLD_POSITION);
                int list[] = {{1, 2, 3, 4}};
                work(v.x, v.y, v.z, list);
                EMISSION = vec3(ivec3(v.x + 3 * v.y, v.z, list[0] + 3 * list[1] + 5 * list[2] + 7 * list[3]) & 65535);
            }}",
            code_of(&block)
        );
        let (program, lanes) =
            (program_of(&code), if random.one_in(2) { ALL } else { random.next_u64() as Bits & ALL });
        let points = std::array::from_fn(|_| std::array::from_fn(|_| random.below(12) as f32 - 3.0));
        let results: Vec<_> =
            SimdLevel::available().into_iter().map(|level| run(&program, level, &points, lanes).unwrap()).collect();
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 != 0) {
            let [x, y, z] = points[lane].map(|it| it as i32);
            let mut memory = [x, y, z, 1, 2, 3, 4];
            interpret(&block, &mut memory).ok();
            let v = memory.map(i64::from);
            let wanted = [v[0] + 3 * v[1], v[2], v[3] + 3 * v[4] + 5 * v[5] + 7 * v[6]].map(|it| (it & 65535) as f32);
            ensure!(
                results.iter().all(|it| it[lane] == wanted),
                "{:?} gave {:?}, not {wanted:?}: {code}",
                points[lane],
                results[0][lane]
            );
            let mut values = Vec::new();
            let slow = program.evaluate(|input| Scalar::Float(points[lane][input.word as usize].into()), &mut values);
            ensure!(slow.map(|it| it.float() as f32).eq(wanted), "`evaluate` is wrong: {code}");
        }
        Ok(())
    });
}

#[test]
fn an_endless_loop_is_stopped_only_for_lanes_that_reach_it() {
    let program =
        program_of("void fog() { float x = WORLD_POSITION.x; while (x > 0.0) { x += 1.0; } EMISSION = vec3(x); }");
    let points = std::array::from_fn(|lane| [if lane == 3 { 1.0 } else { -2.0 }; 3]);
    assert_eq!(run(&program, SimdLevel::chosen(), &points, ALL), None);
    assert_eq!(run(&program, SimdLevel::chosen(), &points, ALL & !8).unwrap()[0], [-2.0; 3]);
}
