/// What to do about work that is still running in the background, such as a heightmap that is being built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WaitMode {
    /// Waits for it, as a still picture does.
    Wait,
    /// Goes on with the previous result, as a live frame does.
    NoWait,
}
