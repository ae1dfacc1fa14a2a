//! Serves a conversation's tools to its provider over MCP. The bearer token says which conversation.

use std::sync::Arc;

use agentworks_app::{
    AppError, Platform,
    request::bearer,
    tools::{Image, ToolDefinition, ToolOutput, Turn},
};
use axum::{
    Router,
    extract::{Request, State},
    http::request::Parts,
    middleware::map_request_with_state,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};

pub const PATH: &str = "/mcp";
const MAX_CALL_BYTES: usize = 16 << 20;

pub fn router(platform: Platform) -> Router {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(MAX_CALL_BYTES)
        .enforce_origin_validation();
    let service = StreamableHttpService::new(|| Ok(Tools), Arc::new(NeverSessionManager::default()), config);
    Router::new().route_service(PATH, service).layer(map_request_with_state(platform, authenticate))
}

async fn authenticate(State(platform): State<Platform>, request: Request) -> Result<Request, AppError> {
    let (mut parts, body) = request.into_parts();
    let turn = platform.sessions.turn_of(bearer(&parts).unwrap_or_default())?;
    parts.extensions.insert(turn);
    Ok(Request::from_parts(parts, body))
}

struct Tools;

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = turn_of(&context)?.project.profile.tools.definitions().into_iter();
        let tools = tools.map(|ToolDefinition { name, description, input_schema }| {
            Tool::new(name, description, input_schema)
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = turn_of(&context)?.call(&request.name, request.arguments.unwrap_or_default().into());
        let result = match context.ct.run_until_cancelled(call).await {
            Some(Ok(output)) => tool_result(output),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
            None => CallToolResult::error(vec![ContentBlock::text("The call was cancelled.")]),
        };
        Ok(result.into())
    }
}

fn turn_of(context: &RequestContext<RoleServer>) -> Result<&Turn, ErrorData> {
    let turn = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Turn>());
    turn.ok_or_else(|| ErrorData::internal_error("the request has no conversation", None))
}

fn tool_result(ToolOutput { message, images, failed, .. }: ToolOutput) -> CallToolResult {
    // Clients keep only the text of an error, and a failing check's picture is the point of it.
    let is_error = failed && images.is_empty();
    let images = images
        .into_iter()
        .map(|Image { mime, bytes }| ContentBlock::image(BASE64_STANDARD.encode(bytes), mime));
    let content = [ContentBlock::text(message)].into_iter().chain(images).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}
