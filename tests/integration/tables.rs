//! Tables and charts over HTTP.

use serde_json::{Value, json};

use crate::support::{Project, Server};

async fn rows(project: &Project, query: &str) -> Value {
    project.owner.get(&project.url(&format!("table?{query}"))).await.ok()["rows"].clone()
}

#[tokio::test]
async fn a_table_follows_its_file_and_its_export_keeps_text_as_text() {
    let (_server, project) = Server::on("api", "video-studio", &[]).await;
    project
        .write(
            "uploads/tides.CSV",
            "\u{feff}Tides of May\r\n\r\nPort;Height\r\nOban;3,5\r\n=1+1;-0,25\r\nLeith;10\r\n",
        )
        .await
        .ok();
    let table = format!(
        "presentation={}",
        project.present("data.table", json!({"file": "uploads/tides.CSV"})).await["id"].as_str().unwrap()
    );
    assert_eq!(
        rows(&project, &format!("{table}&sort=height&descending=true&limit=2")).await,
        json!([["Leith", "10"], ["Oban", "3.5"]])
    );
    assert_eq!(rows(&project, &format!("{table}&filter=Height>0&offset=1")).await, json!([["Leith", "10"]]));

    let csv =
        project.owner.get(&project.url(&format!("table/csv?{table}&sort=Height&filter=Height<5"))).await;
    assert_eq!(csv.text().lines().collect::<Vec<_>>(), ["\u{feff}Port,Height", "'=1+1,-0.25", "Oban,3.5"]);
    assert_eq!(csv.header("content-disposition"), "attachment; filename*=UTF-8''Tides.csv");
    project
        .write("work/a.xlsx", project.owner.get(&project.url(&format!("table/xlsx?{table}"))).await.bytes)
        .await
        .ok();
    assert_eq!(rows(&project, "file=work/a.xlsx").await, rows(&project, &table).await);

    project.write("uploads/tides.CSV", "Port,Height\nWick,2\n").await.ok();
    assert_eq!(rows(&project, &table).await, json!([["Wick", "2"]]));
    project.owner.delete(&project.url("files/uploads/tides.CSV")).await;
    assert_eq!(
        project.owner.get(&project.url(&format!("table?{table}"))).await.refusal(),
        "404 not_found: uploads/tides.CSV does not exist"
    );
}

#[tokio::test]
async fn a_table_and_a_chart_follow_their_query() {
    let (_server, project) = Server::on("api", "video-studio", &[]).await;
    let fill = "CREATE TABLE tides AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
                SELECT iif(i % 2, 'Oban', 'Leith') AS port, iif(i <= 2, '2027-01-01', '2027-01-02') AS day, i AS height FROM n";
    project.tool("mutate_workflow_db", json!({"sql": fill})).await.succeeded_with("");
    let table = format!(
        "presentation={}&offset=19999",
        project.present("data.table", json!({"query": "SELECT height FROM tides"})).await["id"]
            .as_str()
            .unwrap()
    );
    let keys = json!({"type": "line", "query": "SELECT * FROM tides", "x": "Day", "series": "port", "aggregate": "mean"});
    let chart = json!({"id": project.id, "presentation": project.present("data.chart", keys).await["id"]});
    let series =
        async || project.owner.post("/api/ui/load_chart", chart.clone()).await.ok()["series"].clone();
    assert_eq!(rows(&project, &table).await, json!([["20000"]]));
    assert_eq!(
        series().await,
        json!([{"name": "Oban", "values": [1.0, 10001.0]}, {"name": "Leith", "values": [2.0, 10002.0]}])
    );

    project
        .tool("mutate_workflow_db", json!({"sql": "UPDATE tides SET height = 7 WHERE port = 'Leith'"}))
        .await
        .succeeded_with("");
    assert_eq!(
        (rows(&project, &table).await, series().await[1]["values"].clone()),
        (json!([["7"]]), json!([7.0, 7.0]))
    );
    let count =
        json!({"sql": "SELECT count(*) FROM tides WHERE port = ? AND height = ?", "params": ["Leith", 7]});
    assert_eq!(project.owner.post(&project.url("db/query"), count).await.ok()["rows"], json!([[10000]]));
}
