//! What a product's crate adds to the shared screens.

use icondata_core::Icon;
use leptos::prelude::*;

use super::{Workspace, files};

#[derive(Clone, Copy)]
pub struct Surface {
    pub product: &'static str,
    pub icon: Icon,
    /// Ways to begin, shown on the Projects page (with no workspace) and in an empty conversation.
    pub starter: fn(Option<Workspace>) -> AnyView,
    /// The product's own dialogs, which stay mounted whichever panel is open.
    pub dialogs: fn(Option<Workspace>) -> AnyView,
    pub panels: &'static [Panel],
}

/// A tab beside the conversation. A manifest chooses and orders them by id.
#[derive(Clone, Copy)]
pub struct Panel {
    pub id: &'static str,
    pub title: &'static str,
    pub icon: Icon,
    /// The kind of presentation that it shows, so that the conversation can link to it.
    pub presents: Option<&'static str>,
    pub view: fn(Workspace) -> AnyView,
}

static PLATFORM_PANELS: [Panel; 1] =
    [Panel { id: "files", title: "Files", icon: icondata_lu::LuFolder, presents: None, view: files::panel }];

impl Surface {
    pub const PLAIN: Self = Self {
        product: "",
        icon: icondata_lu::LuSparkles,
        starter: |_| ().into_any(),
        dialogs: |_| ().into_any(),
        panels: &[],
    };

    /// The product's surface, or the plain one if it has no crate.
    pub(super) fn of(product: &str) -> Self {
        let surfaces: &[Self] = use_context::<&'static [Self]>().unwrap_or_default();
        surfaces.iter().find(|surface| surface.product == product).copied().unwrap_or(Self::PLAIN)
    }

    pub fn panel(&self, id: &str) -> Option<Panel> {
        self.panels.iter().chain(&PLATFORM_PANELS).find(|panel| panel.id == id).copied()
    }
}
