//! What holds for any input.

use agentworks_dashboard::{check_report, with_script};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use url::Url;

use crate::support::*;

const ADDRESS: &str =
    r"( |/|\\|//|http:)?((\.|\.\.|%2e%2E|\.\t\.|a|%61|)[/\\]){0,4}(x\.png|%78\.png|\.|\.\.)(\?/\.\.|#/a| )?";
const JUNK: &str = r#"(<!doctype|<script type=module>|<style>|</script>|<img srcset=|<a href=|<!--|url\(|@import|import |from|\$\{|/\*|&a |&#|[\[\]{}()<>/\\:,*=`'"?#%\x00\t\r\n éa-]){0,20}"#;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn an_address_is_accepted_exactly_if_a_browser_would_find_its_file(address in ADDRESS) {
        let url = Url::parse("https://host.test/page/a/b.html").unwrap().join(&address);
        let is_found = url.is_ok_and(|url| {
            let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
            url.host_str() == Some("host.test") && ["/page/x.png", "/page/a/x.png"].contains(&&*path)
        });
        let ui = Ui::of("").with("a/b.html", format!("<video src='{address}'>")).with("x.png", "").with("a/x.png", "");
        prop_assert_eq!(ui.problems().is_empty(), is_found);
    }

    #[test]
    fn junk_is_accepted_or_refused_in_whole_sentences(
        junk in prop_oneof![4 => JUNK.prop_map(String::into_bytes), 1 => any::<Vec<u8>>()],
        at: Index,
    ) {
        let (start, end) = MANIFEST.as_bytes().split_at(at.index(MANIFEST.len()));
        let ui = Ui::of("<script type=module src=a.js></script>").with("manifest.yaml", [start, &junk, end].concat());
        let ui = ["a.html", "a.css", "a.js"].iter().fold(ui, |ui, path| ui.with(path, &*junk));
        for problem in ui.problems().into_iter().chain(check_report("a.html", &junk).err().unwrap_or_default()) {
            prop_assert!(problem.ends_with(['.', '?']) && !problem.contains('\n'), "{problem}");
        }
        prop_assert!(String::from_utf8(with_script(&junk, "a()")).unwrap().contains("<script>a()</script>"));
    }
}
