//! What each project has used.

use leptos::prelude::*;

use crate::{paths, sessions::ProjectUsage, words};

#[component]
pub fn Usage(usage: Vec<ProjectUsage>) -> impl IntoView {
    let row = |usage: ProjectUsage| {
        let cost = match usage.turns_without_cost {
            0 => words::dollars(usage.cost_usd),
            unknown if unknown == usage.turns => "Not known".into(),
            _ => format!(
                "{}, for {} of the turns",
                words::dollars(usage.cost_usd),
                usage.turns - usage.turns_without_cost
            ),
        };
        let counts = [usage.turns, usage.input_tokens, usage.output_tokens]
            .map(|count| view! { <td>{words::count(count)}</td> });
        view! {
            <tr>
                <th scope="row"><a href=paths::project(&usage.product, &usage.project_id) dir="auto">{usage.title}</a></th>
                {counts}
                <td>{cost}</td>
            </tr>
        }
    };
    let heads = ["Project", "Turns", "Tokens in", "Tokens out", "Cost"]
        .map(|name| view! { <th scope="col">{name}</th> });
    let content = match usage.is_empty() {
        true => view! { <p class="muted">"Tokens and cost appear here once the assistant has worked in a project."</p> }.into_any(),
        false => view! {
            <p class="muted">"Cost is an estimate, from the provider or from the prices that you gave it above."</p>
            <table class="figures"><thead><tr>{heads}</tr></thead><tbody>{usage.into_iter().map(row).collect_view()}</tbody></table>
        }
        .into_any(),
    };
    view! { <section class="section" aria-label="Usage"><h2>"Usage"</h2>{content}</section> }
}
