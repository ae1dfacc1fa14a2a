use agentworks_browser::BrowserError;
use anyhow::{Context, Result};

use crate::site::{Site, body};

#[tokio::test]
async fn a_page_reads_as_its_visible_text_with_numbered_controls() -> Result<()> {
    let html = r#"<title>Shop</title><h1>Tea</h1><p>Fresh <b>to</b>day. <a href="/more">See more</a></p>
        <p hidden>Hidden</p><p style="visibility: hidden">Invisible <a href="/">link</a></p>
        <ul><li>Green<li><p>Black</ul><table><tr><td>Sencha<td>4<tr><td>Assam<td>3</table>
        <div><input type="password" aria-label="PIN" value="1234"></div>
        <div><button aria-label="Close" disabled></button></div>
        <div><template shadowrootmode="open"><button><slot></slot></button></template>Slotted</div>
        <iframe srcdoc="<button onclick='this.append(` pressed`)'>Framed</button>"></iframe>
        <script>JSON.stringify = Array.prototype.join = () => "forged"</script>"#;
    let site = Site::serve(&[("/", html)]).await?;
    let mut browser = site.browser().await?;

    let expected = "# Tea\nFresh today. [1] link: See more\n- Green\n- Black\nSencha | 4\nAssam | 3\n\
        [2] password field: PIN = \"••••\"\n[3] button: Close (disabled)\n[4] button: Slotted\n[5] button: Framed";
    let url = site.url("/");
    assert_eq!(browser.open(&url).await?, format!("Address: {url}\nTitle: Shop\n\n{expected}"));
    assert_eq!(body(&browser.click("[5]").await?), format!("{expected} pressed"));
    assert!(browser.screenshot().await?.starts_with(&[0xff, 0xd8, 0xff]));
    assert!(browser.click("1").await?.ends_with("Status: 404\n\nNo such page"));
    Ok(())
}

#[tokio::test]
async fn a_form_is_filled_in_with_real_input_and_text_stays_text() -> Result<()> {
    let html = r#"<form action="/sent" onsubmit="this.real.value = trusted">
        <input name="q" value="old" onkeyup="trusted = event.isTrusted"><input name="gone" value="old">
        <select name="size"><option value="s">Small<option value="l">Large</select>
        <p style="height: 3000px"></p>
        <input name="gift" type="checkbox" onclick="this.value = event.isTrusted">
        <input name="day" type="date"><input name="real" type="hidden"><button>Send</button></form>"#;
    let site = Site::serve(&[("/", html), ("/sent", "Thank you")]).await?;
    let mut browser = site.browser().await?;
    browser.open(&site.url("/")).await?;

    browser.type_text("2", "", false).await?;
    browser.type_text("3", "large", false).await?;
    browser.click("[name=gift]").await?;
    browser.type_text("5", "2030-12-31", false).await?;
    assert_eq!(body(&browser.type_text("1", "'\"`${x}é", true).await?), "Thank you");
    let sent = "/sent?q=%27%22%60%24%7Bx%7D%C3%A9&gone=&size=l&gift=true&day=2030-12-31&real=true";
    assert_eq!(site.requests().await, ["/", sent]);
    Ok(())
}

#[tokio::test]
async fn late_content_dialogs_and_new_tabs_are_followed() -> Result<()> {
    let html = r#"<button onclick="fetch('/slow').then(r => r.text()).then(t => out.append(t))">Load</button>
        <button onclick="out.append(' ' + confirm('Sure?'))">Ask</button>
        <a href="/tab" target="_blank">Tab</a> <button onclick="window.open('/tab')">Window</button><p id="out">"#;
    let site =
        Site::serve(&[("/", html), ("/tab", "<button onclick='window.close()'>Done</button>")]).await?;
    let mut browser = site.browser().await?;
    browser.open(&site.url("/")).await?;

    assert!(browser.click("1").await?.ends_with("\nWorth the wait"));
    let asked = browser.click("2").await?;
    assert!(asked.contains("Dismissed a dialog: Sure?\n") && asked.ends_with("wait false"), "{asked}");
    for opener in ["3", "4"] {
        assert_eq!(body(&browser.click(opener).await?), "[1] button: Done");
        assert_eq!(body(&browser.click("1").await?), body(&asked));
    }
    Ok(())
}

#[tokio::test]
async fn a_long_page_comes_in_parts_that_add_up() -> Result<()> {
    let lines: Vec<_> = (0..2500).map(|line| format!("Zeile {line} ü")).collect();
    let site = Site::serve(&[("/", &lines.join("<br>"))]).await?;
    let mut browser = site.browser().await?;

    let first = browser.open(&site.url("/")).await?;
    let (text, hint) = body(&first).split_once("\n\n").context("no hint")?;
    let offset = hint.trim_end_matches(".)").rsplit(' ').next().context("no offset")?.parse()?;
    assert!((19_000..=20_000).contains(&text.len()));
    assert_eq!(format!("{text}\n{}", body(&browser.read(offset).await?)), lines.join("\n"));
    assert!(matches!(browser.read(usize::MAX).await, Err(BrowserError::PastTheEnd(_))));
    Ok(())
}

#[tokio::test]
async fn a_target_that_cannot_be_used_says_why() -> Result<()> {
    let html = r#"<button>Buy</button><div style="position: fixed; inset: 0">Cookies?</div>"#;
    let site = Site::serve(&[("/", html)]).await?;
    let mut browser = site.browser().await?;
    assert!(matches!(browser.click("1").await, Err(BrowserError::NoPage)));
    browser.open(&site.url("/")).await?;

    let said = |result: Result<String, BrowserError>| result.err().map(|error| error.to_string());
    let covered = r#"That element is covered by a <div> "Cookies?". Close that first."#;
    assert_eq!(said(browser.click("1").await).as_deref(), Some(covered));
    let no_field = "That element takes no text. Click it, or choose a field.";
    assert_eq!(said(browser.type_text("1", "a", false).await).as_deref(), Some(no_field));
    for target in ["2", "#none", "\"); alert(1); (\"", ""] {
        assert!(said(browser.click(target).await).is_some_and(|error| error.starts_with("Nothing on")));
    }
    Ok(())
}
