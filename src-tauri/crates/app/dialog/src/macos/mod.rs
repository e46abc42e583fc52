//! The dialog on macOS: an `NSAlert` that is shown as a window. Run as a modal one, it would put
//! Stop out of reach.

mod content;
mod events;

use std::{cell::RefCell, rc::Rc, time::Instant};

use content::Content;
use deskhand_tool::Login;
use events::{Clicks, Keys};
use objc2::{MainThreadMarker, rc::Retained};
use objc2_app_kit::{
    NSAlert, NSApplication, NSModalPanelWindowLevel, NSTextField, NSWindowOcclusionState,
};
use objc2_foundation::NSString;

use crate::{Ending, Field, Form, Guard, Reaction, words};

struct Dialog {
    form: Form,
    alert: Retained<NSAlert>,
    content: Content,
    clicks: Retained<Clicks>,
    guard: RefCell<Guard>,
    /// What a key has decided, until the next tick.
    ending: RefCell<Option<Ending>>,
}

/// On the main thread. `done` is called once the dialog has left the screen, and dropped if it
/// failed or was withdrawn.
pub fn show(
    form: Form,
    mut is_withdrawn: impl FnMut() -> bool + 'static,
    done: impl FnOnce(Ending) + 'static,
) {
    let Some(main) = MainThreadMarker::new() else {
        return;
    };
    let Some(dialog) = Dialog::new(&form, main).map(Rc::new) else {
        return;
    };
    let this = dialog.clone();
    let Some(keys) = Keys::watch(dialog.alert.window(), main, move |key| {
        let reaction = this.guard.borrow_mut().key(key, Instant::now());
        this.react(reaction);
        reaction == Reaction::Pass
    }) else {
        return;
    };
    dialog.present(main);
    let mut until_closed = Some((keys, done));
    events::every_tick(main, move || {
        let (ending, is_withdrawn) = (dialog.tick(), is_withdrawn());
        if ending.is_none() && !is_withdrawn {
            return true;
        }
        dialog.alert.window().orderOut(None);
        if let Some(((_keys, done), ending)) = until_closed.take().zip(ending) {
            done(ending);
        }
        false
    });
}

impl Dialog {
    fn new(form: &Form, main: MainThreadMarker) -> Option<Self> {
        let (alert, content) = (NSAlert::new(main), Content::new(form, main)?);
        alert.setMessageText(&NSString::from_str(&form.headline));
        alert.setInformativeText(&NSString::from_str(&form.caption));
        alert.setAccessoryView(Some(&content.view));
        for button in &form.buttons {
            alert.addButtonWithTitle(&NSString::from_str(&button.label));
        }
        if let Some(sign_in) = &form.sign_in {
            alert.setShowsSuppressionButton(true);
            let keep = alert.suppressionButton()?;
            keep.setTitle(&NSString::from_str(words::KEEP));
            keep.setState(sign_in.keep.into());
        }
        alert.layout();
        let clicks = Clicks::new(main);
        for (index, button) in alert.buttons().iter().enumerate() {
            clicks.listen_to(&button, index);
            button.setEnabled(form.buttons.get(index)?.grants.is_none());
            button.setRefusesFirstResponder(true);
            // An alert gives out keys by a button's place and title.
            let key = if form.default == Some(index) {
                "\r"
            } else {
                ""
            };
            button.setKeyEquivalent(&NSString::from_str(key));
        }
        alert.window().setTitle(&NSString::from_str(form.title));
        Some(Self {
            form: form.clone(),
            alert,
            content,
            clicks,
            guard: RefCell::new(Guard::new(form)),
            ending: RefCell::default(),
        })
    }

    fn present(&self, main: MainThreadMarker) {
        let window = self.alert.window();
        window.setLevel(NSModalPanelWindowLevel);
        window.setHidesOnDeactivate(false);
        window.setCanHide(false);
        // Typing that was meant for another window lands here, where it does nothing.
        window.setInitialFirstResponder(Some(&self.content.text));
        window.center();
        // Its successor needs macOS 14.
        #[allow(deprecated)]
        NSApplication::sharedApplication(main).activateIgnoringOtherApps(true);
        window.makeKeyAndOrderFront(None);
        window.orderFrontRegardless();
        window.makeFirstResponder(Some(&self.content.text));
    }

    fn tick(&self) -> Option<Ending> {
        let (now, mut guard) = (Instant::now(), self.guard.borrow_mut());
        let clicked = self.clicks.take();
        if let Some(button) = clicked.filter(|button| guard.is_enabled(*button, now)) {
            self.react(Reaction::Press(button));
        }
        let state = self.alert.window().occlusionState();
        guard.set_visible(state.contains(NSWindowOcclusionState::Visible), now);
        for (index, button) in self.alert.buttons().iter().enumerate() {
            button.setEnabled(guard.is_enabled(index, now));
        }
        self.ending.take()
    }

    fn react(&self, reaction: Reaction) {
        type Input = Option<Retained<NSTextField>>;
        let Content {
            why,
            user,
            password,
            ..
        } = &self.content;
        let text = |field: &Input| {
            field
                .iter()
                .map(|it| it.stringValue().to_string())
                .collect()
        };
        let focus = |field: &Input| {
            self.alert
                .window()
                .makeFirstResponder(Some(field.as_ref()?));
            None
        };
        let keep = self
            .form
            .sign_in
            .as_ref()
            .and_then(|_| self.alert.suppressionButton());
        let is_kept = keep.as_ref().is_some_and(|it| it.state() != 0);
        let is_in_user = user.as_ref().is_some_and(|it| it.currentEditor().is_some());
        let ending = match reaction {
            Reaction::Press(button) => {
                let login = Login {
                    name: text(user),
                    password: text(password),
                    keep: is_kept,
                };
                self.form.ending(button, text(why), login)
            }
            Reaction::Close => Some(Ending::Closed),
            Reaction::AskWhy => focus(why),
            Reaction::Focus(Field::User) => focus(user),
            Reaction::Focus(Field::Password) => focus(password),
            Reaction::Next if is_in_user => focus(password),
            Reaction::ToggleKeep => {
                keep.inspect(|it| it.setState((!is_kept).into()));
                None
            }
            Reaction::Next | Reaction::Swallow | Reaction::Pass => None,
        };
        if let Some(ending) = ending {
            self.ending.borrow_mut().get_or_insert(ending);
        }
    }
}
