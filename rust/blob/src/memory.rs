//! Asks whether memory is there before it is allocated. Neither Rust nor Godot survives an allocation that fails.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

/// What must stay free for the rest of the game. The C allocator alone may reserve 64 MiB at once for a thread.
const HEADROOM: usize = 96 << 20;
/// Small requests share one trial allocation, up to this sum.
const BATCH: usize = 4 << 20;

static LEFT_IN_BATCH: AtomicUsize = AtomicUsize::new(0);

/// Holds the bytes that were asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub struct OutOfMemory(pub usize);

impl std::fmt::Display for OutOfMemory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "there is not enough memory for another {} MiB", self.0.div_ceil(1 << 20))
    }
}

/// Must come just before `bytes` are allocated, in one piece or many. It keeps nothing, and touches no page.
pub fn check_available(bytes: usize) -> Result<(), OutOfMemory> {
    if LEFT_IN_BATCH.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)).is_ok() {
        return Ok(());
    }
    let mut trial = Vec::<u8>::new();
    trial.try_reserve_exact(bytes.saturating_add(BATCH + HEADROOM)).map_err(|_| OutOfMemory(bytes))?;
    // The compiler may otherwise remove an allocation that nothing uses.
    black_box(&mut trial);
    LEFT_IN_BATCH.store(BATCH, Ordering::Relaxed);
    Ok(())
}

/// `length` zeros.
pub fn try_zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>, OutOfMemory> {
    let bytes = length.saturating_mul(size_of::<T>());
    check_available(bytes)?;
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| OutOfMemory(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_no_machine_has_is_refused_with_its_size() {
        assert_eq!(try_zeroed::<u32>(3), Ok(vec![0; 3]));
        let error = try_zeroed::<u32>(1 << 58).unwrap_err();
        assert_eq!(error.to_string(), format!("there is not enough memory for another {} MiB", 1u64 << 40));
        assert!(check_available(usize::MAX).is_err());
    }
}
