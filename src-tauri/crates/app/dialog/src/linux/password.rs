use deskhand_tool::{Login, PasswordAnswer, PasswordQuestion};
use gtk::{ResponseType, prelude::*};
use tokio::sync::oneshot::Receiver;

use super::{Frame, arming, dim, heading, paragraph, scrolling};
use crate::words::{CHORD, KEEP, PASSWORD, PASSWORD_TITLE, USER};

pub fn password(question: &PasswordQuestion) -> Receiver<PasswordAnswer> {
    let frame = Frame::new(PASSWORD_TITLE, 480);
    if !question.chat.is_empty() {
        frame.add(&dim(&question.asker()), false);
    }
    frame.add(&heading(&question.headline()), false);
    let facts = scrolling(&paragraph(&question.facts().join("\n")), 240);
    frame.add(&facts, true);

    let entry = || gtk::Entry::builder().hexpand(true);
    let user = entry().text(&question.name).build();
    let password = (entry().visibility(false).activates_default(true))
        .input_purpose(gtk::InputPurpose::Password)
        .build();
    let rows = [(USER, &user), (PASSWORD, &password)];
    let rows = &rows[usize::from(question.realm.is_none())..];
    let grid = gtk::Grid::builder()
        .row_spacing(8)
        .column_spacing(12)
        .build();
    for (row, (words, field)) in (0..).zip(rows) {
        let caption = gtk::Label::with_mnemonic(&format!("_{words}"));
        caption.set_xalign(0.0);
        caption.set_mnemonic_widget(Some(*field));
        field.set_placeholder_text(Some(&format!(
            "Click here, or press {CHORD}{}",
            &words[..1]
        )));
        arming::enter_on_purpose(field);
        grid.attach(&caption, 0, row, 1, 1);
        grid.attach(*field, 1, row, 1, 1);
    }
    let keep = gtk::CheckButton::with_mnemonic(&format!("_{KEEP}"));
    keep.set_active(question.keep);
    keep.set_can_focus(false);
    grid.attach(&keep, 1, 2, 1, 1);
    frame.add(&grid, false);

    frame.dialog.add_button("_Cancel", ResponseType::Cancel);
    let sign_in = frame.dialog.add_button("_Sign in", ResponseType::Accept);
    frame.dialog.set_default_response(ResponseType::Accept);
    sign_in.set_sensitive(false);
    password.connect_changed(move |it| sign_in.set_sensitive(it.text_length() > 0));
    // From the user name, Tab and Enter lead on.
    let next = password.clone();
    user.connect_has_focus_notify(move |_| next.set_can_focus(true));
    let next = password.clone();
    user.connect_activate(move |_| next.grab_focus());
    arming::guard(&frame.dialog, Vec::new());

    // Typing that was meant for another window lands here, and is sent to no site.
    facts.grab_focus();
    frame.show(move |response| match response {
        ResponseType::Accept => PasswordAnswer::Given(Login {
            name: user.text().into(),
            password: password.text().into(),
            keep: keep.is_active(),
        }),
        _ => PasswordAnswer::Cancelled,
    })
}
