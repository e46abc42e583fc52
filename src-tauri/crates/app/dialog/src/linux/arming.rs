//! Keeps stray input from approving.

use std::{
    cell::{Cell, RefCell},
    ops::RangeInclusive,
    time::Instant,
};

use gtk::{
    gdk::{ModifierType, keys},
    glib::{self, Propagation},
    prelude::*,
};

use crate::{guard::Typing, limits::DIALOG_ARMING};

/// The keysyms from Shift_L to Hyper_R. An event's own `is_modifier` is not always set.
const MODIFIER_KEYS: RangeInclusive<u32> = 0xffe1..=0xffee;

/// The buttons work only once the dialog has been on the screen for a while, and then only by a
/// click that begins on them, or by their Alt shortcut after a pause in typing.
pub(super) fn guard(dialog: &gtk::Dialog, allowing: Vec<gtk::Widget>) {
    for button in &allowing {
        button.set_sensitive(false);
        // Tab, then Enter or Space, is ordinary typing in any form.
        button.set_can_focus(false);
        button.set_can_default(false);
    }

    // From the first paint: on a busy machine that can be long after the window is mapped.
    let painted = Cell::new(false);
    dialog.connect_draw(move |_, _| {
        if !painted.replace(true) {
            let allowing = allowing.clone();
            glib::timeout_add_local_once(DIALOG_ARMING, move || {
                allowing
                    .iter()
                    .for_each(|button| button.set_sensitive(true))
            });
        }
        Propagation::Proceed
    });

    let keys_so_far = RefCell::new(Typing::default());
    dialog.connect_key_press_event(move |dialog, key| {
        if MODIFIER_KEYS.contains(&*key.keyval()) {
            return Propagation::Proceed;
        }
        let typing = !keys_so_far.borrow_mut().follows_a_pause(Instant::now());
        // A space would press Deny in mid-sentence, and the rest would land in the user's draft.
        let on_a_button = dialog
            .focused_widget()
            .is_some_and(|it| it.is::<gtk::Button>());
        let presses = on_a_button && key.keyval() == keys::constants::space;
        if presses || typing && key.state().contains(ModifierType::MOD1_MASK) {
            Propagation::Stop
        } else {
            Propagation::Proceed
        }
    });
}

/// Only a click or its shortcut leads into the field.
pub(super) fn enter_on_purpose(field: &gtk::Entry) {
    let enter = |field: &gtk::Entry| {
        field.set_can_focus(true);
        field.grab_focus();
        Propagation::Proceed
    };
    field.set_can_focus(false);
    field.connect_button_press_event(move |field, _| enter(field));
    field.connect_mnemonic_activate(move |field, _| enter(field));
}
