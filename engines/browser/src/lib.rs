//! The web as a model reads it.
//!
//! [`Browser`] drives a sandboxed Chromium whose only way out is the proxy. [`readable`] turns a
//! fetched document into text without one.

mod browser;
mod chromium;
mod error;
mod input;
mod page;
mod pipe;
mod readable;
mod tabs;
mod view;

pub use browser::Browser;
pub use error::{BrowserError, LoadError};
pub use readable::readable;
