//! The three steps of every video: render, check, present.

mod check;
mod render;
mod show;

use agentworks_app::tools::ToolRegistry;
pub use check::{CheckVideo, findings, report_files};
pub use render::{DRIVER_COMMAND, RenderVideo, driver};
pub use show::ShowVideo;

pub(crate) fn register(registry: &mut ToolRegistry) {
    registry.register::<RenderVideo>();
    registry.register::<CheckVideo>();
    registry.register::<ShowVideo>();
}
