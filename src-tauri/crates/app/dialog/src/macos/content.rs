//! What stands between an alert's headline and its buttons.

use objc2::{AnyThread, MainThreadMarker, rc::Retained};
use objc2_app_kit::{
    NSBorderType, NSFont, NSImage, NSImageView, NSSecureTextField, NSTextField, NSTextView, NSView,
};
use objc2_foundation::{NSData, NSPoint, NSRect, NSSize, NSString};

use crate::{Form, words};

const WIDTH: f64 = 600.0;
const GAP: f64 = 8.0;
/// Shared by the pictures, the text and the rules, so that the buttons fit a small screen.
const CONTENT_HEIGHT: f64 = 300.0;
const PICTURE_HEIGHT: f64 = 110.0;
const RULES_HEIGHT: f64 = 60.0;

pub struct Content {
    pub view: Retained<NSView>,
    pub text: Retained<NSTextView>,
    pub why: Option<Retained<NSTextField>>,
    pub user: Option<Retained<NSTextField>>,
    pub password: Option<Retained<NSTextField>>,
}

/// Filled from the bottom, where AppKit's coordinates begin.
struct Column {
    view: Retained<NSView>,
    height: f64,
    main: MainThreadMarker,
}

impl Content {
    pub fn new(form: &Form, main: MainThreadMarker) -> Option<Self> {
        let mut column = Column {
            view: NSView::new(main),
            height: 0.0,
            main,
        };
        let shortcuts = NSTextField::labelWithString(&NSString::from_str(&form.shortcuts), main);
        shortcuts.setFont(Some(&NSFont::systemFontOfSize(11.0)));
        column.row(&[&shortcuts], 16.0);
        let plain = |text| NSTextField::textFieldWithString(&NSString::from_str(text), main);
        let why = form.asks_why.then(|| column.field(plain(""), words::WHY));
        let sign_in = form.sign_in.as_ref();
        let password = sign_in.map(|_| NSSecureTextField::new(main).into_super());
        let password = password.map(|field| column.field(field, words::PASSWORD));
        let user = sign_in.and_then(|it| it.user.as_deref());
        let user = user.map(|name| column.field(plain(name), words::USER));
        let mut left_over = CONTENT_HEIGHT / if sign_in.is_some() { 3.0 } else { 1.0 };
        if let Some(rules) = &form.rules {
            column.reading(rules, RULES_HEIGHT)?;
            left_over -= RULES_HEIGHT;
        }
        let pictures = form.pictures.iter().filter_map(|picture| {
            let file = NSData::with_bytes(&picture.bytes);
            let image = NSImage::initWithData(NSImage::alloc(), &file)?;
            Some(NSImageView::imageViewWithImage(&image, main))
        });
        let pictures: Vec<_> = pictures.collect();
        let pictures: Vec<&NSView> = pictures.iter().map(|view| -> &NSView { view }).collect();
        left_over -= pictures.first().map_or(0.0, |_| PICTURE_HEIGHT);
        let text = column.reading(&form.text, left_over)?;
        if !pictures.is_empty() {
            column.row(&pictures, PICTURE_HEIGHT);
        }
        let view = column.view;
        view.setFrameSize(NSSize::new(WIDTH, column.height - GAP));
        Some(Self {
            view,
            text,
            why,
            user,
            password,
        })
    }
}

impl Column {
    fn row(&mut self, views: &[&NSView], height: f64) {
        let step = (WIDTH + GAP) / views.len() as f64;
        for (index, view) in views.iter().enumerate() {
            let corner = NSPoint::new(index as f64 * step, self.height);
            view.setFrame(NSRect::new(corner, NSSize::new(step - GAP, height)));
            self.view.addSubview(view);
        }
        self.height += height + GAP;
    }

    fn field(&mut self, field: Retained<NSTextField>, placeholder: &str) -> Retained<NSTextField> {
        field.setPlaceholderString(Some(&NSString::from_str(placeholder)));
        self.row(&[&field], 24.0);
        field
    }

    /// Plain text that scrolls.
    fn reading(&mut self, text: &str, height: f64) -> Option<Retained<NSTextView>> {
        let scroller = NSTextView::scrollableTextView(self.main);
        scroller.setBorderType(NSBorderType::BezelBorder);
        self.row(&[&scroller], height);
        let view = scroller.documentView()?.downcast::<NSTextView>().ok()?;
        view.setRichText(false);
        view.setEditable(false);
        view.setString(&NSString::from_str(text));
        view.setFont(Some(&*NSFont::userFixedPitchFontOfSize(11.0)?));
        Some(view)
    }
}
