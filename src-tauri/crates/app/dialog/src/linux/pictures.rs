//! Pictures of the targets, side by side.

use deskhand_tool::{Description, Question};
use gtk::{gdk_pixbuf::Pixbuf, prelude::*};

use super::set_accessible_name;

/// What a picture takes of the dialog's height, at most.
pub(super) const HEIGHT: i32 = 160;

pub(super) fn strip(question: &Question) -> Option<gtk::ScrolledWindow> {
    let row = gtk::Box::new(gtk::Orientation::Horizontal, 8);
    row.set_halign(gtk::Align::Center);
    let items = question.items.iter();
    for picture in items.filter_map(|item| picture(&item.description)) {
        row.add(&picture);
    }
    row.children().first()?;
    let scroller = gtk::ScrolledWindow::builder()
        .vscrollbar_policy(gtk::PolicyType::Never)
        .overlay_scrolling(false)
        .build();
    scroller.add(&row);
    Some(scroller)
}

fn picture(description: &Description) -> Option<gtk::Frame> {
    let bytes = description.illustration.0.as_ref()?.bytes.clone();
    let image =
        gtk::Image::from_pixbuf(Some(&Pixbuf::from_read(std::io::Cursor::new(bytes)).ok()?));
    set_accessible_name(&image, "The target");
    let frame = gtk::Frame::builder().valign(gtk::Align::Center).build();
    frame.add(&image);
    Some(frame)
}
