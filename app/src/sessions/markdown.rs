//! Turns an agent's Markdown into HTML that cannot run code or load anything.

use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, html};

const LINK_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

/// HTML in the text is shown as text. Images, and links to anywhere but the web, keep only their words.
pub fn to_html(text: &str) -> String {
    let mut link_is_kept = false;
    let parser = Parser::new_ext(
        text,
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH,
    );
    let events = parser.filter_map(|event| match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::TaskListMarker(is_done) => Some(Event::Text(if is_done { "☑ " } else { "☐ " }.into())),
        Event::SoftBreak => Some(Event::HardBreak),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            link_is_kept = is_web_link(dest_url);
            link_is_kept.then_some(event)
        }
        Event::End(TagEnd::Link) => std::mem::take(&mut link_is_kept).then_some(event),
        other => Some(other),
    });
    let mut output = String::new();
    html::push_html(&mut output, events);
    // Text is escaped by now, so these match only the markup made above.
    output
        .replace("<a href=", "<a target=\"_blank\" rel=\"noopener noreferrer\" href=")
        .replace("<table>", "<table tabindex=\"0\">")
        .replace("<pre>", "<div class=\"code\"><button class=\"button quiet\" data-copy-code>Copy</button><pre tabindex=\"0\">")
        .replace("</pre>", "</pre></div>")
}

fn is_web_link(url: &CowStr<'_>) -> bool {
    LINK_SCHEMES.iter().any(|scheme| url.starts_with(scheme))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::to_html;

    #[test]
    fn markup_is_kept_and_everything_active_becomes_text() {
        assert_eq!(
            to_html(
                "**Done** <img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](https://x.example/b) [c](https://x.example)"
            ),
            "<p><strong>Done</strong> &lt;img src=x onerror=alert(1)&gt; a b \
             <a target=\"_blank\" rel=\"noopener noreferrer\" href=\"https://x.example\">c</a></p>\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn no_text_gives_a_script_an_image_or_a_script_link(
            text in r#"(<script>|<img |<|>|\[|\]|\(|\)|!|"|javascript:x|https://a|`|\n| |a){0,16}"#
        ) {
            let html = to_html(&text);
            prop_assert!(!html.contains("<script") && !html.contains("<img"), "{html}");
            prop_assert_eq!(html.matches("<a ").count(), html.matches("noreferrer\" href=\"https://").count());
        }
    }
}
