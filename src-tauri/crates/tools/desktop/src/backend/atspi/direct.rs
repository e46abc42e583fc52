//! The socket on which a GTK app answers without the bus in between.
//!
//! Through the bus every question costs three processes a wake-up each. Here dozens go in one
//! write, and their answers come in one read.

use std::{
    io::{self, Read, Write},
    os::unix::net::UnixStream,
};

use serde::de::DeserializeOwned;
use zbus::zvariant::{
    LE, OwnedValue, Type,
    serialized::{Context, Data},
};

use crate::limits;

const FIXED_HEADER: usize = 16;
const METHOD_RETURN: u8 = 2;
const REPLY_SERIAL: u8 = 5;
/// As D-Bus itself has it.
const LONGEST_MESSAGE: usize = 1 << 27;

pub struct Direct {
    socket: UnixStream,
    unread: Vec<u8>,
}

impl Direct {
    pub fn connect(address: &str) -> Option<Self> {
        let path = address.strip_prefix("unix:path=")?.split(',').next()?;
        let mut socket = UnixStream::connect(path).ok()?;
        socket.set_read_timeout(Some(limits::APP_SILENCE)).ok()?;
        socket.set_write_timeout(Some(limits::APP_SILENCE)).ok()?;
        let user = rustix::process::geteuid().as_raw().to_string();
        let user: String = user.bytes().map(|digit| format!("{digit:02x}")).collect();
        socket
            .write_all(format!("\0AUTH EXTERNAL {user}\r\n").as_bytes())
            .ok()?;
        let mut answer = [0; 128];
        let length = socket.read(&mut answer).ok()?;
        let answer = &answer[..length];
        (answer.starts_with(b"OK ") && answer.ends_with(b"\r\n")).then_some(())?;
        socket.write_all(b"BEGIN\r\n").ok()?;
        Some(Self {
            socket,
            unread: Vec::new(),
        })
    }

    /// Sends the calls, waits for some answers, and gives each with its call's serial. An error
    /// has no body.
    pub fn exchange(&mut self, calls: &[u8]) -> io::Result<Vec<(u32, Option<Vec<u8>>)>> {
        self.socket.write_all(calls)?;
        let mut buffer = [0; 1 << 14];
        match self.socket.read(&mut buffer)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => self.unread.extend_from_slice(&buffer[..length]),
        }
        let (mut answers, mut rest) = (Vec::new(), self.unread.as_slice());
        while let Some(fixed) = rest.first_chunk::<FIXED_HEADER>() {
            let word = |index: usize| u32::from_le_bytes(fixed.as_chunks().0[index]) as usize;
            if fixed[0] != b'l' || word(1).max(word(3)) > LONGEST_MESSAGE {
                return Err(io::ErrorKind::InvalidData.into());
            }
            let body = (FIXED_HEADER + word(3)).next_multiple_of(8);
            let Some((message, after)) = rest.split_at_checked(body + word(1)) else {
                break;
            };
            let returned = (fixed[1] == METHOD_RETURN).then(|| message[body..].to_vec());
            answers.extend(reply_serial(message).map(|serial| (serial, returned)));
            rest = after;
        }
        self.unread = rest.to_vec();
        Ok(answers)
    }
}

fn reply_serial(message: &[u8]) -> Option<u32> {
    let (_, _, _, fields): (u32, u32, u32, Vec<(u8, OwnedValue)>) = decode(message)?;
    let (_, serial) = fields.into_iter().find(|(code, _)| *code == REPLY_SERIAL)?;
    serial.try_into().ok()
}

pub fn decode<T: DeserializeOwned + Type>(bytes: &[u8]) -> Option<T> {
    let decoded = Data::new(bytes, Context::new_dbus(LE, 0)).deserialize();
    decoded.ok().map(|(value, _)| value)
}
