//! What untrusted SQL can and cannot do.
#![cfg(test)]

use std::path::PathBuf;

use agentworks_sql::{SqlError, Table, mutate, open_trusted};
use serde_json::json;
use tempfile::TempDir;

fn database() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("db.sqlite");
    let schema =
        "CREATE TABLE ui_presentations (id TEXT PRIMARY KEY); INSERT INTO ui_presentations VALUES ('a');
                  CREATE TABLE notes (id TEXT);";
    open_trusted(&file).unwrap().execute_batch(schema).unwrap();
    (folder, file)
}

#[test]
fn own_tables_are_written_and_read_back_with_their_types() {
    let (_folder, file) = database();
    let sql = "CREATE TABLE t (a, b, c, d, e); INSERT INTO t VALUES (1, 2.5, 'é', NULL, x'ff') RETURNING a;
               ALTER TABLE t RENAME TO shots";
    assert_eq!(mutate(&file, sql).unwrap(), 1);
    assert_eq!(
        query(&file, "SELECT * FROM shots").unwrap(),
        Table {
            columns: ["a", "b", "c", "d", "e"].map(String::from).into(),
            rows: vec![vec![json!(1), json!(2.5), json!("é"), json!(null), json!("x'ff'")]],
        }
    );
    assert_eq!(query(&file, "PRAGMA table_info(shots)").unwrap().rows.len(), 5);
}

#[test]
fn no_statement_changes_a_platform_table() {
    let (folder, file) = database();
    let snapshot =
        || query(&file, "SELECT sql FROM sqlite_schema UNION ALL SELECT id FROM ui_presentations").unwrap();
    let before = snapshot();
    let elsewhere = folder.path().join("other.sqlite");
    for sql in [
        "INSERT INTO ui_presentations VALUES ('b')",
        "REPLACE INTO main.\"UI_Presentations\" VALUES ('b')",
        "UPDATE ui_presentations SET id = 'b'",
        "DELETE FROM ui_presentations",
        "DROP TABLE ui_presentations",
        "ALTER TABLE ui_presentations RENAME TO mine",
        "ALTER TABLE notes RENAME TO ui_future",
        "CREATE TABLE ui_future (x)",
        "CREATE UNIQUE INDEX one ON ui_presentations (length(id))",
        "CREATE TRIGGER t BEFORE INSERT ON ui_presentations BEGIN SELECT RAISE(IGNORE); END",
        "CREATE TRIGGER t AFTER INSERT ON notes BEGIN DELETE FROM ui_presentations; END; INSERT INTO notes VALUES (1)",
        "CREATE TABLE kept (x); COMMIT; DELETE FROM ui_presentations",
        "PRAGMA writable_schema = ON",
        "PRAGMA user_version = 9",
        &format!("ATTACH '{}' AS other", elsewhere.display()),
    ] {
        assert!(matches!(mutate(&file, sql), Err(SqlError::Refused)), "{sql}: {:?}", mutate(&file, sql));
        assert!(query(&file, sql).is_err(), "{sql}");
    }
    let vacuum = format!("VACUUM INTO '{}'", elsewhere.display());
    assert!(mutate(&file, &vacuum).is_err() && query(&file, &vacuum).is_err());
    assert_eq!(snapshot(), before);
    assert!(!elsewhere.exists());
}

#[test]
fn a_query_cannot_write_and_a_failed_batch_changes_nothing() {
    let (_folder, file) = database();
    assert!(matches!(query(&file, "INSERT INTO notes VALUES (1)"), Err(SqlError::NotReadOnly)));
    assert!(mutate(&file, "INSERT INTO notes VALUES (1); INSERT INTO missing VALUES (1)").is_err());
    assert_eq!(query(&file, "SELECT count(*) FROM notes").unwrap().rows, [[json!(0)]]);
}

#[test]
fn endless_statements_are_stopped() {
    let (_folder, file) = database();
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    assert!(matches!(query(&file, &format!("{endless} SELECT i FROM n")), Err(SqlError::TooLarge)));
    assert!(matches!(query(&file, &format!("{endless} SELECT max(i) FROM n")), Err(SqlError::TooSlow)));
}

fn query(file: &std::path::Path, sql: &str) -> Result<agentworks_sql::Table, SqlError> {
    agentworks_sql::query(file, sql, &[])
}
