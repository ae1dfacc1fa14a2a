//! The steps of every video: preview, render, check, present.

mod check;
mod preview;
mod queue;
mod render;
mod show;

use agentworks_app::tools::ToolRegistry;
pub use check::{CheckVideo, findings, report_files};
pub use render::{DRIVER_COMMAND, RenderVideo, cache, driver, summary};
pub use show::ShowVideo;

pub(crate) fn register(registry: &mut ToolRegistry) {
    registry.register::<preview::PreviewFrames>();
    registry.register::<RenderVideo>();
    registry.register::<CheckVideo>();
    registry.register::<ShowVideo>();
}
