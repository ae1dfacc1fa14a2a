//! A conversation's tools, and the MCP server through which a CLI reaches them.

use std::{
    collections::HashMap,
    io,
    net::Ipv4Addr,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Instant,
};

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header::AUTHORIZATION, request::Parts},
    middleware::map_request_with_state,
    serve::ListenerExt,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::BoxFuture;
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
use serde_json::{Map, Value};
use tokio::net::{TcpListener, TcpStream};
use uuid::Uuid;

/// The name under which a CLI knows our MCP server.
pub(crate) const SERVER_NAME: &str = "app";
/// The variable in which a CLI finds its token.
pub(crate) const TOKEN_VARIABLE: &str = "TOOLS_TOKEN";
/// The longest that a CLI should wait for one call.
pub(crate) const CALL_SECONDS: u32 = 4 * 3600;
const MAX_CALL_BYTES: usize = 16 << 20;

/// A tool as the model sees it.
#[derive(Clone, Debug)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    pub input_schema: Map<String, Value>,
}

#[derive(Debug, Default)]
pub struct ToolResult {
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
}

#[derive(Debug)]
pub struct Image {
    pub mime: &'static str,
    pub bytes: Vec<u8>,
}

type Call = dyn Fn(String, Value) -> BoxFuture<'static, ToolResult> + Send + Sync;

#[derive(Clone)]
pub struct Tools {
    pub definitions: Arc<[ToolDefinition]>,
    /// Takes a tool's name and its arguments. Dropping the future abandons the call.
    pub call: Arc<Call>,
}

type Grants = HashMap<String, (Tools, Listed)>;

/// Listens on a loopback port of its own, which no proxy or network reaches.
#[derive(Clone)]
pub struct ToolServer {
    url: Arc<str>,
    pub(crate) port: u16,
    grants: Arc<Mutex<Grants>>,
}

/// A token that opens one conversation's tools until this is dropped.
pub(crate) struct Grant {
    server: ToolServer,
    pub token: String,
    pub listed: Listed,
}

/// When the CLI first asked which tools there are.
pub(crate) type Listed = Arc<OnceLock<Instant>>;

impl ToolServer {
    pub async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let server = Self {
            url: format!("http://{address}/mcp").into(),
            port: address.port(),
            grants: Arc::default(),
        };
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_max_request_body_bytes(MAX_CALL_BYTES)
            .enforce_origin_validation();
        let service =
            StreamableHttpService::new(|| Ok(Handler), Arc::new(NeverSessionManager::default()), config);
        let routes = Router::new()
            .route_service("/mcp", service)
            .layer(map_request_with_state(server.clone(), authenticate));
        let listener = listener.tap_io(|stream: &mut TcpStream| drop(stream.set_nodelay(true)));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(server)
    }

    pub(crate) fn grant(&self, tools: Tools) -> Grant {
        let token = [Uuid::new_v4(), Uuid::new_v4()].map(|random| random.simple().to_string()).concat();
        let listed = Listed::default();
        self.grants().insert(token.clone(), (tools, listed.clone()));
        Grant { server: self.clone(), token, listed }
    }

    fn grants(&self) -> MutexGuard<'_, Grants> {
        self.grants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Grant {
    pub fn url(&self) -> &str {
        &self.server.url
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        self.server.grants().remove(&self.token);
    }
}

async fn authenticate(State(server): State<ToolServer>, mut request: Request) -> Result<Request, StatusCode> {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let tools = header.and_then(|header| server.grants().get(header.strip_prefix("Bearer ")?).cloned());
    let (tools, listed) = tools.ok_or(StatusCode::UNAUTHORIZED)?;
    request.extensions_mut().insert(tools);
    request.extensions_mut().insert(listed);
    Ok(request)
}

struct Handler;

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if let Some(listed) =
            context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Listed>())
        {
            listed.get_or_init(Instant::now);
        }
        let tools = tools_of(&context)?.definitions.iter().cloned();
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
        let call =
            (tools_of(&context)?.call)(request.name.into(), request.arguments.unwrap_or_default().into());
        let cancelled =
            || ToolResult { text: "The call was cancelled.".into(), is_error: true, images: Vec::new() };
        let ToolResult { text, images, is_error } =
            context.ct.run_until_cancelled(call).await.unwrap_or_else(cancelled);
        // Clients keep only the text of an error, and a failing check's picture is the point of it.
        let is_error = is_error && images.is_empty();
        let images = images
            .into_iter()
            .map(|Image { mime, bytes }| ContentBlock::image(BASE64_STANDARD.encode(bytes), mime));
        let content = [ContentBlock::text(text)].into_iter().chain(images).collect();
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}

fn tools_of(context: &RequestContext<RoleServer>) -> Result<&Tools, ErrorData> {
    let tools = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Tools>());
    tools.ok_or_else(|| ErrorData::internal_error("the request has no conversation", None))
}
