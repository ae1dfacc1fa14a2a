//! Where the reader is in the transcript: at its end, at a found message, or wherever they scrolled to.

use leptos::{html, prelude::*};

use super::Chat;
use crate::{
    sessions::{Key, api::load_turns},
    ui::{
        Address,
        kit::{Toaster, on_resize},
    },
};

const NEAR_THE_END: i32 = 24;
const NEAR_THE_TOP: i32 = 400;

#[derive(Clone, Copy)]
pub struct Scroll {
    pub element: NodeRef<html::Div>,
    pub content: NodeRef<html::Div>,
    /// The end is kept in view, until the reader scrolls up.
    pub following: RwSignal<bool>,
    chat: Chat,
    last_top: StoredValue<i32>,
    is_loading: StoredValue<bool>,
    toaster: Toaster,
}

pub fn anchor((seq, number): Key) -> String {
    format!("entry-{seq}-{number}")
}

impl Scroll {
    pub fn new(chat: Chat) -> Self {
        let this = Self {
            element: NodeRef::new(),
            content: NodeRef::new(),
            following: RwSignal::new(true),
            chat,
            last_top: StoredValue::new(0),
            is_loading: StoredValue::new(false),
            toaster: Toaster::get(),
        };
        Effect::new(move || {
            if !chat.outbox.is_empty() {
                this.following.set(true);
            }
        });
        let keep_up = move || {
            if let Some(element) = this.element.get_untracked().filter(|_| this.following.get_untracked()) {
                element.set_scroll_top(element.scroll_height());
            }
        };
        Effect::new(move |_| this.following.get().then(keep_up));
        on_resize(this.element, keep_up);
        on_resize(this.content, keep_up);
        let found = Address::current().watch("at");
        Effect::new(move |_| found.read().parse().map(|seq| this.load_earlier(Some(seq))).ok());
        this
    }

    pub fn moved(self) {
        let Some(element) = self.element.get_untracked() else { return };
        let top = element.scroll_top();
        let went_up = top < std::mem::replace(&mut self.last_top.write_value(), top);
        // New text also puts the end out of view, so only a move upwards counts as leaving it.
        let is_at_end = element.scroll_height() - top - element.client_height() < NEAR_THE_END;
        if (is_at_end || went_up) && self.following.get_untracked() != is_at_end {
            self.following.set(is_at_end);
        }
        if went_up && top < NEAR_THE_TOP {
            self.load_earlier(None);
        }
    }

    /// Adds the turns before those shown, without moving the view. With `reach`, it adds as many as it takes to
    /// show that event, and goes there.
    pub fn load_earlier(self, reach: Option<i64>) {
        let transcript = self.chat.transcript;
        let end = transcript.read_untracked().earlier.filter(|end| reach.is_none_or(|reach| reach <= *end));
        if end.is_none() || (self.is_loading.get_value() && reach.is_none()) {
            return reach.into_iter().for_each(|seq| self.show(seq));
        }
        self.is_loading.set_value(true);
        let session = self.chat.workspace.session();
        self.toaster.attempt(async move {
            let earlier = load_turns(session, end, reach).await;
            let Some(element) = self.element.try_get_untracked().flatten() else { return Ok(()) };
            self.is_loading.set_value(false);
            let below = element.scroll_height() - element.scroll_top();
            // A rewind may have replaced the transcript meanwhile.
            if transcript.read_untracked().earlier == end {
                transcript.write().prepend(earlier?);
                request_animation_frame(move || element.set_scroll_top(element.scroll_height() - below));
            }
            reach.into_iter().for_each(|seq| self.show(seq));
            Ok(())
        });
    }

    fn show(self, seq: i64) {
        let key = self
            .chat
            .transcript
            .read_untracked()
            .entries
            .iter()
            .map(|entry| entry.key)
            .rfind(|key| key.0 <= seq);
        self.following.set(false);
        request_animation_frame(move || {
            if let Some(entry) = key.and_then(|key| document().get_element_by_id(&anchor(key))) {
                entry.scroll_into_view();
                let _ = entry.set_attribute("data-found", "");
            }
        });
    }
}
