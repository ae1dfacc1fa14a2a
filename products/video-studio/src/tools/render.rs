//! Renders a composition in the project to an MP4 file in the project.

use std::{fs::File, io};

use agentworks_app::{
    AppError, Result,
    projects::Writer,
    tools::{Step, Tool, ToolOutput},
};
use agentworks_sandbox::ProjectPath;
use agentworks_video::{Driver, Quality, RenderJob, Rendered};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::sync::Semaphore;

/// The hidden subcommand with which the binary leads a render from inside the sandbox.
pub const DRIVER_COMMAND: &str = "render-driver";

/// One render uses every core, so a second would only slow both down. Waiters are served in order.
static RENDERING: Semaphore = Semaphore::const_new(1);

pub fn driver() -> io::Result<Driver> {
    Ok(Driver { program: std::env::current_exe()?, arguments: vec![DRIVER_COMMAND.into()] })
}

/// Renders an HTML composition to an H.264/AAC MP4 file, with the sound of its audio and video elements.
/// A script error, a missing file or a remote URL fails the render and is named. Follow it with check_video.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderVideo {
    /// The folder that holds index.html, such as work/teaser.
    composition: ProjectPath,
    /// The file to write, such as outputs/teaser-v1.mp4.
    output: ProjectPath,
    /// From 24 to 60. The default is the composition's data-fps, or 30.
    fps: Option<f64>,
    #[serde(default)]
    quality: Quality,
    /// Values for the composition's declared variables, in place of their defaults.
    #[serde(default)]
    variables: Map<String, Value>,
}

impl Tool for RenderVideo {
    const ID: &str = "video.render-video";
    const NAME: &str = "render_video";
    const ACTIVITY: &str = "Rendering";

    async fn run(self, step: &Step) -> Result<ToolOutput> {
        let Self { composition, output, fps, quality, variables } = self;
        Writer::Agent.may_change(&output)?;
        if !output.stem_and_extension().1.eq_ignore_ascii_case("mp4") {
            return Err(AppError::invalid("The output's name must end in .mp4."));
        }
        if RENDERING.available_permits() == 0 {
            step.waiting("waiting for another video to finish");
        }
        let _permit = RENDERING.acquire().await.map_err(AppError::internal)?;

        let project = step.project();
        let scratch = tempfile::tempdir_in(project.scratch_dir())?;
        let job = RenderJob {
            root: project.workspace(),
            composition: Some(composition),
            output: scratch.path().join("video.mp4"),
            fps,
            quality,
            variables,
        };
        let driver = driver()?;
        let render = agentworks_video::render(&driver, &job, |now| {
            step.progress(now.frames_done, now.frames, "frames")
        });
        let Rendered { size, fps, frames, duration_seconds, has_audio, capture, .. } =
            render.await.map_err(AppError::invalid)?;
        project.write_file(Writer::Agent, &output, File::open(&job.output)?).await?;

        let sound = if has_audio { "with sound" } else { "with no audio track" };
        Ok(ToolOutput::text(format!(
            "Rendered {output}: {size}, {fps} fps, {frames} frames, {duration_seconds:.2} s, {sound}, by {capture}."
        )))
    }
}
