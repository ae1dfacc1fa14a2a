//! An HTTP proxy that applies the rule to each tunnel and each plain request.

use std::{convert::Infallible, io, sync::Mutex, time::Duration};

use http_body_util::{Either, Full};
use hyper::{
    HeaderMap, Method, Request, Response, StatusCode, Uri,
    body::{Bytes, Incoming},
    header::{self, HeaderValue},
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite, copy_bidirectional},
    net::TcpStream,
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{CONNECT_TIMEOUT, Egress, FetchError, Target};

/// Accepting fails while the server is out of file descriptors, and trying again at once would spin.
pub(crate) const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// How long one address has before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(200);

type Answer = Response<Either<Incoming, Full<Bytes>>>;

/// Serves one client to its end. Dropping the future closes a tunnel too.
pub(crate) async fn serve(client: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, egress: Egress) {
    let tunnel = Mutex::new(None);
    let service = service_fn(|request: Request<Incoming>| async {
        let answer = async {
            let target = target_of(&request).ok_or_else(|| FetchError::NotAUrl(request.uri().to_string()))?;
            let server = connect(&egress, &target).await?;
            if request.method() != Method::CONNECT {
                return forward(request, server)
                    .await
                    .map_err(|error| FetchError::unreachable(&target, &error));
            }
            if let Ok(mut tunnel) = tunnel.lock() {
                *tunnel = Some((hyper::upgrade::on(request), server));
            }
            Ok(Response::new(Either::Right(Full::default())))
        };
        Ok::<_, Infallible>(answer.await.unwrap_or_else(|error| explain(&error)))
    });
    let http = hyper::server::conn::http1::Builder::new();
    // A broken connection is the client's to report.
    let _ = http.serve_connection(TokioIo::new(client), service).with_upgrades().await;
    if let Ok(Some((upgrade, mut server))) = tunnel.into_inner()
        && let Ok(client) = upgrade.await
    {
        let _ = copy_bidirectional(&mut TokioIo::new(client), &mut server).await;
    }
}

fn target_of(request: &Request<Incoming>) -> Option<Target> {
    let uri = request.uri();
    let port = match (request.method(), uri.scheme_str()) {
        (&Method::CONNECT, _) => uri.port_u16()?,
        (_, Some("http")) => uri.port_u16().unwrap_or(80),
        _ => return None,
    };
    Target::new(uri.host()?, port)
}

async fn connect(egress: &Egress, target: &Target) -> Result<TcpStream, FetchError> {
    let mut attempts = JoinSet::new();
    for (turn, address) in (0..).zip(egress.resolve(target).await?) {
        attempts.spawn(async move {
            if turn > 0 {
                sleep(HEAD_START * turn).await;
            }
            let stream = timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await??;
            stream.set_nodelay(true).map(|()| stream)
        });
    }
    let mut first_failure = None;
    while let Some(Ok(attempt)) = attempts.join_next().await {
        match attempt {
            Ok(stream) => return Ok(stream),
            Err(error) => first_failure = first_failure.or(Some(error)),
        }
    }
    Err(FetchError::unreachable(target, &first_failure.unwrap_or(io::ErrorKind::NotFound.into())))
}

async fn forward(mut request: Request<Incoming>, server: TcpStream) -> hyper::Result<Answer> {
    let uri = std::mem::take(request.uri_mut());
    *request.uri_mut() = uri.path_and_query().cloned().map(Uri::from).unwrap_or_default();
    remove_hop_headers(request.headers_mut());
    // Another name here would reach a different site on an allowed address.
    let host = uri.authority().and_then(|authority| authority.as_str().rsplit('@').next());
    if let Some(Ok(host)) = host.map(HeaderValue::from_str) {
        request.headers_mut().insert(header::HOST, host);
    }
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(server)).await?;
    // It ends when the response has been read or dropped.
    tokio::spawn(connection);
    let mut response = sender.send_request(request).await?;
    remove_hop_headers(response.headers_mut());
    Ok(response.map(Either::Left))
}

fn remove_hop_headers(headers: &mut HeaderMap) {
    for name in ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"] {
        headers.remove(name);
    }
}

fn explain(error: &FetchError) -> Answer {
    let mut answer = Response::new(Either::Right(Full::from(format!("{error}\n"))));
    *answer.status_mut() = match error {
        FetchError::Refused(_) => StatusCode::FORBIDDEN,
        FetchError::NotAUrl(_) => StatusCode::BAD_REQUEST,
        _ => StatusCode::BAD_GATEWAY,
    };
    answer.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    // Of a refused tunnel, most programs show only the status line.
    if let Ok(reason) = hyper::ext::ReasonPhrase::try_from(error.to_string()) {
        answer.extensions_mut().insert(reason);
    }
    answer
}
