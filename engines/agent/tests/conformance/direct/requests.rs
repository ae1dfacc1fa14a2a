//! What each service is sent.

use agentworks_agent::{
    Event, Launch,
    Service::{Anthropic, Compatible, OpenAi},
};
use serde_json::{Value, json};

use super::service::{Rig, block, delta, events, refusal, reply, stream};
use crate::toolbox::PNG_START;

fn thinking() -> Vec<Value> {
    let start = json!({"type": "thinking", "thinking": "Hm."});
    block(start, json!({"signature": "sealed"})).into()
}

#[tokio::test]
async fn reasoning_goes_back_with_the_call_that_it_led_to() {
    let item = json!({"type": "reasoning", "encrypted_content": "sealed", "summary": []});
    let detail = |text, signature: Value| json!([{"type": "reasoning.text", "index": 0, "text": text, "signature": signature}]);
    let details = [detail("H", Value::Null), detail("m.", "sealed".into())];
    for (service, reasoning, place, expected) in [
        (
            Anthropic,
            thinking(),
            "/messages/1/content/0",
            json!({"type": "thinking", "thinking": "Hm.", "signature": "sealed"}),
        ),
        (OpenAi, vec![json!({"type": "response.output_item.done", "item": item})], "/input/1", item),
        (
            Compatible,
            vec![delta(json!({"reasoning_content": "Hm."}))],
            "/messages/2/reasoning_content",
            json!("Hm."),
        ),
        (
            Compatible,
            details.map(|details| delta(json!({"reasoning_details": details}))).into(),
            "/messages/2/reasoning_details",
            detail("Hm.", "sealed".into()),
        ),
    ] {
        let rig = Rig::new(service, move |count, _| match count {
            0 => stream([reasoning.clone(), events(service, "", Some(("echo", "{}")), false)].concat()),
            _ => reply(service, "Done.", None, false),
        })
        .await;
        assert_eq!(rig.send("Work.").await.finish().await, Ok(()));
        assert_eq!(rig.last().1.pointer(place), Some(&expected), "{}", rig.last().1);
    }
}

#[tokio::test]
async fn reasoning_that_the_service_no_longer_accepts_is_dropped() {
    let rig = Rig::new(Anthropic, |_, request| match request.to_string().contains("sealed") {
        true => refusal(400, "messages.1.content.0: Invalid `signature` in `thinking` block"),
        false => stream([thinking(), events(Anthropic, "Kept.", None, false)].concat()),
    })
    .await;
    for message in ["One.", "Two."] {
        assert_eq!(rig.send(message).await.finish().await, Ok(()));
    }
    assert_eq!((rig.requests().len(), &rig.last().1["messages"][1]["content"]), (3, &json!("Kept.")));
}

#[tokio::test]
async fn a_model_without_sight_goes_on_without_the_images() {
    let rig = Rig::new(Compatible, |count, request| match request.to_string().contains(PNG_START) {
        true => refusal(404, "No endpoints found that support image input"),
        false => reply(Compatible, "Yes.", (count == 0).then_some(("draw", "{}")), false),
    })
    .await;
    assert_eq!(rig.send("Draw.").await.finish().await, Ok(()));
    assert!(rig.last().1.to_string().contains("images were removed"));
}

#[tokio::test]
async fn anthropic_is_asked_to_cache_the_prompt_and_the_conversation() {
    let rig =
        Rig::new(Anthropic, |count, _| reply(Anthropic, "", (count == 0).then_some(("draw", "{}")), false))
            .await;
    assert_eq!(rig.send("Draw.").await.finish().await, Ok(()));
    let request = rig.last().1;
    let marks =
        [&request["system"][0], &request["messages"][2]["content"][0]].map(|block| &block["cache_control"]);
    assert_eq!(marks, [&json!({"type": "ephemeral"}); 2]);
    assert_eq!(request.to_string().matches("cache_control").count(), 2, "at most four are allowed");
}

#[tokio::test]
async fn each_service_has_a_default_model() {
    for (service, model) in [(Anthropic, "claude-sonnet-5"), (OpenAi, "gpt-6.3-astra")] {
        let rig = Rig::new(service, move |_, _| reply(service, "Hello.", None, false)).await;
        assert_eq!(rig.send("Hello.").await.finish().await, Ok(()));
        let request = rig.last().1;
        assert_eq!((&request["model"], &request["reasoning"]), (&json!(model), &Value::Null));
    }
}

#[tokio::test]
async fn a_compatible_server_gets_no_key_and_nothing_extra_and_may_state_a_cost() {
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 1, "cost": 0.25}});
    let rig = Rig::new(Compatible, move |_, _| {
        stream([delta(json!({"content": "Hi."})), usage.clone(), "[DONE]".into()])
    })
    .await;
    for model in ["qwen3-max", "gpt-6-luna"] {
        let mut agent =
            rig.conversation.start_with(Launch { model: Some(model.into()), ..rig.launch() }).await;
        agent.session.send("m1", "Hello.");
        assert_eq!(agent.finish().await, Ok(()));
        assert!(
            agent
                .events
                .iter()
                .any(|event| matches!(event, Event::Usage(usage) if usage.cost_usd == Some(0.25)))
        );
        let (headers, request) = rig.last();
        assert_eq!((headers.get("authorization"), &request["model"]), (None, &json!(model)));
        let mut fields: Vec<_> = request.as_object().unwrap().keys().collect();
        fields.sort();
        assert_eq!(fields, ["messages", "model", "stream", "stream_options", "tools"]);
    }
}
