//! What the tools keep running, and the catalog of the tools themselves.

mod catalog;
mod memory;
mod servers;
mod web;

use std::sync::{Arc, Mutex};

use deskhand_commands::Commands;
use deskhand_net::Http;
use deskhand_script::Scripts;
use deskhand_tool::{Registry, lock};
use deskhand_tools_agent::Skills;
use deskhand_tools_browser::Browsers;
use deskhand_tools_desktop::Broker;
use deskhand_tools_system::Alerts;
use deskhand_tools_web::{Web, WebSettings};
use deskhand_undo::{Undo, UndoError};

pub(crate) use catalog::{Catalog, CatalogRef};
pub(crate) use memory::Memory;
pub(crate) use servers::ServerHost;
pub use servers::move_server_keys;
pub(crate) use web::PageReader;

use crate::{
    Folders, Result,
    settings::{Connections, Settings},
};

/// Some tools run this very program as a child. If this process is one, it does that work and ends.
pub fn intercept() {
    deskhand_tools_system::intercept();
    deskhand_script::intercept(deskhand_table::by_meaning);
    deskhand_tools_web::intercept();
    deskhand_tools_data::intercept();
}

pub(crate) struct Toolbox {
    pub browsers: Browsers,
    pub broker: Broker,
    pub commands: Commands,
    pub skills: Skills,
    pub scripts: Scripts,
    pub http: Http,
    undo: Undo,
    web: Arc<Mutex<WebSettings>>,
}

impl Toolbox {
    /// Also registers every tool that works on the world. The `agent` group follows in the wiring.
    pub fn new(
        folders: &Folders,
        settings: &Settings,
        broker: Broker,
        scripts: Scripts,
        alerts: Arc<dyn Alerts>,
        databases: Arc<Connections>,
        pages: PageReader,
    ) -> (Self, Registry) {
        let (mut registry, data) = (Registry::default(), &folders.data);
        let (undo, http) = (Undo::open(data.join("undo")), Http::default());
        let commands = Commands::new(undo.clone(), data.join("packages"));
        let web = Arc::new(Mutex::new(settings.web.clone()));
        let current = web.clone();
        let for_the_web = Web {
            http: http.clone(),
            settings: Box::new(move || lock(&current).clone()),
            keys: Arc::new(web::ServiceKeys),
            extractor: Arc::new(pages),
            undo: undo.clone(),
        };
        deskhand_tools_files::register(&mut registry, undo.clone().into());
        deskhand_tools_shell::register(&mut registry, &commands);
        deskhand_tools_dev::register(&mut registry, &commands, &http, &settings.dev);
        deskhand_tools_web::register(&mut registry, for_the_web);
        deskhand_tools_data::register(&mut registry, undo.clone(), databases);
        let browsers = deskhand_tools_browser::register(
            &mut registry,
            settings.browser.clone(),
            data,
            undo.clone(),
        );
        deskhand_tools_desktop::register(&mut registry, broker.clone());
        deskhand_tools_system::register(&mut registry, alerts);
        let folder = folders.config.join("skills");
        let toolbox = Self {
            browsers,
            broker,
            commands,
            skills: Skills { folder },
            scripts,
            http,
            undo,
            web,
        };
        (toolbox, registry)
    }

    /// For the tools that keep their settings at hand.
    pub fn follow(&self, settings: &Settings) {
        // Setting them makes it look for the browser again.
        if self.browsers.settings() != settings.browser {
            self.browsers.set_settings(settings.browser.clone());
        }
        *lock(&self.web) = settings.web.clone();
    }

    /// Off the async workers, as undo reads and writes files of any size.
    pub async fn history<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Undo) -> Result<T, UndoError> + Send + 'static,
    ) -> Result<T> {
        let undo = self.undo.clone();
        Ok(tokio::task::spawn_blocking(move || work(&undo)).await??)
    }

    /// From here on the user may be working beside whatever the chat left running.
    pub async fn end_turn_in_history(&self, chat: &str) {
        let chat = chat.to_owned();
        if let Err(error) = self.history(move |undo| undo.end_turn(&chat)).await {
            tracing::warn!("{error}");
        }
    }

    pub fn end_turn(&self, chat: &str) {
        self.broker.rest(chat);
        self.scripts.end_turn(chat);
    }

    /// Ends what the tools keep running for this chat.
    pub async fn end_chat(&self, chat: &str) {
        self.scripts.end_chat(chat);
        self.commands.end_chat(chat).await;
        self.browsers.end_chat(chat).await;
        // A choice that cannot be forgotten harms nobody once its chat is gone.
        let _ = self.broker.desks().close(chat).await;
    }

    pub async fn shut_down(&self) {
        self.commands.shut_down().await;
        self.browsers.shut_down().await;
        self.broker.desks().shut_down().await;
    }
}
