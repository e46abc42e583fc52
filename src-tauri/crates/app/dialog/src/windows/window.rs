//! The system calls behind a dialog box. A call about a control that it lacks does nothing.

#![allow(unsafe_code)]

use std::{
    cell::Cell,
    ptr::{null, null_mut},
};

use image::DynamicImage;
use windows_sys::Win32::{
    Foundation::{HWND, LPARAM, RECT, WPARAM},
    Graphics::Gdi::{
        CreateBitmap, CreateFontIndirectW, DEFAULT_CHARSET, DeleteObject, HGDIOBJ, LOGFONTW,
        RDW_ALLCHILDREN, RDW_UPDATENOW, RedrawWindow,
    },
    UI::{
        Input::KeyboardAndMouse::{
            EnableWindow, GetFocus, SetFocus, VK_CONTROL, VK_ESCAPE, VK_LWIN, VK_MENU, VK_RETURN,
            VK_RWIN, VK_SHIFT, VK_TAB,
        },
        WindowsAndMessaging::{
            BM_GETCHECK, BM_SETCHECK, BN_CLICKED, CreateDialogIndirectParamW, DestroyWindow,
            DispatchMessageW, GetClientRect, GetDlgItem, GetMessageW, GetWindowTextLengthW,
            GetWindowTextW, IMAGE_BITMAP, IsIconic, IsWindow, IsWindowVisible, KF_ALTDOWN, MSG,
            MapDialogRect, STM_SETIMAGE, SW_SHOW, SendMessageW, SetForegroundWindow, SetTimer,
            SetWindowTextW, ShowWindow, TranslateMessage, WM_COMMAND, WM_KEYDOWN, WM_SETFONT,
            WM_SYSKEYDOWN,
        },
    },
};

use super::template::{self, wide};
use crate::{Form, Key, TICK};

thread_local! {
    /// Each dialog has its own thread.
    static CLICKED: Cell<Option<u16>> = const { Cell::new(None) };
}

pub enum Event {
    Clicked(u16),
    /// It has reached no control yet.
    Key(Key, MSG),
    Other,
}

/// Not `Send`, so every call is made on the thread that owns the window.
pub struct Window {
    handle: HWND,
    /// Fonts and bitmaps, which must outlive the controls.
    objects: Vec<HGDIOBJ>,
}

impl Window {
    pub fn new(form: &Form) -> Option<Self> {
        let template = template::of(form);
        // SAFETY: the template is whole and aligned, and is read only during the call.
        let handle = unsafe {
            let template = template.as_ptr().cast();
            CreateDialogIndirectParamW(null_mut(), template, null_mut(), Some(procedure), 0)
        };
        let objects = Vec::new();
        let window = (!handle.is_null()).then(|| Self { handle, objects })?;
        // SAFETY: takes no pointer.
        let timer = unsafe { SetTimer(handle, 1, TICK.as_millis() as u32, None) };
        (timer != 0).then_some(window)
    }

    fn control(&self, id: u16) -> HWND {
        // SAFETY: takes no pointer.
        unsafe { GetDlgItem(self.handle, id.into()) }
    }

    /// Returns once it is painted.
    pub fn present(&self) {
        // SAFETY: a null rectangle and region mean all of the window.
        unsafe {
            ShowWindow(self.handle, SW_SHOW);
            SetForegroundWindow(self.handle);
            let all_at_once = RDW_UPDATENOW | RDW_ALLCHILDREN;
            RedrawWindow(self.handle, null(), null_mut(), all_at_once);
        }
    }

    pub fn is_visible(&self) -> bool {
        // SAFETY: neither takes a pointer.
        unsafe { IsWindowVisible(self.handle) != 0 && IsIconic(self.handle) == 0 }
    }

    pub fn enable(&self, id: u16, enabled: bool) {
        // SAFETY: takes no pointer.
        unsafe { EnableWindow(self.control(id), enabled.into()) };
    }

    pub fn focus(&self, id: u16) {
        // SAFETY: takes no pointer.
        unsafe { SetFocus(self.control(id)) };
    }

    pub fn is_checked(&self, id: u16) -> bool {
        // SAFETY: takes no pointer.
        unsafe { SendMessageW(self.control(id), BM_GETCHECK, 0, 0) == 1 }
    }

    pub fn check(&self, id: u16, checked: bool) {
        // SAFETY: takes no pointer.
        unsafe { SendMessageW(self.control(id), BM_SETCHECK, checked.into(), 0) };
    }

    pub fn has_focus(&self, id: u16) -> bool {
        // SAFETY: takes no pointer.
        let focus = unsafe { GetFocus() };
        !focus.is_null() && focus == self.control(id)
    }

    /// `None` unless the control took all of it.
    pub fn set_text(&self, id: u16, text: &str) -> Option<()> {
        let (control, text) = (self.control(id), wide(text));
        // SAFETY: the text ends in a NUL.
        let length = unsafe {
            SetWindowTextW(control, text.as_ptr());
            GetWindowTextLengthW(control)
        };
        (usize::try_from(length) == Ok(text.len() - 1)).then_some(())
    }

