//! The renderers that only show their payload.

use icondata_lu::{LuCheck, LuCircle, LuCircleAlert, LuCircleCheck, LuFile, LuInfo, LuTriangleAlert, LuX};
use leptos::prelude::*;

use crate::{
    presentations::{Presentation, Resource, payloads::*},
    sessions::markdown::to_html,
    ui::kit::Icon,
    words,
};

pub fn markdown(text: &str) -> AnyView {
    view! { <div class="answer" dir="auto" inner_html=to_html(text)></div> }.into_any()
}

pub fn file(resource: &Resource) -> AnyView {
    view! { <a class="row" href=resource.url.clone() download=resource.name.clone()><Icon icon=LuFile /><span dir="auto">{resource.name.clone()}</span></a> }.into_any()
}

/// For a kind, or a version of one, from a later release.
pub fn unknown(one: &Presentation) -> AnyView {
    view! {
        <p class="muted">"This version of the app cannot show it."</p>
        {one.resources.iter().map(file).collect_view()}
        <details><summary>"What it holds"</summary><pre tabindex="0">{format!("{:#}", one.payload)}</pre></details>
    }
    .into_any()
}

pub fn metrics(Metrics { metrics, .. }: Metrics) -> AnyView {
    let metric = |Metric { label, value, unit, change, good }| {
        let (figure, unit) = (
            value.as_f64().map_or_else(|| in_words(&value), agentworks_chart::format_number),
            unit.unwrap_or_default(),
        );
        let lacks_a_digit = ["$", "€", "£"].contains(&&*unit)
            && value.is_number()
            && figure.rsplit_once('.').is_some_and(|(_, cents)| cents.len() == 1);
        let figure = figure + if lacks_a_digit { "0" } else { "" };
        let (figure, unit) = match (&*unit, figure.strip_prefix(['-', '−'])) {
            ("$" | "€" | "£", Some(size)) => (format!("−{unit}{size}"), String::new()),
            ("$" | "€" | "£", None) => (format!("{unit}{figure}"), String::new()),
            _ => (figure, unit),
        };
        view! {
            <div>
                <dt dir="auto">{label}</dt>
                <dd><strong>{figure}</strong><span>{unit}</span></dd>
                {change.map(|change| view! { <dd class="change" class:good=good == Some(true) class:bad=good == Some(false) dir="auto">{change}</dd> })}
            </div>
        }
    };
    view! { <dl class="metrics">{metrics.into_iter().map(metric).collect_view()}</dl> }.into_any()
}

pub fn cards(Cards { cards, .. }: Cards, one: &Presentation) -> AnyView {
    let card = |(index, Card { title, text, url, badge, .. })| {
        let picture = one
            .resource(&format!("image-{index}"))
            .map(|image| view! { <img src=image.url.clone() alt="" loading="lazy" /> });
        let title = match url.filter(|url| url.starts_with("https://") || url.starts_with("http://")) {
            Some(url) => {
                view! { <a href=url.clone() title=url target="_blank" rel="noopener noreferrer">{title}</a> }
                    .into_any()
            }
            None => title.into_any(),
        };
        view! { <li>{picture}<div class="row"><h3 class="grow" dir="auto">{title}</h3>{badge.map(|text| view! { <span class="badge">{text}</span> })}</div>{text.as_deref().map(markdown)}</li> }
    };
    view! { <ul class="cards">{cards.into_iter().enumerate().map(card).collect_view()}</ul> }.into_any()
}

pub fn task(Task { state, done, total, unit, steps, .. }: Task, title: String) -> AnyView {
    let count = done.zip(total).map(|(done, total)| {
        format!(
            ", {} of {} {}",
            words::count(done.into()),
            words::count(total.into()),
            unit.unwrap_or_default()
        )
    });
    let step = |TaskStep { label, state }| view! { <li>{stage(state, label, true)}</li> };
    view! {
        {stage(state, count.unwrap_or_default(), false)}
        {done.zip(total).map(|(done, total)| view! { <progress value=done max=total aria-label=title></progress> })}
        <ul class="steps">{steps.into_iter().map(step).collect_view()}</ul>
    }
    .into_any()
}

/// A step's state is seen by its icon, and said only to a screen reader.
fn stage(state: TaskState, text: String, is_step: bool) -> AnyView {
    let (class, icon, word) = match state {
        TaskState::Pending => ("activity", Some(LuCircle), "Not started"),
        TaskState::Running => ("activity running", None, "In progress"),
        TaskState::Done => ("activity done", Some(LuCheck), "Done"),
        TaskState::Failed => ("activity failed", Some(LuX), "Failed"),
    };
    let icon = icon.map_or_else(
        || view! { <i class="spinner"></i> }.into_any(),
        |icon| view! { <Icon icon /> }.into_any(),
    );
    view! { <div class=class>{icon}<span dir="auto"><span class:visually-hidden=is_step>{word}</span>{text}</span></div> }.into_any()
}

pub fn notification(Notification { level, text }: Notification) -> AnyView {
    let (class, icon, word) = match level {
        Level::Info => ("notice", LuInfo, "Note"),
        Level::Success => ("notice good", LuCircleCheck, "Success"),
        Level::Warning => ("notice warning", LuTriangleAlert, "Warning"),
        Level::Error => ("notice bad", LuCircleAlert, "Error"),
    };
    view! { <div class=class><Icon icon /><span class="visually-hidden">{word}</span>{markdown(&text)}</div> }
        .into_any()
}
