/// How a ray ended. The numbers are part of the script API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayStatus {
    Hit = 0,
    Escaped = 1,
    Absorbed = 2,
    /// The length or step budget ran out.
    Exhausted = 3,
}
