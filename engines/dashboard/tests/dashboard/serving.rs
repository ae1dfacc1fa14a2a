//! What a browser is sent.

use agentworks_dashboard::{headers, with_script};

use crate::support::*;

/// The page as served, without its byte order mark and with `|` in place of the guard.
fn served(html: impl AsRef<[u8]>, script: &str) -> String {
    let page = String::from_utf8(with_script(html.as_ref(), script)).unwrap();
    let guard = format!("<script>{}</script>", include_str!("../../src/guard.js"));
    page.strip_prefix('\u{feff}').unwrap().replace(&guard, "|")
}

#[test]
fn the_script_follows_the_doctype_and_precedes_all_else() {
    for (before, after) in [
        ("<!DOCTYPE html>", "\n<html lang=en><script>b()</script>"),
        ("<?xml version='1.0'?>\r\n<!-- <!doctype a> é -->\r\n<!doctype html PUBLIC 'a'>", "<p>"),
        ("", "<script>b()</script><!doctype html>"),
        ("", "<!-- never closed"),
        ("", "<!doctype html"),
        ("", ""),
    ] {
        assert_eq!(
            served(format!("{before}{after}"), "a()"),
            format!("{before}|<script>a()</script>{after}")
        );
    }
}

#[test]
fn the_text_survives_whatever_its_encoding() {
    let expected = "<!doctype html>|<script>'é'</script>Ж";
    assert_eq!(served("\u{feff}<!doctype html>Ж", "'é'"), expected);
    assert_eq!(served(utf16("<!doctype html>Ж"), "'é'"), expected);
    assert_eq!(
        served(b"<meta charset=windows-1251>\xC6", ""),
        "|<script></script><meta charset=windows-1251>Ж"
    );
    assert_eq!(served(b"caf\xE9", ""), "|<script></script>café");
}

#[test]
fn the_script_cannot_end_its_own_element() {
    assert_eq!(
        served("", "'</ScRipt><!--</script>'"),
        r"|<script>'\x3C/ScRipt>\x3C!--\x3C/script>'</script>"
    );
}

#[test]
fn code_comes_only_from_the_page_and_data_only_from_its_base() {
    let lines: Vec<_> = headers("h:1/f/").iter().map(|(name, value)| format!("{name}: {value}")).collect();
    assert_eq!(
        lines,
        [
            "content-security-policy: sandbox allow-scripts allow-forms; default-src 'none'; \
             script-src 'unsafe-inline' h:1/f/page/; style-src 'unsafe-inline' h:1/f/page/; \
             img-src h:1/f/ data: blob:; media-src h:1/f/ data: blob:; font-src h:1/f/ data: blob:; \
             connect-src h:1/f/ data: blob:; worker-src 'none'; form-action 'none'; base-uri 'none'; \
             frame-ancestors 'self'",
            r#"connection-allowlist: ("http://h:1/f/*" "https://h:1/f/*"); webrtc=block"#,
            "x-dns-prefetch-control: off",
            "permissions-policy: camera=(), microphone=(), geolocation=(), display-capture=()",
            "access-control-allow-origin: *",
            "referrer-policy: no-referrer",
            "x-content-type-options: nosniff",
        ]
    );
}
