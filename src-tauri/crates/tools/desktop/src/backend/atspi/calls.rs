//! Many calls on the accessibility bus at once.
//!
//! zbus hands every reply to every caller that is waiting, which grows with the square of the calls
//! under way. Here one reader hands each reply to its own caller.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    io,
    pin::pin,
    task::{Context, Poll, Waker},
    time::{Duration, Instant},
};

use async_io::Timer;
use futures::{
    StreamExt,
    future::{Either, select},
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::{Semaphore, oneshot};
use zbus::{
    Connection, Message, MessageStream,
    message::Type as MessageType,
    zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type},
};

use super::direct::{Direct, decode};

/// A bus name and a path.
pub type Object = (String, OwnedObjectPath);

/// Enough to keep an app busy, and few enough for it to stay responsive.
const UNDER_WAY: usize = 48;

pub struct Calls<'a> {
    route: Route<'a>,
    waiting: RefCell<HashMap<u32, oneshot::Sender<Reply>>>,
    slots: Semaphore,
    gave_up: Cell<bool>,
}

enum Route<'a> {
    Bus(&'a Connection),
    /// To the app of this bus name, with the calls that are yet to be written.
    Direct(&'a str, RefCell<Vec<u8>>),
}

enum Reply {
    Message(Message),
    Body(Vec<u8>),
}

impl<'a> Calls<'a> {
    fn new(route: Route<'a>) -> Self {
        Self {
            route,
            waiting: RefCell::default(),
            slots: Semaphore::new(UNDER_WAY),
            gave_up: Cell::new(false),
        }
    }

    /// Nothing if `work` came to a part of another process, which only the bus reaches.
    pub fn run_direct<T>(
        socket: &mut Direct,
        app: &'a str,
        work: impl AsyncFnOnce(&Self) -> T,
    ) -> io::Result<Option<T>> {
        let calls = Self::new(Route::Direct(app, RefCell::default()));
        let mut work = pin!(work(&calls));
        loop {
            // Only an answer moves it on, so it is simply polled after each batch of them.
            if let Poll::Ready(done) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return Ok((!calls.gave_up.get()).then_some(done));
            }
            if let Route::Direct(_, unsent) = &calls.route
                && !calls.waiting.borrow().is_empty()
            {
                for (serial, body) in socket.exchange(&unsent.take())? {
                    let caller = calls.waiting.borrow_mut().remove(&serial);
                    caller
                        .zip(body)
                        .map(|(caller, body)| caller.send(Reply::Body(body)));
                }
            }
        }
    }

    /// Also says whether all was answered. After `patience` of silence, calls give nothing.
    pub fn run<T>(
        connection: &'a Connection,
        patience: Duration,
        work: impl AsyncFnOnce(&Self) -> T,
    ) -> (T, bool) {
        let calls = Self::new(Route::Bus(connection));
        let replies = calls.hand_out(MessageStream::from(connection), patience);
        let done = async_io::block_on(async {
            match select(pin!(work(&calls)), pin!(replies)).await {
                Either::Left((done, _)) => done,
                Either::Right(((), work)) => work.await,
            }
        });
        (done, !calls.gave_up.get())
    }

    async fn hand_out(&self, mut replies: MessageStream, patience: Duration) {
        let (mut ticks, mut heard) = (Timer::interval(patience / 8), Instant::now());
        loop {
            match select(replies.next(), ticks.next()).await {
                Either::Left((Some(Ok(reply)), _)) => {
                    let serial = reply.header().reply_serial();
                    if let Some(caller) =
                        serial.and_then(|serial| self.waiting.borrow_mut().remove(&serial.get()))
                    {
                        heard = Instant::now();
                        let _ = caller.send(Reply::Message(reply));
                    }
                }
                Either::Right(_) if heard.elapsed() < patience => {}
                _ => break,
            }
        }
        self.gave_up.set(true);
        self.slots.close();
        self.waiting.borrow_mut().clear();
    }

    /// Nothing if the object has gone, or lacks the method.
    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        (name, path): &Object,
        interface: &str,
        method: &str,
        args: &(impl Serialize + DynamicType),
    ) -> Option<T> {
        let _slot = self.slots.acquire().await.ok()?;
        let call = Message::method_call(path, method)
            .ok()?
            .destination(name.as_str())
            .ok()?;
        let call = call.interface(interface).ok()?.build(args).ok()?;
        let (caller, reply) = oneshot::channel();
        if matches!(self.route, Route::Direct(app, _) if app != name) {
            self.gave_up
                .set(self.gave_up.get() || !path.ends_with("/null"));
            return None;
        }
        let serial = call.primary_header().serial_num().get();
        self.waiting.borrow_mut().insert(serial, caller);
        match &self.route {
            Route::Bus(connection) => connection.send(&call).await.ok()?,
            Route::Direct(_, unsent) => unsent.borrow_mut().extend_from_slice(call.data()),
        }
        match reply.await.ok()? {
            Reply::Body(body) => decode(&body),
            Reply::Message(reply) => (reply.message_type() == MessageType::MethodReturn)
                .then(|| reply.body().deserialize().ok())?,
        }
    }

    /// One at a time, because asking for all of them crashes Qt 5 apps.
    pub async fn property<T: TryFrom<OwnedValue>>(
        &self,
        object: &Object,
        interface: &str,
        name: &str,
    ) -> Option<T> {
        let value: OwnedValue = self
            .call(object, PROPERTIES, "Get", &(interface, name))
            .await?;
        value.try_into().ok()
    }

    pub async fn children(&self, object: &Object) -> Vec<Object> {
        self.call(object, ACCESSIBLE, "GetChildren", &())
            .await
            .unwrap_or_default()
    }

    pub async fn name(&self, object: &Object) -> String {
        let name: Option<String> = self.property(object, ACCESSIBLE, "Name").await;
        name.unwrap_or_default().trim().to_owned()
    }

    pub async fn attributes(&self, object: &Object) -> HashMap<String, String> {
        let all = self.call(object, ACCESSIBLE, "GetAttributes", &()).await;
        all.unwrap_or_default()
    }

    pub async fn relations(&self, object: &Object) -> Vec<(u32, Vec<Object>)> {
        let all = self.call(object, ACCESSIBLE, "GetRelationSet", &()).await;
        all.unwrap_or_default()
    }

    pub async fn role(&self, object: &Object) -> u32 {
        self.call(object, ACCESSIBLE, "GetRole", &())
            .await
            .unwrap_or(0)
    }

    pub async fn states(&self, object: &Object) -> States {
        let words: Vec<u32> = self
            .call(object, ACCESSIBLE, "GetState", &())
            .await
            .unwrap_or_default();
        States(
            words
                .iter()
                .take(2)
                .rev()
                .fold(0, |all, word| all << 32 | u64::from(*word)),
        )
    }
}

pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";

#[derive(Clone, Copy)]
pub struct States(u64);

#[derive(Clone, Copy)]
pub enum State {
    Active = 1,
    Checked = 4,
    Defunct = 6,
    Editable = 7,
    Enabled = 8,
    Expandable = 9,
    Expanded = 10,
    Focusable = 11,
    Focused = 12,
    Modal = 16,
    MultiLine = 17,
    Pressed = 20,
    Selected = 23,
    Sensitive = 24,
    Showing = 25,
    Vertical = 29,
    Visible = 30,
    ManagesDescendants = 31,
    Indeterminate = 32,
    HasPopup = 42,
}

impl States {
    pub fn has(self, state: State) -> bool {
        self.0 >> state as u32 & 1 == 1
    }
}
