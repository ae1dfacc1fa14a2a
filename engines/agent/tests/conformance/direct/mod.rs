//! What the CLIs do for themselves, and the `api` provider must too.

mod context;
mod history;
mod replies;
mod requests;
mod service;
