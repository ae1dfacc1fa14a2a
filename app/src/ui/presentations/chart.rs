//! A chart as SVG, with its legend and tooltips. Where things go is the chart engine's.

use agentworks_chart::{Chart, Drawing, Form, Label, Mark, Stop, Style};
use leptos::{ev, html, prelude::*};

use crate::{
    tables::{TableView, api::load_chart},
    ui::{
        Workspace,
        kit::{fetched, on_resize, use_fetch},
        table::DataTable,
    },
};

const HEIGHT: f64 = 300.0;

#[component]
pub fn ChartView(workspace: Workspace, id: String, title: String) -> impl IntoView {
    let (source, name) = (TableView { presentation: id.clone(), ..TableView::default() }, title.clone());
    let chart = use_fetch(move || {
        workspace.files_changed.track();
        load_chart(workspace.id(), id.clone())
    });
    let (hidden, shows_data) = (RwSignal::new(Vec::new()), RwSignal::new(false));
    view! {
        {fetched(chart, move |chart| view! { <Plot chart title=title.clone() hidden /> }.into_any())}
        <details on:toggle=move |_| shows_data.set(true)>
            <summary class="muted">"Show the data"</summary>
            {move || shows_data.get().then(|| view! { <DataTable workspace source=source.clone() title=name.clone() /> })}
        </details>
    }
}

/// `hidden` has the names that are switched off in the legend.
#[component]
fn Plot(chart: Chart, title: String, hidden: RwSignal<Vec<String>>) -> impl IntoView {
    let (frame, active) = (NodeRef::<html::Div>::new(), RwSignal::new(None::<usize>));
    let (width, names) = (width_of(frame), chart.legend());
    let legend = if names.len() > 1 || chart.form == Form::Pie { names.clone() } else { Vec::new() };
    let drawn = Memo::new(move |_| {
        let off: Vec<usize> =
            (0..names.len()).filter(|index| hidden.read().contains(&names[*index])).collect();
        let height = HEIGHT.max(chart.least_height(width.get()));
        (chart.draw(width.get(), height, &off), height)
    });
    let stop = move || drawn.read().0.stops.get(active.get()?).cloned();
    let point = move |event: ev::PointerEvent| {
        active.set(drawn.read().0.nearest(event.offset_x().into(), event.offset_y().into()))
    };
    let step = move |event: ev::KeyboardEvent| {
        let (last, now) = (drawn.read().0.stops.len().saturating_sub(1), active.get());
        active.set(match &*event.key() {
            "ArrowRight" | "ArrowDown" => Some(now.map_or(0, |now| last.min(now + 1))),
            "ArrowLeft" | "ArrowUp" => Some(now.map_or(last, |now| now.saturating_sub(1))),
            "Escape" => None,
            _ => return,
        });
        event.prevent_default();
    };
    let entry = move |(colour, name): (usize, String)| {
        let name = StoredValue::new(name);
        let is_on = move || !hidden.read().contains(&name.read_value());
        let switch = move |_| {
            if is_on() {
                hidden.write().push(name.get_value())
            } else {
                hidden.write().retain(|off| *off != *name.read_value())
            }
        };
        view! { <button aria-pressed=move || is_on().to_string() on:click=switch>{swatch(colour)}<span dir="auto">{name.get_value()}</span></button> }
    };
    let tip = move |Stop { x, y, title, lines, .. }| {
        let line = |(colour, name, value): (usize, String, String)| view! { <li>{swatch(colour)}<span class="grow" dir="auto">{name}</span><strong>{value}</strong></li> };
        let across = if x < width.get() / 2.0 {
            format!("left:{:.0}px", x + 14.0)
        } else {
            format!("right:{:.0}px", width.get() - x + 14.0)
        };
        let down = if y < drawn.read().1 / 2.0 {
            format!("top:{y:.0}px")
        } else {
            format!("bottom:{:.0}px", drawn.read().1 - y)
        };
        view! { <div class="tip" style=format!("{across};{down}")><strong dir="auto">{title}</strong><ul>{lines.into_iter().map(line).collect_view()}</ul></div> }
    };
    view! {
        <div class="legend">{legend.into_iter().enumerate().map(entry).collect_view()}</div>
        <div
            class="chart"
            role="group"
            tabindex="0"
            aria-label=format!("{title}. The arrow keys read its values.")
            node_ref=frame
            on:pointermove=point
            on:pointerdown=point
            on:pointerleave=move |event| if event.pointer_type() == "mouse" { active.set(None) }
            on:blur=move |_| active.set(None)
            on:keydown=step
        >
            <svg aria-hidden="true" height=move || drawn.read().1>
                {move || shapes(&drawn.read().0)}
                <path class="highlight" d=move || stop().map(|stop| stop.highlight) />
            </svg>
            {move || (width.get() > 0.0 && drawn.read().0.marks.is_empty()).then(|| view! { <p class="muted">"There is nothing to draw."</p> })}
            <div role="status">{move || stop().map(tip)}</div>
        </div>
    }
}

fn shapes(drawing: &Drawing) -> AnyView {
    let mark = |Mark { path, colour, style }: &Mark| {
        let class = match style {
            Style::Solid => "solid",
            Style::Wash => "wash",
            Style::Line => "line",
            Style::Dots => "dots",
            Style::Slice => "slice",
        };
        view! { <path class=class style=tint(*colour) d=path.clone() /> }
    };
    let label = |Label { x, y, text, anchor }: &Label| view! { <text x=*x y=*y text-anchor=*anchor>{text.clone()}</text> };
    view! {
        <path class="rules" d=drawing.grid.clone() />
        {drawing.marks.iter().map(mark).collect_view()}
        <path class="axes" d=drawing.axes.clone() />
        {drawing.labels.iter().map(label).collect_view()}
    }
    .into_any()
}

fn tint(colour: usize) -> String {
    format!("color:var(--series-{})", colour % 12 + 1)
}

fn swatch(colour: usize) -> impl IntoView {
    view! { <i class="swatch" style=tint(colour)></i> }
}

fn width_of(element: NodeRef<html::Div>) -> Memo<f64> {
    let width = RwSignal::new(0);
    on_resize(element, move || {
        width.set(element.get_untracked().map_or(0, |element| element.client_width()))
    });
    Memo::new(move |_| width.get().into())
}
