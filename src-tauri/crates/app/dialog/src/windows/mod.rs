//! The dialog on Windows: the system's dialog box, on a thread of its own so that Stop stays in
//! reach. Not a task dialog, which cannot scroll its text and gives no say over keys.

mod template;
mod window;

use std::{thread, time::Instant};

use deskhand_tool::Login;
use template::{
    FIRST_BUTTON, FIRST_PICTURE, HEADLINE, KEEP, MOST_PICTURES, PASSWORD, RULES, TEXT, USER, WHY,
};
use window::{Event, Window};
use windows_sys::Win32::UI::WindowsAndMessaging::IDCANCEL;

use crate::{Ending, Field, Form, Guard, Reaction};

/// `done` is called once the dialog has left the screen, and dropped if it failed or was withdrawn.
pub fn show(
    form: Form,
    is_withdrawn: impl FnMut() -> bool + Send + 'static,
    done: impl FnOnce(Ending) + Send + 'static,
) {
    let _ = thread::Builder::new().spawn(move || run(&form, is_withdrawn).map(done));
}

fn run(form: &Form, mut is_withdrawn: impl FnMut() -> bool) -> Option<Ending> {
    let window = open(form)?;
    let mut guard = Guard::new(form);
    while !is_withdrawn() {
        let now = Instant::now();
        guard.set_visible(window.is_visible(), now);
        for (button, id) in (0..form.buttons.len()).zip(FIRST_BUTTON..) {
            window.enable(id, guard.is_enabled(button, now));
        }
        let reaction = match window.next_event()? {
            Event::Clicked(id) if i32::from(id) == IDCANCEL => Reaction::Close,
            Event::Clicked(id) => (id.checked_sub(FIRST_BUTTON).map(usize::from))
                .filter(|button| guard.is_enabled(*button, now))
                .map_or(Reaction::Swallow, Reaction::Press),
            Event::Key(key, message) => {
                let reaction = guard.key(key, Instant::now());
                if reaction == Reaction::Pass {
                    window.pass_on(&message, &[TEXT, RULES, WHY, USER, PASSWORD]);
                }
                reaction
            }
            Event::Other => Reaction::Swallow,
        };
        match reaction {
            Reaction::Press(button) => {
                let login = Login {
                    name: window.text(USER),
                    password: window.text(PASSWORD),
                    keep: window.is_checked(KEEP),
                };
                if let Some(ending) = form.ending(button, window.text(WHY), login) {
                    return Some(ending);
                }
            }
            Reaction::Close => return Some(Ending::Closed),
            Reaction::AskWhy => window.focus(WHY),
            Reaction::Focus(Field::User) => window.focus(USER),
            Reaction::Focus(Field::Password) => window.focus(PASSWORD),
            Reaction::Next if window.has_focus(USER) => window.focus(PASSWORD),
            Reaction::ToggleKeep => window.check(KEEP, !window.is_checked(KEEP)),
            Reaction::Next | Reaction::Swallow | Reaction::Pass => {}
        }
    }
    None
}

/// Not at all, rather than with a part of its text.
fn open(form: &Form) -> Option<Window> {
    let mut window = Window::new(form)?;
    window.set_font(HEADLINE, "Segoe UI Semibold", 10);
    for (id, text) in [(TEXT, Some(&form.text)), (RULES, form.rules.as_ref())] {
        if let Some(text) = text {
            window.set_font(id, "Consolas", 8);
            window.set_text(id, &text.replace('\n', "\r\n"))?;
        }
    }
    for (picture, id) in (form.pictures.iter().take(MOST_PICTURES)).zip(FIRST_PICTURE..) {
        if let Ok(pixels) = image::load_from_memory(&picture.bytes) {
            window.set_picture(id, pixels);
        }
    }
    if let Some(sign_in) = &form.sign_in {
        window.check(KEEP, sign_in.keep);
        if let Some(user) = &sign_in.user {
            window.set_text(USER, user)?;
        }
    }
    window.present();
    // Typing that was meant for another window lands here, where it does nothing.
    window.focus(TEXT);
    Some(window)
}
