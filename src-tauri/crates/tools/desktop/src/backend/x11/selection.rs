//! Reading what a paste would insert, so that a dialog can show it.

use std::time::Duration;

use x11rb::{
    COPY_FROM_PARENT, CURRENT_TIME, NONE,
    protocol::xproto::{AtomEnum, ConnectionExt as _, WindowClass, WindowWrapper},
};

use super::{X11, XResult};
use crate::poll;

impl X11 {
    pub(super) fn selection(&self, name: u32) -> XResult<String> {
        let (x, text) = (&self.connection, self.atoms.UTF8_STRING);
        if x.get_selection_owner(name)?.reply()?.owner == NONE {
            return Err("it is empty".into());
        }
        let class = WindowClass::INPUT_ONLY;
        let mailbox = WindowWrapper::create_window(
            x,
            0,
            self.screen.root,
            0,
            0,
            1,
            1,
            0,
            class,
            COPY_FROM_PARENT,
            &Default::default(),
        )?;
        x.convert_selection(mailbox.window(), name, text, name, CURRENT_TIME)?;
        let delivered = poll(Duration::from_secs(1), || {
            let reply = x
                .get_property(false, mailbox.window(), name, AtomEnum::ANY, 0, 1 << 20)
                .ok()?
                .reply()
                .ok()?;
            (reply.type_ != NONE).then_some(reply)
        });
        let whole = delivered.filter(|reply| reply.format == 8 && reply.bytes_after == 0);
        Ok(String::from_utf8_lossy(&whole.ok_or("it holds no short text")?.value).into())
    }
}
