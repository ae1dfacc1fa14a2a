//! The response headers that confine a page.

pub fn headers(base: &str) -> Vec<(&'static str, String)> {
    let policy = format!(
        "sandbox allow-scripts allow-forms; default-src 'none'; script-src 'unsafe-inline' {base}page/; \
         style-src 'unsafe-inline' {base}page/; img-src {base} data: blob:; media-src {base} data: blob:; \
         font-src {base} data: blob:; connect-src {base} data: blob:; form-action 'none'; base-uri 'none'"
    );
    vec![("content-security-policy", policy), ("access-control-allow-origin", "*".into())]
}
