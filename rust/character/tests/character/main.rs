mod crowds;
mod ground;
mod platforms;
mod random_worlds;
mod replay;
mod smooth_movement;
mod states;
#[path = "../test_level/mod.rs"]
mod test_level;
