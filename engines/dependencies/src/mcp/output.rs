//! Turns a server's answer into one that fits a model's context.

use agentworks_agent::{Image, ToolResult};
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, ImageContent, ResourceContents};

use super::secrets::Secrets;

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_IMAGES: usize = 8;
/// Providers take 5 MB of base64.
const MAX_ENCODED_IMAGE_BYTES: usize = 5_000_000;

pub fn error(text: String) -> ToolResult {
    ToolResult { text: shorten(text), images: Vec::new(), is_error: true }
}

pub fn convert(result: CallToolResult, secrets: &Secrets) -> ToolResult {
    let (mut parts, mut images) = (Vec::new(), Vec::new());
    for block in result.content {
        match block {
            ContentBlock::Text(text) => parts.push(text.text),
            ContentBlock::Image(image) => match decode(&image).filter(|_| images.len() < MAX_IMAGES) {
                Some(image) => images.push(image),
                None => {
                    parts.push("[An image was left out: too many, too large or of another format.]".into())
                }
            },
            ContentBlock::ResourceLink(link) => parts.push(format!("{}: {}", link.name, link.uri)),
            ContentBlock::Resource(embedded) => parts.push(match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => text,
                _ => "[A binary file was left out.]".into(),
            }),
            _ => parts.push("[Content that is neither text nor an image was left out.]".into()),
        }
    }
    if parts.is_empty() {
        parts.extend(result.structured_content.map(|content| content.to_string()));
    }
    let text = shorten(secrets.redact(parts.join("\n")));
    ToolResult { text, images, is_error: result.is_error.unwrap_or_default() }
}

/// The bytes decide the type: a provider refuses the whole turn over a mislabelled image.
fn decode(image: &ImageContent) -> Option<Image> {
    let data = Some(&image.data).filter(|data| data.len() <= MAX_ENCODED_IMAGE_BYTES)?;
    let bytes = BASE64_STANDARD.decode(data).ok()?;
    let mime = infer::get(&bytes)?.mime_type();
    matches!(mime, "image/png" | "image/jpeg" | "image/gif" | "image/webp").then_some(Image { mime, bytes })
}

fn shorten(mut text: String) -> String {
    if text.len() > MAX_TEXT_BYTES {
        let end = text.floor_char_boundary(MAX_TEXT_BYTES);
        let note = format!("\n[{} bytes left out. Ask for less.]", text.len() - end);
        text.replace_range(end.., &note);
    }
    text
}
