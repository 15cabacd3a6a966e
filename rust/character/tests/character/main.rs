mod crowds;
mod ground;
mod platforms;
mod portals;
mod random_worlds;
mod replay;
mod smooth_movement;
mod states;
#[path = "../test_level/mod.rs"]
mod test_level;
mod up_direction;
