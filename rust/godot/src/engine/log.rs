//! Sends `tracing` warnings and errors to Godot's output.
//!
//! Messages wait in a queue until [`flush`], so that no rendering thread calls the engine, and no script's logger runs
//! while a node is borrowed. With the environment variable `GEODESIC_TRACE` set, each stage's time is printed too.

use std::fmt::{Debug, Display, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use godot::prelude::*;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

static QUEUE: Mutex<Vec<(Level, String)>> = Mutex::new(Vec::new());

struct ToGodot;

pub fn install() {
    let level = match std::env::var("GEODESIC_TRACE").as_deref() {
        Ok("tiles") => LevelFilter::TRACE,
        Ok(_) => LevelFilter::INFO,
        Err(_) => LevelFilter::WARN,
    };
    // This fails only when the library is initialised again without having been unloaded, and it is then still set.
    tracing::subscriber::set_global_default(Registry::default().with(level).with(ToGodot)).ok();
}

pub fn flush() {
    let messages = std::mem::take(&mut *QUEUE.lock().unwrap_or_else(PoisonError::into_inner));
    for (level, message) in messages {
        match level {
            Level::ERROR => godot_error!("{message}"),
            Level::WARN => godot_warn!("{message}"),
            _ => godot_print!("{message}"),
        }
    }
}

fn enqueue(level: Level, message: String) {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner).push((level, message));
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for ToGodot {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| _ = write!(message, "{value:?}"));
        enqueue(*event.metadata().level(), message);
    }

    fn on_new_span(&self, _: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(Instant::now());
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        if let Some(span) = context.span(&id)
            && let Some(opened) = span.extensions().get::<Instant>()
        {
            enqueue(
                Level::INFO,
                format!("geodesic: {} took {:.3} ms", span.name(), opened.elapsed().as_secs_f64() * 1e3),
            );
        }
    }
}

/// Says why `subject` failed, if it did. It flushes, so the caller must hold no borrow that a logger could need.
pub fn ok_or_report<T, E: Display>(subject: impl Display, result: Result<T, E>) -> Option<T> {
    let value = result.inspect_err(|error| tracing::error!("{subject}: {error}.")).ok();
    flush();
    value
}
