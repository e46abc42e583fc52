//! Wiring, settings and secrets: what both front ends call.
//!
//! The window and the command line get the same [`Assistant`] and differ only in their
//! [`FrontEnd`]. Were the logic in the window's shell, only a display could test it.

mod agents;
mod app_settings;
mod approver;
mod attachments;
mod backup;
mod briefing;
mod browser;
mod caller;
mod changes;
mod chat_secrets;
mod chats;
mod databases;
mod desk;
mod dispatch;
mod doctor;
mod elsewhere;
mod error;
mod export;
mod folders;
mod keys;
mod ledger;
mod local_model;
mod logging;
mod markdown;
mod memory;
mod model;
mod onlooker;
mod options;
mod permissions;
mod preferences;
mod processes;
mod profiles;
mod providers;
mod questions;
mod quick_ask;
mod relay;
mod routines;
mod secrets;
mod servers;
mod settings;
mod signals;
mod speech;
mod spending;
mod suggestions;
mod titles;
mod tools;
mod turns;
mod versions;
mod web;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use deskhand_protocol::{ToolInfo, Update};
use deskhand_store::Store;
use deskhand_tool::{Approver, ToolError, limits};
use deskhand_tools_desktop::{Broker, runtime_folder};

pub use app_settings::{AppSettings, Theme};
pub use attachments::{Gestures, Given};
pub use backup::{back_up, restore};
pub use caller::Caller;
pub use changes::Direction;
pub use deskhand_process::warm_up;
pub use deskhand_tools_system::{Alert, Alerts, ByNotification, notify, notify_with_click};
pub use error::Error;
pub use folders::Folders;
pub use logging::start_logging;
pub use options::{Options, RunOptions, WindowArgs};
pub use preferences::open_settings_file;
pub use relay::{ask_the_window, socket_address};
pub use routines::{Again, Started};
pub use secrets::{forget_secret, save_secret};
pub use servers::move_server_keys;
pub use signals::{Signal, asked_to_end};
pub use tools::intercept;

/// The person's side. Only its [`Approver`] can say yes to anything.
#[async_trait]
pub trait FrontEnd: Approver + Alerts {
    fn update(&self, update: Update);

    /// It has a panel in which the user can watch a chat's browser and take it over.
    fn shows_browser(&self) -> bool {
        false
    }

    /// Its ways for the user to attach something.
    fn gestures(&self) -> Option<Arc<dyn Gestures>> {
        None
    }

    /// `None` if the user picked none, or there is no picker.
    async fn pick_folder(&self, _start: &Path) -> Option<PathBuf> {
        None
    }

    /// A file to open or, given a name to suggest, one to save.
    async fn pick_file(&self, _save_as: Option<&str>) -> Option<PathBuf> {
        None
    }

    /// The model's question. A front end that shows it in the chat, and passes on the answer as a
    /// command, never returns.
    async fn ask_in_words(&self, question: &str, options: &[String]) -> Result<String, ToolError>;
}

pub struct Assistant {
    folders: Folders,
    run: RunOptions,
    /// For new chats, unless the window has another in its settings.
    workspace: Mutex<Option<PathBuf>>,
    overrides: Mutex<providers::Overrides>,
    models: Arc<deskhand_providers::Memory>,
    store: Arc<Store>,
    chat_secrets: chat_secrets::ChatSecrets,
    tools: tools::Toolbox,
    profiles: profiles::ProfileFiles,
    crew: Arc<agents::Crew>,
    questions: Arc<questions::OpenQuestions>,
    local: local_model::Local,
    front: Arc<dyn FrontEnd>,
    approver: Arc<approver::OneAtATime>,
    running: Arc<turns::Running>,
    reading: speech::Reading,
    routines: routines::Routines,
}

impl Assistant {
    /// Also closes the turns that a crash left open.
    pub fn open(
        options: Options,
        mut run: RunOptions,
        front: Arc<dyn FrontEnd>,
    ) -> Result<Arc<Self>, Error> {
        let folders = Folders::find()?;
        let settings = settings::Settings::load(&folders.settings_file())?;
        run.deny.extend(options.deny.iter().cloned());
        let broker = Broker::new(runtime_folder());
        desk::configure(&broker, &folders, run.own_desk, front.clone());
        let approver = Arc::new(approver::OneAtATime::new(front.clone(), broker.clone()));
        let store = Arc::new(Store::open(&folders.data)?);
        let profiles = profiles::ProfileFiles::new(&folders);
        let crew = Arc::new(agents::Crew {
            profiles: profiles.clone(),
            assistant: Default::default(),
        });
        let questions = Arc::new(questions::OpenQuestions::new(front.clone()));
        let routines = routines::Routines::new(&folders);
        let hooks = tools::Hooks {
            book: routines.book.clone(),
            store: store.clone(),
            crew: crew.clone(),
            questions: questions.clone(),
            server_host: Arc::new(servers::ServerHost {
                front: front.clone(),
                approver: approver.clone(),
                auto: run.auto,
            }),
            servers: options.mcp.clone(),
        };
        let tools = tools::Toolbox::new(
            &folders,
            &settings,
            &run.tools,
            broker,
            approver.clone(),
            hooks,
        )?;
        if front.shows_browser() {
            tools.broker.announce_window();
            let front = front.clone();
            tools.browsers.set_viewer(Arc::new(move |chat, status| {
                let chat = chat.to_owned();
                front.update(Update::Browser { chat, status });
            }));
        }
        let assistant = Self {
            workspace: Mutex::new(options.workspace.clone()),
            overrides: Mutex::new(providers::Overrides::new(&options, &settings)?),
            models: Arc::default(),
            chat_secrets: chat_secrets::ChatSecrets::new(store.clone()),
            store,
            profiles,
            crew,
            questions,
            approver,
            local: local_model::Local::new(&folders),
            running: Arc::default(),
            reading: Default::default(),
            routines,
            folders,
            run,
            tools,
            front,
        };
        assistant
            .run
            .rules(&assistant.folders.places(&assistant.folders.home)?)?;
        assistant.recover()?;
        for chat in assistant.store.unlisted_chats(limits::UNDO_AGE)? {
            assistant.tools.broker.desks().forget(&chat);
            // Another process may be at it too.
            let _ = assistant.store.delete_chat(&chat);
        }
        let assistant = Arc::new(assistant);
        let _ = assistant.crew.assistant.set(Arc::downgrade(&assistant));
        assistant.tools.web.attach(&assistant);
        Ok(assistant)
    }

    /// For the window: shows the questions of `deskhand mcp` in its dialog, starts the servers
    /// from `--mcp`, and runs the schedules.
    pub fn start_in_the_background(self: &Arc<Self>) {
        tokio::spawn(self.clone().watch_the_store());
        tokio::spawn(self.clone().keep_schedules());
        let this = self.clone();
        tokio::spawn(async move {
            move_server_keys(&this.folders).await;
            let relaying = relay::listen(this.folders.data.clone(), this.approver.clone());
            if let (_, Err(error)) = tokio::join!(this.servers().start_given(), relaying) {
                tracing::warn!(%error, "MCP clients cannot ask in this window");
            }
        });
    }

    pub fn tools(&self) -> Vec<ToolInfo> {
        self.tools.registry.list()
    }

    /// Stops every turn, and ends the browsers and commands that were started.
    pub async fn shut_down(&self) {
        self.reading.stop();
        self.running.stop_all().await;
        self.local.engine.unload();
        self.tools.shut_down().await;
    }
}
