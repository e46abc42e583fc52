use deskhand_protocol::Lasting;
use deskhand_tool::{Answer, Question};
use gtk::{ResponseType, prelude::*};
use tokio::sync::oneshot::Receiver;

use super::{Frame, arming, dim, heading, paragraph, pictures, preview, scrolling};
use crate::words::{APPROVAL_TITLE, WHY, label, rules_caption, shortcuts};

pub fn approval(question: &Question) -> Receiver<Answer> {
    let frame = Frame::new(APPROVAL_TITLE, 640);
    let top = column(2);
    question.asker().inspect(|asker| top.add(&dim(asker)));
    top.add(&heading(&question.headline()));
    frame.add(&top, false);
    let pictures = pictures::strip(question).inspect(|strip| frame.add(strip, false));
    let taken = pictures.map_or(0, |_| pictures::HEIGHT);
    let preview = preview::view(&question.lines(), preview::HEIGHT - taken);
    frame.add(&preview, true);
    if !question.offers().is_empty() {
        let rules = column(2);
        rules.add(&dim(&rules_caption(question)));
        rules.add(&scrolling(
            &paragraph(&question.offer_lines().join("\n")),
            96,
        ));
        frame.add(&rules, false);
    }
    let reason = gtk::Entry::builder().activates_default(true).build();
    if question.chat.is_some() {
        frame.add(&reason_row(&reason), false);
    }
    frame.add(&dim(&shortcuts(question)), false);

    frame.dialog.add_button("_Deny", ResponseType::Reject);
    frame.dialog.set_default_response(ResponseType::Reject);
    let choices = question.choices();
    let allowing = (0..).zip(choices).map(|(index, lasting)| {
        let (before, after) = label(*lasting).split_at(shortcut_at(*lasting));
        frame
            .dialog
            .add_button(&format!("{before}_{after}"), ResponseType::Other(index))
    });
    arming::guard(&frame.dialog, allowing.collect());

    // Typing that was meant for another window lands here, where it does nothing.
    preview.child().inspect(WidgetExt::grab_focus);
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
    let row = column(4);
    row.add(&caption);
    row.add(reason);
    row
}

/// Where the letter stands that, with Alt, presses the button.
fn shortcut_at(lasting: Lasting) -> usize {
    match lasting {
        Lasting::Once => "Allow ".len(),
        Lasting::Chat => "Allow for this ".len(),
        Lasting::Always => 0,
    }
}
