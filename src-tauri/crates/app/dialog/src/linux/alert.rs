use gtk::{ResponseType, prelude::*};
use tokio::sync::oneshot::Receiver;

use super::{Frame, dim, heading, paragraph, scrolling};
use crate::words::ALERT_TITLE;

pub fn alert(
    caption: &str,
    title: &str,
    message: &str,
    labels: &[String],
) -> Receiver<Option<usize>> {
    let frame = Frame::new(ALERT_TITLE, 420);
    frame.add(&dim(caption), false);
    frame.add(&heading(title), false);
    let message = scrolling(&paragraph(message), 320);
    frame.add(&message, true);
    for (index, label) in (0..).zip(labels) {
        let button = gtk::Button::with_label(label);
        frame
            .dialog
            .add_action_widget(&button, ResponseType::Other(index));
    }
    // Not on a button, which stray typing would press.
    message.grab_focus();
    frame.show(|response| match response {
        ResponseType::Other(index) => Some(index.into()),
        _ => None,
    })
}
