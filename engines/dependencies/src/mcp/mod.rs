//! A connection to a third party's MCP server.

mod output;
mod secrets;
mod sse;

use std::{collections::HashMap, error::Error, iter, path::PathBuf, time::Duration};

use agentworks_agent::{ToolDefinition, ToolResult};
use agentworks_manifest::{McpServer, McpTransport, nearest};
use agentworks_sandbox::{Egress, Sandbox, read_bounded};
use reqwest::{
    Url,
    header::{HeaderMap, HeaderName, HeaderValue},
};
use rmcp::{
    RoleClient, ServiceExt,
    model::CallToolRequestParams,
    service::RunningService,
    transport::{
        StreamableHttpClientTransport, async_rw::AsyncRwTransport,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde_json::Value;
use tokio::{process::Child, time::timeout};

use self::secrets::Secrets;
use crate::{
    DependencyError,
    error::{Failure, failure},
    step::excerpt,
};

const CONNECT_SECONDS: u64 = 60;
const CALL_MINUTES: u64 = 10;
const MAX_MESSAGE_BYTES: usize = 16 << 20;

type Service = RunningService<RoleClient, ()>;

/// Dropping it ends the connection, and the server's process if it has one.
pub struct McpClient {
    id: String,
    service: Service,
    tools: Vec<ToolDefinition>,
    secrets: Secrets,
    _process: Option<Child>,
}

impl McpClient {
    /// For `stdio`, runs `command`, or else the server's own, in `sandbox`. The others go through `egress`.
    pub async fn connect(
        server: &McpServer,
        secret: &(dyn Fn(&str) -> Option<String> + Sync),
        sandbox: Sandbox,
        command: Option<PathBuf>,
        egress: &Egress,
    ) -> Result<Self, DependencyError> {
        let secrets = Secrets::of(server, secret)?;
        let connect = async {
            let (service, process) = match server.transport {
                McpTransport::Stdio => start(server, &secrets, sandbox, command).await?,
                McpTransport::Http | McpTransport::Sse => (dial(server, &secrets, egress).await?, None),
            };
            let tools = service.list_all_tools().await;
            let tools = tools.map_err(|error| failure!("It did not list its tools: {}.", causes(&error)))?;
            // A misspelt name in `deny` would let the tool through.
            let names = || tools.iter().map(|tool| &*tool.name);
            let mut listed = server.tool_policy.allow.iter().flatten().chain(&server.tool_policy.deny);
            if let Some(name) = listed.find(|name| names().all(|known| known != *name)) {
                return Err(failure!(
                    "Its tool_policy names {name}, which it does not have. {}",
                    nearest(name, names())
                ));
            }
            Ok((service, process, tools))
        };
        let late =
            |_| Err(failure!("It did not answer in {CONNECT_SECONDS} seconds. Check its `transport`."));
        let connected = timeout(Duration::from_secs(CONNECT_SECONDS), connect).await.unwrap_or_else(late);
        let (service, process, tools) = connected.map_err(|Failure(cause)| DependencyError::Mcp {
            id: server.id.clone(),
            cause: secrets.redact(cause),
        })?;
        let tools = tools.into_iter().filter(|tool| server.tool_policy.admits(&tool.name));
        let tools = tools.map(|tool| ToolDefinition {
            name: tool.name.into(),
            description: tool.description.unwrap_or_default().into(),
            input_schema: (*tool.input_schema).clone(),
        });
        Ok(Self { id: server.id.clone(), service, tools: tools.collect(), secrets, _process: process })
    }

    /// Those that the policy admits, under the server's own names.
    pub fn tools(&self) -> &[ToolDefinition] {
        &self.tools
    }

    /// Whether the server has gone, so that it is time to connect again.
    pub fn is_closed(&self) -> bool {
        self.service.is_transport_closed()
    }

    /// Dropping the future tells the server to stop.
    pub async fn call(&self, name: &str, arguments: Value) -> ToolResult {
        let id = &self.id;
        let refuse = |text| output::error(self.secrets.redact(text));
        if !self.tools.iter().any(|tool| tool.name == name) {
            return refuse(format!("The MCP server `{id}` offers no tool `{name}` here."));
        }
        let mut request = CallToolRequestParams::new(name.to_owned());
        request.arguments = match arguments {
            Value::Object(arguments) => Some(arguments),
            Value::Null => Some(Default::default()),
            _ => return refuse("Give the arguments as an object.".into()),
        };
        match timeout(Duration::from_secs(CALL_MINUTES * 60), self.service.call_tool(request)).await {
            Ok(Ok(result)) => output::convert(result, &self.secrets),
            Ok(Err(error)) => refuse(format!("The MCP server `{id}` failed: {}.", causes(&error))),
            Err(_) => refuse(format!("The MCP server `{id}` did not answer in {CALL_MINUTES} minutes.")),
        }
    }
}

async fn start(
    server: &McpServer,
    secrets: &Secrets,
    sandbox: Sandbox,
    command: Option<PathBuf>,
) -> Result<(Service, Option<Child>), Failure> {
    let command = command.or_else(|| server.command.as_ref().map(PathBuf::from));
    let command = command.ok_or_else(|| failure!("Give it a `command`."))?;
    let sandbox = server
        .environment
        .iter()
        .fold(sandbox, |sandbox, (name, value)| sandbox.env(name, secrets.fill(value)));
    let mut process = sandbox.spawn(command, &server.args).await?;
    let complaints = tokio::spawn(read_bounded(process.stderr.take(), 64 << 10));
    let streams = process.stdout.take().zip(process.stdin.take());
    let (output, input) = streams.ok_or_else(|| failure!("Its sandbox must not use the terminal."))?;
    let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(MAX_MESSAGE_BYTES);
    match ().serve(transport).await {
        Ok(service) => Ok((service, Some(process))),
        Err(error) => {
            drop(process);
            let said = secrets.redact(complaints.await.unwrap_or_default().to_string());
            Err(failure!("It did not start ({error}):\n{}\nCheck its `command` and `args`.", excerpt(&said)))
        }
    }
}

async fn dial(server: &McpServer, secrets: &Secrets, egress: &Egress) -> Result<Service, Failure> {
    let url = server.url.as_deref().and_then(|url| Url::parse(url).ok());
    let url = url.ok_or_else(|| failure!("Give it a `url` that begins with https:// or http://."))?;
    let mut headers = HashMap::new();
    for (name, value) in &server.headers {
        let header =
            HeaderName::try_from(name).ok().zip(HeaderValue::try_from(secrets.fill(value).trim()).ok());
        let (name, mut value) = header
            .ok_or_else(|| failure!("The header `{name}` cannot be sent. Check its name and its secret."))?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    let client = egress.client().map_err(|error| unreachable(error.into()))?;
    let service = if server.transport == McpTransport::Sse {
        let transport = sse::open(client, url, HeaderMap::from_iter(headers)).await.map_err(unreachable)?;
        ().serve(transport).await
    } else {
        let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
            .custom_headers(headers)
            .max_sse_event_size(MAX_MESSAGE_BYTES)
            .max_json_response_size(MAX_MESSAGE_BYTES);
        ().serve(StreamableHttpClientTransport::with_client(client, config)).await
    };
    service.map_err(|error| unreachable(error.into()))
}

fn unreachable(error: Box<dyn Error + Send + Sync>) -> Failure {
    failure!(
        "Connecting failed: {}. Check its `url`, `transport` and secrets. A private host must be allowed by an admin.",
        causes(&*error)
    )
}

fn causes(error: &(dyn Error + 'static)) -> String {
    let causes = iter::successors(Some(error), |&error| error.source()).map(|error| {
        // The library begins with the Rust type of its transport.
        let text = error.to_string();
        text.rsplit_once("] error: ").map_or_else(|| text.clone(), |(_, cause)| cause.into())
    });
    let text =
        causes.reduce(|text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") });
    text.unwrap_or_default()
}
