/// Its text goes into a sentence that names what failed.
pub type AnyError = Box<dyn std::error::Error>;

/// A fixed text, used in the same way.
pub type ErrorMessage = &'static str;
