use deskhand_tool::{Answer, Question};
use gtk::{ResponseType, prelude::*};
use tokio::sync::oneshot::Receiver;

use super::{
    Frame, arming, dim, heading, paragraph, pictures,
    preview::{self, Preview},
    scrolling,
};
use crate::{
    form::labelled,
    words::{self, APPROVAL_TITLE, DETAILS, OFFERS, WHY},
};

const WIDTH: i32 = 580;

pub fn approval(question: &Question) -> Receiver<Answer> {
    let frame = Frame::new(APPROVAL_TITLE, WIDTH);
    let home = words::home();
    let top = column(2);
    question.asker().inspect(|asker| top.add(&dim(asker)));
    top.add(&heading(&question.headline()));
    frame.add(&top, false);
    let pictures = pictures::strip(question).inspect(|strip| frame.add(strip, false));
    let taken = pictures.map_or(0, |_| pictures::HEIGHT);
    let lines = question.lines(home.as_deref());
    let preview = Preview::new(&lines, (WIDTH - 40, preview::HEIGHT - taken), frame.is_dark);
    frame.add(&preview.scroller, true);
    let offers = words::offers(question, home.as_deref());
    if !offers.is_empty() {
        let rules = column(2);
        rules.style_context().add_class("offers");
        rules.add(&dim(OFFERS));
        let text = paragraph(&offers.join("\n"));
        // What scrolls is at least as high as its scroll bar.
        match offers.len() <= 3 && offers.concat().len() <= 160 {
            true => rules.add(&text),
            false => rules.add(&scrolling(&text, 76)),
        }
        frame.add(&rules, false);
    }
    words::ending(question).inspect(|words| frame.add(&paragraph(words), false));
    let reason = gtk::Entry::builder()
        .activates_default(true)
        .hexpand(true)
        .build();
    if question.chat.is_some() {
        frame.add(&reason_row(&reason), false);
    }
    let foot = gtk::Box::new(gtk::Orientation::Horizontal, 8);
    let shortcuts = dim(&words::shortcuts(question));
    shortcuts.style_context().add_class("small");
    shortcuts.set_valign(gtk::Align::Center);
    foot.pack_start(&shortcuts, true, true, 0);
    let details = labelled(DETAILS, question.details(home.as_deref()));
    if !details.is_empty() {
        // They join the preview, so that the buttons stay where they are.
        let switch = gtk::ToggleButton::with_mnemonic(&with_mnemonic(DETAILS, 'T'));
        switch.set_can_focus(false);
        let preview = preview.clone();
        switch.connect_toggled(move |it| {
            preview.show_after(if it.is_active() { &details } else { &[] })
        });
        foot.add(&switch);
    }
    frame.add(&foot, false);

    let deny = frame.dialog.add_button("_Deny", ResponseType::Reject);
    frame.dialog.set_default_response(ResponseType::Reject);
    let choices = question.choices();
    let allowing = (0..).zip(choices).map(|(index, lasting)| {
        let label = with_mnemonic(&words::label(question, *lasting), words::key(*lasting));
        let button = frame.dialog.add_button(&label, ResponseType::Other(index));
        if index == 0 {
            button.style_context().add_class("suggested-action");
        }
        button
    });
    arming::guard(&frame.dialog, allowing.collect());
    // Each as wide as its words, or the longest would widen the dialog over the chat.
    if let Some(row) = deny.parent().and_downcast::<gtk::ButtonBox>() {
        row.foreach(|button| row.set_child_non_homogeneous(button, true));
    }

    // Typing that was meant for another window lands here, where it does nothing.
    preview.scroller.child().inspect(WidgetExt::grab_focus);
    frame.show(move |response| match response {
        ResponseType::Other(index) if let Some(lasting) = choices.get(usize::from(index)) => {
            Answer::Allow(*lasting)
        }
        ResponseType::Reject => Answer::Deny(reason.text().into()),
        _ => Answer::Deny(String::new()),
    })
}

fn column(spacing: i32) -> gtk::Box {
    gtk::Box::new(gtk::Orientation::Vertical, spacing)
}

/// What is typed here goes to the model's provider, so only a click or Alt+W leads into it, never
/// the Tab between a name and a password that were meant for another window.
fn reason_row(reason: &gtk::Entry) -> gtk::Box {
    arming::enter_on_purpose(reason);
    let caption = dim("");
    caption.set_text_with_mnemonic(&WHY.replace("why", "_why"));
    caption.set_mnemonic_widget(Some(reason));
    caption.set_line_wrap(false);
    caption.set_valign(gtk::Align::Center);
    let row = gtk::Box::new(gtk::Orientation::Horizontal, 8);
    row.add(&caption);
    row.add(reason);
    row
}

/// Marks the letter that, with Alt, presses the button: at the start of a word, if one has it.
fn with_mnemonic(label: &str, key: char) -> String {
    let capitals = format!(" {}", label.to_ascii_uppercase());
    let at = (capitals.find(&format!(" {key}"))).or_else(|| capitals[1..].find(key));
    let (before, after) = label.split_at(at.unwrap_or(0));
    format!("{before}_{after}")
}
