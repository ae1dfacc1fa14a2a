//! Shows the model chosen moments of a composition, without a render.

use agentworks_app::{
    AppError, Result,
    tools::{Image, Step, Tool, ToolOutput},
};
use agentworks_sandbox::ProjectPath;
use agentworks_video::RenderJob;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    queue::PREVIEWS,
    render::{driver, remote, text_findings},
};

/// Shows you chosen moments of a composition as images, in a second or two and with no render. It fails
/// on the same errors as a render, and names any text that is cut off, outside the frame or too faint at
/// those moments. Use it to get each scene right before render_video.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PreviewFrames {
    /// The folder that holds index.html, such as work/teaser.
    composition: ProjectPath,
    /// From one to eight times, in seconds. Choose moments at which a scene is at rest.
    times: Vec<f64>,
    /// Values for the composition's declared variables, in place of their defaults.
    #[serde(default)]
    variables: Map<String, Value>,
}

impl Tool for PreviewFrames {
    const ID: &str = "video.preview-frames";
    const NAME: &str = "preview_frames";
    const ACTIVITY: &str = "Looking over the scenes";

    async fn run(self, step: &Step) -> Result<ToolOutput> {
        let project = step.project();
        let _place = PREVIEWS.wait(project.user()).await;
        let job = RenderJob {
            root: project.workspace(),
            composition: Some(self.composition),
            output: project.scratch_dir().join("preview.mp4"),
            variables: self.variables,
            remote: Some(remote(step).await?),
            ..RenderJob::default()
        };
        let (page, stills) =
            agentworks_video::preview(&driver()?, &job, &self.times).await.map_err(AppError::invalid)?;

        let times: Vec<String> = stills.iter().map(|(moment, _)| format!("{moment} s")).collect();
        let (size, seconds, findings) =
            (page.size, page.duration_seconds, text_findings(&page.text_findings));
        Ok(ToolOutput {
            images: stills.into_iter().map(|(_, bytes)| Image { mime: "image/jpeg", bytes }).collect(),
            ..ToolOutput::text(format!(
                "{size}, {seconds:.2} s. The images are at {}.{findings}",
                times.join(", ")
            ))
        })
    }
}
