//! The JSON Schema that editors read.

use std::{env, fs, path::Path};

#[test]
fn the_published_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/product.schema.json");
    let current = format!("{:#}\n", agentworks_manifest::json_schema());
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(
        fs::read_to_string(path).is_ok_and(|published| published == current),
        "docs/product.schema.json is out of date. Run: UPDATE_SCHEMA=1 cargo test -p agentworks-manifest"
    );
}
