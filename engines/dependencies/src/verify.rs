//! The trial run that a new copy of a CLI must pass.

use std::time::Duration;

use agentworks_manifest::CliDependency;
use agentworks_sandbox::{Egress, Sandbox};
use serde_json::Value;

use crate::{
    InstalledCli,
    error::{Failure, failure},
    step::excerpt,
};

const SECONDS: u64 = 120;
const FIX: &str = "Provide what it lacks, or set `package.version` to one that works.";

pub async fn verify(copy: &InstalledCli, cli: &CliDependency, egress: &Egress) -> Result<(), Failure> {
    let Some(verification) = &cli.verify else { return Ok(()) };
    let sandbox = Sandbox::new().limited().working_dir("/tmp");
    let sandbox = if cli.permissions.network { sandbox.with_proxy(egress.clone()) } else { sandbox };
    let (sandbox, command) = copy.show_to(sandbox);
    let finished = sandbox.run(command, &verification.args, Duration::from_secs(SECONDS), 1 << 20).await?;
    let (stdout, stderr) = (finished.stdout.to_string(), finished.stderr.to_string());
    let lacking: Vec<&str> = verification
        .required_json_checks
        .iter()
        .map(String::as_str)
        .filter(|it| !passed(&stdout, it))
        .collect();
    let problem = match finished.exit_code {
        None => format!("took over {SECONDS} seconds"),
        Some(0) if lacking.is_empty() => return Ok(()),
        Some(0) => format!("did not pass {}", lacking.join(", ")),
        Some(code) => format!("ended with status {code}"),
    };
    Err(failure!("Its `verify` run {problem}:\n{}\n{FIX}", excerpt(&(stdout + &stderr))))
}

/// The report may have notices around it.
fn passed(output: &str, check: &str) -> bool {
    let starts = output.match_indices(['{', '[']).map(|(start, _)| start);
    let starts = starts.filter(|&start| start == 0 || output[..start].ends_with('\n'));
    starts
        .filter_map(|start| serde_json::Deserializer::from_str(&output[start..]).into_iter().next()?.ok())
        .any(|report: Value| names_as_passed(&report, check))
}

/// A check is `{"name": CHECK, "ok": true}` or `{CHECK: true}`, at any depth.
fn names_as_passed(report: &Value, check: &str) -> bool {
    match report {
        Value::Array(items) => items.iter().any(|item| names_as_passed(item, check)),
        Value::Object(fields) => {
            (report["name"] == check && is_pass(report))
                || is_pass(&report[check])
                || fields.values().any(|field| names_as_passed(field, check))
        }
        _ => false,
    }
}

fn is_pass(verdict: &Value) -> bool {
    match verdict {
        Value::Bool(passed) => *passed,
        Value::String(word) => matches!(&*word.to_lowercase(), "ok" | "pass" | "passed"),
        Value::Object(fields) => {
            ["ok", "passed", "status"].iter().find_map(|key| fields.get(*key)).is_some_and(is_pass)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::passed;

    #[test]
    fn a_check_passes_only_by_its_own_verdict() {
        let output = r#"[notice] An update is available
{"ok": true, "Disk": "ok", "checks": [{"name": "Node.js", "ok": true}, {"name": "FFmpeg", "ok": false}, {"name": "Chrome"}]}
Done."#;
        let verdicts = ["Disk", "Node.js", "FFmpeg", "Chrome", "Docker"].map(|check| passed(output, check));
        assert_eq!(verdicts, [true, true, false, false, false]);
    }
}
