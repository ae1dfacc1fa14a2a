//! The response headers that confine a page.

/// For anything under `page/`. `base` is a host and path with no scheme, such as `127.0.0.1:8420/frames/TOKEN/`.
pub fn headers(base: &str) -> Vec<(&'static str, String)> {
    let code = format!("'unsafe-inline' {base}page/");
    let data = format!("{base} data: blob:");
    // `webrtc 'block'` is left out: Chromium does not know it, and logs an error.
    let policy = [
        // Without allow-forms a submit event never fires.
        "sandbox allow-scripts allow-forms",
        "default-src 'none'",
        &format!("script-src {code}"),
        &format!("style-src {code}"),
        &format!("img-src {data}"),
        &format!("media-src {data}"),
        &format!("font-src {data}"),
        &format!("connect-src {data}"),
        "worker-src 'none'",
        "form-action 'none'",
        "base-uri 'none'",
        "frame-ancestors 'self'",
    ];
    vec![
        ("content-security-policy", policy.join("; ")),
        // This closes what a CSP cannot: WebRTC, and the page navigating itself.
        ("connection-allowlist", format!(r#"("http://{base}*" "https://{base}*"); webrtc=block"#)),
        ("x-dns-prefetch-control", "off".into()),
        ("permissions-policy", "camera=(), microphone=(), geolocation=(), display-capture=()".into()),
        // An opaque origin has no name to allow. The token in the address is the credential.
        ("access-control-allow-origin", "*".into()),
        ("referrer-policy", "no-referrer".into()),
        ("x-content-type-options", "nosniff".into()),
    ]
}
