//! Building the services. Each is made from those before it, so they form a one-way graph.
//!
//! The one link that is set afterwards is [`CatalogRef`], as two tools call the other tools.

use std::sync::Arc;
use std::{thread, time::Duration};

use deskhand_fs::Cache;
use deskhand_local_model::Library;
use deskhand_protocol::Update;
use deskhand_routines::{Routines, Runner};
use deskhand_script::Scripts;
use deskhand_store::Store;
use deskhand_tools_agent::{CustomTools, Parts};
use deskhand_tools_desktop::{Broker, DeskOptions, runtime_folder};

use crate::{
    Error, Folders, FrontEnd, Options, Result, RunOptions,
    agents::{Agents, ProfileFiles},
    calls::{Calls, Doctor},
    changes::Changes,
    chats::{Chats, Running},
    composer::Composer,
    files::Files,
    models::{BuiltIn, Models, Overrides},
    move_server_keys,
    panels::Panels,
    permissions::Permissions,
    routines::{Proving, RoutineHost, RoutineTurns},
    secrets::{ChatSecrets, NamedSecrets, SitePasswords},
    settings::{Connections, Preferences},
    tools::{Catalog, CatalogRef, Memory, PageReader, ServerHost, Toolbox},
    turns::{Sessions, Titles, Turns},
    ui::{OpenQuestions, Speech, Ui, relay},
    workspaces::Workspaces,
};

/// The services that requests go to. See [`Assistant::call`].
pub struct Assistant {
    pub(super) folders: Folders,
    pub(super) store: Arc<Store>,
    pub(super) ui: Arc<Ui>,
    pub(super) speech: Speech,
    pub(super) built_in: Arc<BuiltIn>,
    pub(super) models: Arc<Models>,
    pub(super) databases: Arc<Connections>,
    pub(super) toolbox: Arc<Toolbox>,
    pub(super) site_passwords: Arc<SitePasswords>,
    pub(super) preferences: Preferences,
    pub(super) running: Arc<Running>,
    pub(super) chats: Arc<Chats>,
    pub(super) changes: Arc<Changes>,
    pub(super) permissions: Permissions,
    pub(super) panels: Panels,
    pub(super) files: Files,
    pub(super) memory: Arc<Memory>,
    pub(super) profiles: Arc<ProfileFiles>,
    pub(super) agents: Arc<Agents>,
    pub(super) routines: Arc<Routines>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) turns: Arc<Turns>,
    pub(super) composer: Composer,
    pub(super) calls: Arc<Calls>,
    pub(super) doctor: Doctor,
    pub(super) runner: Arc<Runner>,
}

/// `T::new`, with a clone of each part.
macro_rules! wire {
    ($service:ident: $($part:expr),*) => {
        $service::new($($part.clone()),*)
    };
}

