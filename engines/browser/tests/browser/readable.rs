use std::time::{Duration, Instant};

use agentworks_browser::readable;

#[test]
fn html_becomes_compact_markdown() {
    let html = r##"<!doctype html><title>Tea &amp; cake</title><style>p { color: red }</style>
        <script>document.write("<p>no")</script><svg><svg></svg><text>no</text></svg><svg/>
        <h2> Menu </h2><p>Fresh <b>to</b>day: <a href="/a b"> see <br>more</a>, <a href="#top">top</a>
        <ul><li><p>Green<li></li><li><a href="/b"><img alt="Black"></a><a href="/empty"></a></ul>
        <table><tr><th>Tea<th>Price<tr><td>Assam<td>3</table><pre>a
  b</pre><noscript><p>No scripts</p></noscript>"##;
    let expected = "Tea & cake\n\n## Menu\n\nFresh today: [see more](/a%20b), top\n\n- Green\n- [Black](/b)\n\n\
        Tea | Price\nAssam | 3\n\n```\na\n  b\n```\n\nNo scripts";
    assert_eq!(readable(html.as_bytes(), "Text/HTML; charset=utf-8").as_deref(), Some(expected));
}

#[test]
fn text_is_decoded_and_binary_is_declined() {
    let cases: [(&[u8], &str, Option<&str>); 8] = [
        (b"{\"a\":  \"<b>\"}\n", "application/json", Some("{\"a\":  \"<b>\"}\n")),
        (b"\xe4\xe0", "text/plain; charset=\"windows-1251\"", Some("да")),
        (b"<meta charset=windows-1251>\xe4\xe0", "text/html", Some("да")),
        (b"\xff\xfea\0", "text/plain", Some("a")),
        (b"caf\xe9 noir", "text/plain", Some("café noir")),
        (b"<html><p>Hello", "", Some("Hello")),
        (b"%PDF-1.7", "application/pdf", None),
        (b"PK\x03\x04\0", "application/octet-stream", None),
    ];
    for (bytes, content_type, expected) in cases {
        assert_eq!(readable(bytes, content_type).as_deref(), expected, "{content_type}");
    }
}

#[test]
fn deep_nesting_takes_no_longer_than_its_length() {
    let start = Instant::now();
    let html = format!("{}deep", "<div><ul><li><b><table>".repeat(30_000));
    assert_eq!(readable(html.as_bytes(), "text/html").as_deref(), Some("- deep"));
    assert!(start.elapsed() < Duration::from_secs(20));
}
