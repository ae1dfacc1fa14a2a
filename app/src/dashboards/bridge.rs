//! The calls that a frame can make. They come through the page around it, which has the user's cookie.

use std::io::Read;

use agentworks_dashboard::UiCapability;
use agentworks_sandbox::ProjectPath;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    AppError, ErrorCode, Platform, Result, accounts::Actor, blocking, ids::random_id, paths,
    presentations::ActionRequest, sessions::Message, tables::TableView, words::file_size,
};

const MAX_TEXT_BYTES: u64 = 10_000_000;
/// All of it is shown to the user before it is sent.
const MAX_MESSAGE_CHARS: usize = 5000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BridgeCall {
    ticket: String,
    call: Call,
    /// Set by the page around the frame once the user has agreed, and never by the frame.
    #[serde(default)]
    confirmed: bool,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "snake_case", deny_unknown_fields)]
enum Call {
    Query {
        sql: String,
        #[serde(default)]
        params: Vec<Value>,
    },
    Text {
        path: ProjectPath,
    },
    Table {
        view: TableView,
    },
    Presentations {},
    Dispatch {
        request: ActionRequest,
    },
    Send {
        text: String,
    },
}

impl Platform {
    pub async fn bridge(
        &self,
        actor: &Actor,
        BridgeCall { ticket, call, confirmed }: BridgeCall,
    ) -> Result<Value> {
        let frame = self.frames.frame(&ticket).await?;
        let project = Some(&frame.project)
            .filter(|project| project.user() == actor.id())
            .ok_or_else(|| AppError::not_found("project"))?;
        match call {
            Call::Query { sql, params } => {
                frame.ensure(UiCapability::ReadDatabase)?;
                let table = project.query(sql, params).await?;
                Ok(table
                    .rows
                    .into_iter()
                    .map(|row| table.columns.iter().cloned().zip(row).collect::<Map<_, _>>())
                    .collect())
            }
            Call::Text { path } => {
                frame.ensure(UiCapability::ReadFiles)?;
                let file = project.open_shared(&path).await?;
                if file.metadata()?.len() > MAX_TEXT_BYTES {
                    return Err(ErrorCode::TooLarge
                        .because(format!("{path} is over {}. Use fileUrl.", file_size(MAX_TEXT_BYTES))));
                }
                let not_text = move |_| AppError::invalid(format!("{path} is not UTF-8 text. Use fileUrl."));
                let text =
                    blocking(move || std::io::read_to_string(file.take(MAX_TEXT_BYTES)).map_err(not_text))
                        .await?;
                Ok(text.trim_start_matches('\u{feff}').into())
            }
            Call::Table { view } => {
                frame.ensure(UiCapability::ReadFiles)?;
                self.tables.objects(project, TableView { presentation: String::new(), ..view }).await
            }
            Call::Presentations {} => {
                frame.ensure(UiCapability::ReadPresentations)?;
                let mut all = self.presentations.list(actor, &project.info.id).await?;
                for resource in all.iter_mut().flat_map(|one| &mut one.resources) {
                    resource.url = format!(
                        "{}snapshots/{}/{}",
                        paths::frame(&ticket),
                        resource.sha256,
                        paths::escape(&resource.name)
                    );
                }
                Ok(serde_json::to_value(all)?)
            }
            // The agent wrote the frame's code, so each of these two needs the user's own word.
            Call::Dispatch { request } => {
                frame.ensure(UiCapability::DispatchActions)?;
                if !confirmed {
                    return Err(
                        ErrorCode::Unconfirmed.because(self.actions.describe(project, &request).await?)
                    );
                }
                self.presentations.get(project, &request.presentation_id).await?;
                Ok(serde_json::to_value(
                    self.actions.dispatch(actor, ActionRequest { confirmed, ..request }).await?,
                )?)
            }
            Call::Send { text } => {
                frame.ensure(UiCapability::SendMessage)?;
                if text.trim().is_empty() || text.chars().count() > MAX_MESSAGE_CHARS {
                    return Err(AppError::invalid(format!(
                        "A message from a page has 1 to {MAX_MESSAGE_CHARS} characters."
                    )));
                } else if !confirmed {
                    return Err(ErrorCode::Unconfirmed.because(text));
                }
                let message = Message { message_id: random_id(), ..Message::of_text(text) };
                self.sessions.send(actor, &project.info.session_id, message).await.map(|()| Value::Null)
            }
        }
    }
}
