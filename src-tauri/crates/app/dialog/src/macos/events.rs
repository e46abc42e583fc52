//! AppKit's ways of calling back: a button's action, an event monitor and a timer.

#![allow(unsafe_code)]

use std::{
    cell::{Cell, RefCell},
    ptr::{NonNull, null_mut},
};

use block2::RcBlock;
use objc2::{
    DefinedClass, MainThreadMarker, MainThreadOnly, define_class, msg_send,
    rc::Retained,
    runtime::{AnyObject, NSObject},
    sel,
};
use objc2_app_kit::{NSButton, NSEvent, NSEventMask, NSEventModifierFlags, NSWindow};
use objc2_foundation::NSTimer;

use crate::{Key, TICK};

define_class!(
    // SAFETY: `NSObject` asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[thread_kind = MainThreadOnly]
    #[ivars = Cell<Option<usize>>]
    pub struct Clicks;

    impl Clicks {
        // SAFETY: the signature is that of an action, and only buttons send it.
        #[unsafe(method(clicked:))]
        fn clicked(&self, button: &NSButton) {
            let first = self.ivars().get();
            self.ivars().set(first.or(button.tag().try_into().ok()));
        }
    }
);

impl Clicks {
    pub fn new(main: MainThreadMarker) -> Retained<Self> {
        let this = Self::alloc(main).set_ivars(Cell::new(None));
        // SAFETY: that is the signature of `NSObject`'s `init`.
        unsafe { msg_send![super(this), init] }
    }

    pub fn listen_to(&self, button: &NSButton, index: usize) {
        button.setTag(index.cast_signed());
        // SAFETY: the class has this action, and a control's target is a weak reference.
        unsafe {
            button.setTarget(Some(self));
            button.setAction(Some(sel!(clicked:)));
        }
    }

    pub fn take(&self) -> Option<usize> {
        self.ivars().take()
    }
}

/// Sees a window's keys before the menus and the window do, until it is dropped.
pub struct Keys(Retained<AnyObject>);

impl Keys {
    pub fn watch(
        window: Retained<NSWindow>,
        main: MainThreadMarker,
        passes: impl Fn(Key) -> bool + 'static,
    ) -> Option<Self> {
        let handler = RcBlock::new(move |pointer: NonNull<NSEvent>| {
            // SAFETY: AppKit holds the event during the call.
            let event = unsafe { pointer.as_ref() };
            match event.window(main).as_ref() != Some(&window) || passes(key_in(event)) {
                true => pointer.as_ptr(),
                false => null_mut(),
            }
        });
        let mask = NSEventMask::KeyDown;
        // SAFETY: the handler gives back the event or null, and is called on the main thread.
        unsafe { NSEvent::addLocalMonitorForEventsMatchingMask_handler(mask, &handler) }.map(Self)
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        // SAFETY: it is a monitor, and is removed once.
        unsafe { NSEvent::removeMonitor(&self.0) };
    }
}

fn key_in(event: &NSEvent) -> Key {
    let chord = NSEventModifierFlags::Control | NSEventModifierFlags::Command;
    let typed = event.charactersIgnoringModifiers();
    match typed.and_then(|typed| typed.to_string().chars().next()) {
        // The second of each is the keypad's Enter, and Shift+Tab.
        Some('\r' | '\u{3}') => Key::Enter,
        Some('\t' | '\u{19}') => Key::Tab,
        Some('\u{1b}') => Key::Escape,
        Some(letter) if event.modifierFlags().contains(chord) => {
            Key::Chord(letter.to_ascii_uppercase())
        }
        _ => Key::Other,
    }
}

/// For as long as `goes_on` says so.
pub fn every_tick(_: MainThreadMarker, goes_on: impl FnMut() -> bool + 'static) {
    let goes_on = RefCell::new(goes_on);
    let handler = RcBlock::new(move |timer: NonNull<NSTimer>| {
        if goes_on.try_borrow_mut().is_ok_and(|mut goes_on| !goes_on()) {
            // SAFETY: the run loop holds the timer during the call.
            unsafe { timer.as_ref() }.invalidate();
        }
    });
    let seconds = TICK.as_secs_f64();
    // SAFETY: the handler need not be sendable, as the timer fires on this thread's run loop.
    unsafe { NSTimer::scheduledTimerWithTimeInterval_repeats_block(seconds, true, &handler) };
}
