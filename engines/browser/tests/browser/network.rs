use agentworks_browser::{BrowserError, LoadError};
use anyhow::Result;

use crate::site::{Site, body};

#[tokio::test]
async fn an_unlisted_site_is_not_reached_in_any_way() -> Result<()> {
    let unlisted = Site::serve(&[("/", "Secret")]).await?;
    let secret = unlisted.url("/");
    let html = format!(
        r#"<a href="{secret}">Go</a><img src="{secret}"><script src="{secret}"></script>
        <script>fetch("{secret}", {{ mode: "no-cors" }}); fetch("/seen"); new WebSocket("{secret}")</script>
        <iframe src="{secret}"></iframe>"#
    );
    let site = Site::serve(&[("/", &html)]).await?;
    let mut browser = site.browser().await?;

    let refused = |result| matches!(result, Err(BrowserError::Load(LoadError::Proxy { .. })));
    assert!(refused(browser.open(&secret).await));
    assert!(refused(browser.open(&site.url(&format!("/redirect?{secret}"))).await));
    let tunnel = browser.open(&format!("https://{}/", unlisted.host)).await;
    assert!(matches!(tunnel, Err(BrowserError::Load(LoadError::Tunnel(_)))), "{tunnel:?}");
    assert_eq!(body(&browser.open(&site.url("/")).await?), format!("[1] link: Go (frame: {secret})"));
    assert!(refused(browser.click("1").await));

    assert_eq!(site.requests().await, [&format!("/redirect?{secret}"), "/", "/seen"]);
    assert_eq!(unlisted.requests().await, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn files_are_neither_opened_nor_saved() -> Result<()> {
    let site =
        Site::serve(&[("/", r#"<a href="/download">Save</a> <a href="file:///tmp/">List</a> <a href="/download" target="_blank">Save in a tab</a>"#)]).await?;
    let mut browser = site.browser().await?;

    for url in ["file:///tmp/", "javascript:1//://", "view-source:http://a", "data:,a", "http://", "a"] {
        assert!(matches!(browser.open(url).await, Err(BrowserError::NotWeb)), "{url}");
    }
    assert!(browser.open(&site.url("/redirect?file:///tmp/")).await.is_err());
    let download = |result| matches!(result, Err(BrowserError::Load(LoadError::Download(_))));
    assert!(download(browser.open(&site.url("/download")).await));
    let page = browser.open(&site.url("/")).await?;
    assert!(download(browser.click("1").await));
    assert!(download(browser.click("3").await));
    assert_eq!(browser.click("2").await?, page);
    Ok(())
}
