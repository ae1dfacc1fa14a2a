//! Renders a composition and checks the result: `render DIR OUT.mp4 [KEY=VALUE ...]`.
//!
//! The contact sheet is written beside the video.

use std::{env, error::Error, fs, path::Path, process::ExitCode, time::Instant};

use agentworks_video::{Driver, Expectations, RenderJob, check, driver, render, variables};

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [mode] if mode == "render-driver" => return driver::main(),
        [folder, output, settings @ ..] => run(folder.as_ref(), output.as_ref(), settings),
        _ => Err("usage: render DIR OUT.mp4 [KEY=VALUE ...]".into()),
    };
    outcome.map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[tokio::main(flavor = "current_thread")]
async fn run(folder: &Path, output: &Path, settings: &[String]) -> Result<(), Box<dyn Error>> {
    let pairs = settings.iter().map(|setting| {
        let (key, value) = setting.split_once('=').ok_or(format!("{setting} is not KEY=VALUE"))?;
        Ok::<_, String>((key.to_owned(), value.to_owned()))
    });
    let declared = variables::declared(&fs::read_to_string(folder.join("index.html")).unwrap_or_default())?;
    let job = RenderJob {
        root: folder.to_owned(),
        composition: None,
        output: output.to_owned(),
        variables: variables::from_text(&declared, &pairs.collect::<Result<Vec<_>, _>>()?)?,
        ..RenderJob::default()
    };
    let driver = Driver { program: env::current_exe()?, arguments: vec!["render-driver".to_owned()] };

    let started = Instant::now();
    let video = render(&driver, &job, |_| {}).await?;
    println!("{} frames at {} in {:.1?}, by {}", video.frames, video.size, started.elapsed(), video.capture);

    let started = Instant::now();
    let checked = check(output, &Expectations::default()).await?;
    println!("{:?} in {:.1?}", checked.report.verdict, started.elapsed());
    for check in &checked.report.checks {
        println!("  {:?}: {}", check.status, check.evidence);
    }
    Ok(fs::write(output.with_extension("jpg"), checked.contact_sheet)?)
}
