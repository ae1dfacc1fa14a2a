//! Orders of events that the real Codex shows too rarely to test with it.

use std::sync::Arc;

use super::*;

/// A turn has answered "m1", and "m2" has just been written.
fn steering_late() -> (Wire, Link) {
    let home = Home {
        provider: "",
        lacks_sign_in: false,
        thread: Some("thread".into()),
        tools: Value::Null,
        record: "".into(),
    };
    let tools = Tools { definitions: Arc::new([]), call: Arc::new(|_, _| Box::pin(std::future::pending())) };
    let questions = Questions::new(Arc::new(|_| Box::pin(std::future::pending())));
    let (mut wire, mut link) = (Wire::new(home, Value::Null, tools, questions), Link::default());
    wire.thread = Some("thread".into());
    wire.send("m1", "One", &mut link);
    let answer = json!({"method": "item/started", "params": {"item": {"type": "agentMessage"}}});
    for line in [accepted("a"), turn("started", "a"), filed("m1"), answer] {
        wire.read(&line, &mut link);
    }
    wire.send("m2", "Two", &mut link);
    (wire, Link::default())
}

fn accepted(turn: &str) -> Value {
    json!({"id": "turn/start", "result": {"turn": {"id": turn}}})
}

fn turn(change: &str, id: &str) -> Value {
    json!({"method": format!("turn/{change}"), "params": {"turn": {"id": id}}})
}

fn filed(id: &str) -> Value {
    json!({"method": "item/completed", "params": {"item": {"type": "userMessage", "clientId": id}}})
}

/// The input of each request that the lines lead to, and the events.
fn after(lines: &[Value]) -> (Vec<Value>, Vec<Event>) {
    let (mut wire, mut link) = steering_late();
    lines.iter().for_each(|line| wire.read(line, &mut link));
    (link.lines.iter().map(|line| line["params"]["input"].clone()).collect(), link.events.into())
}

#[test]
fn a_steer_that_starts_a_turn_before_the_last_has_ended_is_not_sent_twice() {
    assert_eq!(after(&[accepted("b"), turn("completed", "a")]), (vec![], vec![]));
}

#[test]
fn a_steer_that_an_ending_turn_lost_is_sent_again() {
    let again = vec![json!([{"type": "text", "text": "Two"}])];
    assert_eq!(after(&[turn("completed", "a"), accepted("a")]), (again, vec![]));
}

#[test]
fn a_steer_that_an_ending_turn_only_filed_gets_a_turn_of_its_own() {
    let lines = [accepted("a"), filed("m2"), turn("completed", "a")];
    assert_eq!(after(&lines), (vec![json!([])], vec![Event::Delivered("m2".into())]));
}
