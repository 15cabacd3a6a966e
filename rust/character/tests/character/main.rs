mod crowds;
mod ground;
mod platforms;
#[path = "../playground/mod.rs"]
mod playground;
mod random_worlds;
mod replay;
#[path = "../../../collision/tests/scenery/mod.rs"]
mod scenery;
mod snags;
mod states;
