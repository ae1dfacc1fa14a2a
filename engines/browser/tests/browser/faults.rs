use std::time::Duration;

use agentworks_browser::{Browser, BrowserError};
use agentworks_sandbox::Egress;
use anyhow::Result;
use tokio::{io::AsyncReadExt, net::TcpListener, time::timeout};

use crate::site::{Site, body};

#[tokio::test]
async fn a_hung_page_is_an_error_and_opening_again_recovers() -> Result<()> {
    let site = Site::serve(&[("/", "<button onclick='for (;;);'>Spin</button>")]).await?;
    let mut browser = site.browser().await?;
    let page = browser.open(&site.url("/")).await?;

    let hung = browser.click("1").await;
    assert!(matches!(hung, Err(BrowserError::Hung)), "{hung:?}");
    assert_eq!(browser.open(&site.url("/")).await?, page);
    Ok(())
}

#[tokio::test]
async fn a_cancelled_call_leaves_the_browser_usable_from_another_task() -> Result<()> {
    let site = Site::serve(&[("/", "Still here")]).await?;
    let mut browser = site.browser().await?;

    assert!(timeout(Duration::from_secs(2), browser.open(&site.url("/never"))).await.is_err());
    let page = tokio::spawn(async move { browser.open(&site.url("/")).await }).await??;
    assert_eq!(body(&page), "Still here");
    Ok(())
}

#[tokio::test]
async fn dropping_the_browser_ends_what_it_was_doing() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let host = listener.local_addr()?.to_string();
    let mut browser = Browser::launch(Egress::only(&[host.parse()?])).await?;
    let url = format!("http://{host}/");
    let (mut connection, _) = tokio::select! {
        accepted = listener.accept() => accepted?,
        result = browser.open(&url) => anyhow::bail!("nobody answered, yet it gave {result:?}"),
    };

    drop(browser);
    timeout(Duration::from_secs(5), connection.read_to_end(&mut Vec::new())).await??;
    Ok(())
}