impl Assistant {
    /// Also closes the turns that a crash left open.
    pub fn open(options: Options, mut run: RunOptions, front: Arc<dyn FrontEnd>) -> Result<Self> {
        run.deny.extend(options.deny.iter().cloned());
        let (run, folders) = (Arc::new(run), Folders::find()?);
        let (config, data, file) = (&folders.config, &folders.data, folders.settings());
        let settings = file.load()?;
        let store = Arc::new(Store::open(data)?);
        Cache::at(&folders.cache()).trim();
        let broker = Broker::new(runtime_folder());
        let ui = Arc::new(wire!(Ui: front, broker));
        let questions = Arc::new(wire!(OpenQuestions: ui));
        let workspaces = Arc::new(wire!(Workspaces: folders, options.workspace));
        let secrets = Arc::new(wire!(ChatSecrets: store));

        let (library, home) = (Library::new(data.join("models")), folders.home.clone());
        let built_in = Arc::new(BuiltIn::new(library, home, file.clone(), ui.clone()));
        let overrides = Overrides::new(&options, &settings).map_err(Error::Usage)?;
        let models = Arc::new(wire!(Models: overrides, built_in, file, run, ui));

        let databases = Arc::new(wire!(Connections: file, ui));
        let (toolbox, mut registry) = Toolbox::new(
            &folders,
            &settings,
            broker,
            Scripts::new(store.blob_folder()),
            ui.clone(),
            databases.clone(),
            wire!(PageReader: models, run.context_window),
        );
        let toolbox = Arc::new(toolbox);
        let site_passwords = Arc::new(SitePasswords::new(data, ui.clone()));
        toolbox.browsers.set_passwords(site_passwords.clone());
        connect_panels(&toolbox, &folders, run.own_desk, front);

        let running = Arc::new(wire!(Running: questions));
        let chats = Arc::new(wire!(Chats: store, running, secrets, workspaces, toolbox, ui));
        let changes = Arc::new(wire!(Changes: store, chats, workspaces, toolbox));
        let sessions = Arc::new(wire!(Sessions: store, chats, secrets, toolbox, file, run, ui));

        let own_catalog = CatalogRef::default();
        let memory = Arc::new(Memory(store.clone()));
        let profiles = Arc::new(ProfileFiles::new(config.join("agents"), store.clone()));
        let agents = Arc::new(wire!(Agents: profiles, models, store, toolbox, own_catalog, run));
        let proving = wire!(Proving: sessions, models, store, own_catalog);
        let host = wire!(RoutineHost: chats, changes, secrets, workspaces, toolbox, ui, proving);
        let routines = Arc::new(Routines::new(config, data, store.clone(), Box::new(host)));
        let parts = Parts {
            scripts: toolbox.scripts.clone(),
            questions: questions.clone(),
            memories: memory.clone(),
            skills: toolbox.skills.clone(),
            custom: CustomTools {
                folder: config.join("tools"),
                commands: toolbox.commands.clone(),
                http: toolbox.http.clone(),
                secrets: Arc::new(NamedSecrets),
            },
        };
        routines.register(&mut registry);
        deskhand_agent::register(&mut registry, agents.clone());
        deskhand_tools_agent::register(&mut registry, parts);
        let (host, only) = (wire!(ServerHost: ui, run.auto), run.tools.clone());
        let catalog = Arc::new(Catalog::new(registry, &folders, &options.mcp, host, only)?);
        own_catalog.set(&catalog);

        let titles = wire!(Titles: store, chats, models, ui.is_window());
        let turns = wire!(Turns: store, running, sessions, agents, catalog, changes, titles);
        let turns = Arc::new(turns);
        let calls = Arc::new(wire!(Calls: store, sessions, workspaces, catalog, toolbox));
        let host = wire!(RoutineTurns: store, chats, running, sessions, turns, models, toolbox);
        let tools = catalog.offered.clone();
        let runner = Runner::new(routines.clone(), tools, ui.clone(), Box::new(host));

        // A mistake in `--allow` or `--deny` is reported before anything runs.
        run.rules(&workspaces.places(&folders.home)?)?;
        chats.recover()?;
        chats.delete_old_calls()?;
        Ok(Self {
            preferences: wire!(Preferences: file, ui, workspaces, models, toolbox),
            permissions: wire!(Permissions: store, chats, workspaces, ui),
            panels: wire!(Panels: chats, secrets, toolbox, ui),
            files: wire!(Files: sessions, changes, ui),
            composer: wire!(Composer: store, chats, sessions, turns, catalog.all, toolbox, ui),
            doctor: wire!(Doctor: calls, toolbox, models, data),
            runner: Arc::new(runner),
            speech: Speech::default(),
            folders,
            store,
            ui,
            built_in,
            models,
            databases,
            toolbox,
            site_passwords,
            running,
            chats,
            changes,
            memory,
            profiles,
            agents,
            routines,
            catalog,
            turns,
            calls,
        })
    }

    /// For the window: shows the questions of `deskhand mcp` in its dialog, starts the servers
    /// from `--mcp`, and runs the schedules.
    pub fn start_in_the_background(&self) {
        tokio::spawn(self.chats.clone().watch());
        tokio::spawn(self.runner.clone().keep_schedules());
        let cache = Cache::at(&self.folders.cache());
        // The window may stay open for weeks, and a deleted file's copy must not.
        thread::spawn(move || {
            loop {
                thread::sleep(Duration::from_hours(1));
                cache.trim();
            }
        });
        let (folders, ui, catalog) = (self.folders.clone(), self.ui.clone(), self.catalog.clone());
        tokio::spawn(async move {
            move_server_keys(&folders).await;
            let relaying = relay::listen(folders.data, ui);
            if let (_, Err(error)) = tokio::join!(catalog.servers.start_given(), relaying) {
                tracing::warn!(%error, "MCP clients cannot ask in this window");
            }
        });
    }

    /// Stops every turn, and ends the browsers and commands that were started.
    pub async fn shut_down(&self) {
        self.speech.stop();
        self.running.stop_all().await;
        self.built_in.unload();
        self.catalog.servers.shut_down().await;
        self.toolbox.shut_down().await;
    }
}

/// Tells the front end when a chat's desk or browser opens, closes or changes hands.
fn connect_panels(tools: &Toolbox, folders: &Folders, own: Option<bool>, front: Arc<dyn FrontEnd>) {
    let viewer = front.clone();
    tools.broker.desks().configure(DeskOptions {
        choices: Some(folders.data.join("desks")),
        own,
        viewer: Some(Box::new(move |chat, status| {
            let chat = chat.to_owned();
            viewer.update(Update::Desk { chat, status });
        })),
    });
    tools.broker.keep_consent_in(folders.desktop_consent());
    if front.is_window() {
        let window = front.clone();
        tools.broker.announce_window(move || window.come_forward());
        tools.browsers.set_viewer(Arc::new(move |chat, status| {
            let chat = chat.to_owned();
            front.update(Update::Browser { chat, status });
        }));
    }
}
