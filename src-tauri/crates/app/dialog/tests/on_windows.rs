//! Opens the real dialog, and sends it what a keyboard and a mouse would.

#![cfg(test)]
#![cfg(windows)]
#![allow(unsafe_code)]

use std::{
    ptr::null,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use deskhand_dialog::{Ending, Form, limits::DIALOG_ARMING};
use deskhand_tool::{Description, Pattern, Picture, Question};
use windows_sys::Win32::{
    Foundation::HWND,
    UI::{
        Input::KeyboardAndMouse::{IsWindowEnabled, VK_RETURN, VK_SPACE, VK_TAB},
        WindowsAndMessaging::*,
    },
};

const PATIENCE: Duration = Duration::from_secs(60);
const TEXT: i32 = 11;
const WHY: i32 = 13;
const ALLOW_ONCE: i32 = 101;

struct Open {
    window: HWND,
    ending: Receiver<Ending>,
    withdrawn: Arc<AtomicBool>,
    asked: Instant,
    _turn: MutexGuard<'static, ()>,
}

fn form() -> Form {
    let command: Vec<_> = (0..5000).map(|line| format!("echo {line} é語")).collect();
    let mut description = Description::new("Run R&D").text("Command", command.join("\n"));
    let red = image::RgbImage::from_pixel(300, 100, image::Rgb([200, 30, 30]));
    description.illustration.0 = Picture::from_pixels(red.into()).ok();
    let mut question = Question::confirming(description, deskhand_tool::Term::Once);
    question.chat = Some("Taxes".into());
    question.items[0].asking.offers = vec![Pattern::Screen];
    Form::approval(&question)
}

fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(5));
    }
}

// SAFETY, for all of these: a handle that is stale makes the call fail.
impl Open {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        // Not the usual title, which a running Deskhand's dialog would have too.
        let form = Form {
            title: format!("Test {}", std::process::id()).leak(),
            ..form()
        };
        let title: Vec<u16> = form.title.encode_utf16().chain([0]).collect();
        let ((done, ending), withdrawn) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let (flag, asked) = (withdrawn.clone(), Instant::now());
        let is_withdrawn = move || flag.load(Ordering::SeqCst);
        deskhand_dialog::show(form, is_withdrawn, move |it| done.send(it).unwrap());
        let find = || unsafe { FindWindowW(null(), title.as_ptr()) };
        eventually(|| unsafe { IsWindowVisible(find()) } != 0);
        let window = find();
        Self {
            window,
            ending,
            withdrawn,
            asked,
            _turn,
        }
    }

    fn post(&self, control: i32, message: u32, word: u16, long: isize) {
        unsafe { PostMessageW(GetDlgItem(self.window, control), message, word.into(), long) };
    }

    fn wait_until_armed(&self) {
        eventually(|| unsafe { IsWindowEnabled(GetDlgItem(self.window, ALLOW_ONCE)) } != 0);
        assert!(self.asked.elapsed() >= DIALOG_ARMING);
    }

    fn ending(self) -> Result<Ending, RecvTimeoutError> {
        let ending = self.ending.recv_timeout(PATIENCE);
        assert_eq!(unsafe { IsWindow(self.window) }, 0);
        ending
    }
}

fn pressed(button: usize, why: &str) -> Result<Ending, RecvTimeoutError> {
    Ok(Ending::Pressed {
        button,
        why: why.into(),
    })
}

#[test]
fn it_holds_all_of_the_text_and_a_click_allows_once_it_is_armed() {
    let open = Open::new();
    open.wait_until_armed();
    let mut text = vec![0; 1 << 20];
    // SAFETY: the size is that of the buffer.
    let length = unsafe { GetDlgItemTextW(open.window, TEXT, text.as_mut_ptr(), 1 << 20) };
    let text = String::from_utf16(&text[..length as usize]).unwrap();
    assert!(text.replace("\r\n", "\n") == form().text);
    open.post(ALLOW_ONCE, BM_CLICK, 0, 0);
    assert_eq!(open.ending(), pressed(1, ""));
}

#[test]
fn typing_never_allows_and_enter_denies() {
    let open = Open::new();
    open.wait_until_armed();
    for control in [TEXT, ALLOW_ONCE] {
        for key in [VK_TAB, b'O'.into(), b'A'.into(), VK_SPACE] {
            open.post(control, WM_KEYDOWN, key, 0);
            open.post(control, WM_KEYUP, key, 0);
        }
    }
    open.post(WHY, WM_CHAR, b'x'.into(), 0);
    open.post(ALLOW_ONCE, WM_KEYDOWN, VK_RETURN, 0);
    assert_eq!(open.ending(), pressed(0, "x"));
}

#[test]
fn a_shortcut_allows() {
    let open = Open::new();
    open.wait_until_armed();
    open.post(
        TEXT,
        WM_SYSKEYDOWN,
        b'C'.into(),
        (KF_ALTDOWN as isize) << 16,
    );
    assert_eq!(open.ending(), pressed(2, ""));
}

#[test]
fn closing_it_denies() {
    let open = Open::new();
    // SAFETY: takes no pointer.
    unsafe { PostMessageW(open.window, WM_CLOSE, 0, 0) };
    assert_eq!(open.ending(), Ok(Ending::Closed));
}

#[test]
fn it_goes_when_the_asker_does() {
    let open = Open::new();
    open.withdrawn.store(true, Ordering::SeqCst);
    assert_eq!(open.ending(), Err(RecvTimeoutError::Disconnected));
}
