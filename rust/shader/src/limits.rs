//! What a shader may ask for. Past any of these it is refused, with an error that names the limit.

/// The bytes of a shader and all that it includes.
pub const SOURCE_BYTES: usize = 1 << 21;
pub const INCLUDE_DEPTH: usize = 25;
/// The tokens after preprocessing, with those that macros gave on the way.
pub const TOKENS: usize = 1 << 18;
/// How deep brackets, macros and calls may each be nested.
pub const NESTING: usize = 64;
pub const LOOP_NESTING: usize = 16;
/// The tokens of one expression, and the branches of one function.
pub const CHAIN: usize = 2048;
pub const ARRAY_LENGTH: usize = 1 << 14;
/// The numbers in one variable.
pub const VARIABLE_WORDS: usize = 1 << 15;
pub const VARYING_WORDS: usize = 256;
/// The scalar instructions of one stage, with every call written out.
pub const INSTRUCTIONS: usize = 1 << 18;
/// The instructions that loops may repeat in one run of a stage.
pub const LOOP_WORK: usize = 1 << 21;
pub const FORMULA_BYTES: usize = 4096;

/// The numbers that lowering may copy or compute, which bounds its time.
pub(crate) const LOWERING_WORK: usize = 1 << 24;
