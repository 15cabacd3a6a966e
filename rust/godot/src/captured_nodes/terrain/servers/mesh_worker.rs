//! Works out the vertices of chunks on another thread.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Mutex, PoisonError};
use std::task::Poll;

use geodesic_pool::{Pool, guard};
use geodesic_terrain::{BlendedChunk, Heightfield, Region};

use super::surface_data::SurfaceData;

static THREAD: Mutex<Option<Pool>> = Mutex::new(None);

/// Ends the thread, which must happen before the library is unloaded.
pub fn release() {
    THREAD.lock().unwrap_or_else(PoisonError::into_inner).take();
}

/// The data is `None` for a chunk that is all holes.
type Made = (BlendedChunk, Option<SurfaceData>);

/// Dropping it cancels the rest.
pub struct MeshRequest {
    results: Receiver<Made>,
    /// The samples that have changed since it was made.
    pub outdated: Vec<Region>,
}

impl MeshRequest {
    pub fn new(heightfield: Heightfield, chunks: Vec<BlendedChunk>) -> Self {
        let (sender, results) = mpsc::channel();
        let mut thread = THREAD.lock().unwrap_or_else(PoisonError::into_inner);
        if thread.is_none() {
            *thread = Pool::new(1).ok();
        }
        let make = move |chunk| {
            // The system may otherwise keep one of the game's threads waiting for milliseconds.
            std::thread::yield_now();
            sender.send((chunk, SurfaceData::new(&heightfield, chunk))).ok()
        };
        let work = move || chunks.into_iter().try_for_each(make);
        // If it fails, the main thread makes what is missing.
        thread.as_ref().inspect(|thread| thread.spawn_fifo(|| _ = guard(work)));
        Self { results, outdated: Vec::new() }
    }

    /// The next result that is still right for `heightfield`, or `None` after the last.
    pub fn poll(&self, heightfield: &Heightfield) -> Poll<Option<Made>> {
        loop {
            match self.results.try_recv() {
                Ok((chunk, _)) if self.outdated.iter().any(|change| change.overlaps(&chunk.sources(heightfield))) => {}
                Ok(made) => return Poll::Ready(Some(made)),
                Err(TryRecvError::Empty) => return Poll::Pending,
                Err(TryRecvError::Disconnected) => return Poll::Ready(None),
            }
        }
    }
}
