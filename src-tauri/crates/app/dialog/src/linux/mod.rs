//! The dialogs on Linux, in GTK.

mod alert;
mod approval;
mod arming;
mod look;
mod password;
mod pictures;
mod place;
mod preview;

use gtk::{gdk, glib, prelude::*};
use tokio::sync::{mpsc, oneshot};

pub use alert::alert;
pub use approval::approval;
pub use password::password;

struct Frame {
    dialog: gtk::Dialog,
    is_dark: bool,
}

impl Frame {
    /// Not modal and not tied to the main window: Stop stays in reach, and the dialog shows even
    /// when that window is minimised.
    fn new(title: &str, width: i32) -> Self {
        let dialog = gtk::Dialog::builder()
            .title(title)
            .default_width(width)
            .window_position(gtk::WindowPosition::Center)
            .type_hint(gdk::WindowTypeHint::Dialog)
            .border_width(16)
            .build();
        dialog.set_keep_above(true);
        dialog.content_area().set_spacing(10);
        let is_dark = look::apply(&dialog);
        Self { dialog, is_dark }
    }

    fn add(&self, widget: &impl IsA<gtk::Widget>, grows: bool) {
        self.dialog
            .content_area()
            .pack_start(widget, grows, true, 0);
    }

    /// It answers at most once, and only after it has left the screen.
    fn show<T: 'static>(
        self,
        answer_for: impl Fn(gtk::ResponseType) -> T + 'static,
    ) -> oneshot::Receiver<T> {
        let (mut answer, answered) = oneshot::channel();
        let (respond, mut responses) = mpsc::unbounded_channel();
        let asker = place::asker();
        asker
            .iter()
            .for_each(|window| place::beside(&self.dialog, window));
        // A window manager would give the focus to one that is in its list of windows.
        let quick = asker.filter(|window| window.is_active() && window.skips_taskbar_hint());
        self.dialog.connect_response(move |dialog, response| {
            let _ = respond.send(answer_for(response));
            dialog.hide();
            quick
                .iter()
                .filter(|it| it.is_visible())
                .for_each(GtkWindowExt::present);
            // Input may resume as soon as the answer is known, so the server must have unmapped it.
            dialog.display().sync();
        });
        self.dialog.show_all();
        self.dialog.present();
        glib::spawn_future_local(async move {
            tokio::select! {
                Some(first) = responses.recv() => drop(answer.send(first)),
                () = answer.closed() => self.dialog.hide(),
            }
            // Nothing can answer any more, and a dialog's own `close` only hides it.
            #[allow(unsafe_code)]
            // SAFETY: no widget of the dialog is used after this.
            unsafe {
                self.dialog.destroy();
            }
        });
        answered
    }
}

/// Plain text, never markup.
fn paragraph(text: &str) -> gtk::Label {
    gtk::Label::builder()
        .label(text)
        .wrap(true)
        .wrap_mode(gtk::pango::WrapMode::WordChar)
        .max_width_chars(40)
        .xalign(0.0)
        .yalign(0.0)
        .build()
}

fn dim(text: &str) -> gtk::Label {
    let line = paragraph(text);
    line.style_context().add_class("faint");
    line
}

fn heading(text: &str) -> gtk::Label {
    let heading = paragraph(text);
    let style = gtk::pango::AttrList::new();
    style.insert(gtk::pango::AttrFloat::new_scale(1.3));
    style.insert(gtk::pango::AttrInt::new_weight(gtk::pango::Weight::Bold));
    heading.set_attributes(Some(&style));
    heading.set_ellipsize(gtk::pango::EllipsizeMode::End);
    heading.set_lines(3);
    heading
}

/// However long the content, the buttons below stay on the screen.
fn scrolling(content: &impl IsA<gtk::Widget>, most_height: i32) -> gtk::ScrolledWindow {
    let scroller = gtk::ScrolledWindow::builder()
        .hscrollbar_policy(gtk::PolicyType::Never)
        .overlay_scrolling(false)
        .propagate_natural_height(true)
        .max_content_height(most_height)
        .build();
    scroller.add(content);
    scroller
}

fn set_accessible_name(widget: &impl IsA<gtk::Widget>, name: &str) {
    if let Some(accessible) = widget.accessible() {
        accessible.set_name(name);
    }
}