    pub fn text(&self, id: u16) -> String {
        // SAFETY: the size is that of the buffer.
        unsafe {
            let size = GetWindowTextLengthW(self.control(id)) + 1;
            let mut text = vec![0; size as usize];
            let length = GetWindowTextW(self.control(id), text.as_mut_ptr(), size);
            String::from_utf16_lossy(&text[..length as usize])
        }
    }

    /// `height` is in the template's units.
    pub fn set_font(&mut self, id: u16, face: &str, height: i32) {
        let mut size = RECT {
            bottom: height,
            ..RECT::default()
        };
        let mut font = LOGFONTW {
            lfCharSet: DEFAULT_CHARSET,
            ..LOGFONTW::default()
        };
        (font.lfFaceName.iter_mut().zip(wide(face))).for_each(|(place, unit)| *place = unit);
        // SAFETY: both pointers are to locals, and the font is kept until the window is gone.
        unsafe {
            MapDialogRect(self.handle, &mut size);
            font.lfHeight = size.bottom;
            let font = CreateFontIndirectW(&font);
            SendMessageW(self.control(id), WM_SETFONT, font as WPARAM, 0);
            self.objects.push(font);
        }
    }

    pub fn set_picture(&mut self, id: u16, picture: DynamicImage) {
        let mut room = RECT::default();
        // SAFETY: writes to a local.
        unsafe { GetClientRect(self.control(id), &mut room) };
        let fitted = picture.thumbnail(room.right.max(1) as u32, room.bottom.max(1) as u32);
        let (width, height) = (fitted.width() as i32, fitted.height() as i32);
        let pixels: Vec<u8> = (fitted.into_rgb8().as_chunks::<3>().0.iter())
            .flat_map(|&[red, green, blue]| [blue, green, red, 0])
            .collect();
        // SAFETY: there are four bytes for each pixel, which are copied. The bitmap is kept until
        // the window is gone.
        unsafe {
            let bitmap = CreateBitmap(width, height, 1, 32, pixels.as_ptr().cast());
            let kind = IMAGE_BITMAP as WPARAM;
            SendMessageW(self.control(id), STM_SETIMAGE, kind, bitmap as LPARAM);
            self.objects.push(bitmap);
        }
    }

    /// Waits for a tick at most. `None` if the window is gone.
    ///
    /// Keys never reach the dialog manager, for which a bare letter can press a button.
    pub fn next_event(&self) -> Option<Event> {
        let mut message = MSG::default();
        // SAFETY: writes to a local.
        if unsafe { IsWindow(self.handle) == 0 || GetMessageW(&mut message, null_mut(), 0, 0) <= 0 }
        {
            return None;
        }
        if let Some(key) = key_in(&message) {
            return Some(Event::Key(key, message));
        }
        // SAFETY: the message is as the system gave it.
        unsafe { DispatchMessageW(&message) };
        Some(CLICKED.take().map_or(Event::Other, Event::Clicked))
    }

    /// Only to one of these controls: a button that a click left the focus on would take a space.
    pub fn pass_on(&self, key: &MSG, controls: &[u16]) {
        if controls.iter().any(|id| self.control(*id) == key.hwnd) {
            // SAFETY: the message is as the system gave it.
            unsafe {
                TranslateMessage(key);
                DispatchMessageW(key);
            }
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: nothing uses the objects once the window is gone.
        unsafe {
            DestroyWindow(self.handle);
            for object in &self.objects {
                DeleteObject(*object);
            }
        }
    }
}

/// A key that went down, other than a modifier. AltGr, which types letters, makes no system key.
fn key_in(message: &MSG) -> Option<Key> {
    let with_alt = match message.message {
        WM_KEYDOWN => false,
        WM_SYSKEYDOWN => (message.lParam >> 16) as u32 & KF_ALTDOWN != 0,
        _ => return None,
    };
    Some(match message.wParam as u16 {
        VK_SHIFT | VK_CONTROL | VK_MENU | VK_LWIN | VK_RWIN => return None,
        VK_RETURN => Key::Enter,
        VK_ESCAPE => Key::Escape,
        VK_TAB => Key::Tab,
        // The codes of digits and letters are their ASCII.
        code @ (0x30..=0x39 | 0x41..=0x5A) if with_alt => Key::Chord((code as u8).into()),
        _ => Key::Other,
    })
}

/// Closing the window comes as a click on `IDCANCEL`.
extern "system" fn procedure(_: HWND, message: u32, word: WPARAM, _: LPARAM) -> isize {
    let is_click = message == WM_COMMAND && (word >> 16) as u32 == BN_CLICKED;
    if is_click {
        CLICKED.set(Some(word as u16));
    }
    is_click.into()
}
