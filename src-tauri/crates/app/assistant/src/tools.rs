//! Every tool is registered here.

use std::sync::Arc;

use deskhand_commands::Commands;
use deskhand_mcp::Servers;
use deskhand_net::Http;
use deskhand_script::Scripts;
use deskhand_store::Store;
use deskhand_tool::{Registry, lock};
use deskhand_tools_agent::{CustomTools, Parts, Skills};
use deskhand_tools_browser::Browsers;
use deskhand_tools_desktop::Broker;
use deskhand_tools_system::Alerts;
use deskhand_undo::Undo;

use crate::{
    Error, Folders, agents::Crew, databases::Configured, memory::StoredFacts,
    questions::OpenQuestions, secrets::NamedSecrets, servers::ServerHost, settings::Settings,
    web::WebLink,
};

/// What the `agent` group and the MCP servers need of the assistant.
pub(crate) struct Hooks {
    pub store: Arc<Store>,
    pub crew: Arc<Crew>,
    pub book: deskhand_routines::Book,
    pub questions: Arc<OpenQuestions>,
    pub server_host: Arc<ServerHost>,
    /// From `--mcp`.
    pub servers: Vec<String>,
}

/// Some tools run this very program as a child. If this process is one, it does that work and ends.
pub fn intercept() {
    deskhand_tools_system::intercept();
    deskhand_script::intercept();
    deskhand_tools_web::intercept();
    deskhand_tools_data::intercept();
}

pub(crate) struct Toolbox {
    /// The tools of this run, and all that there are.
    pub registry: Registry,
    pub all: Registry,
    pub skills: Skills,
    pub servers: Arc<Servers>,
    scripts: Scripts,
    pub undo: Undo,
    pub web: Arc<WebLink>,
    pub browsers: Browsers,
    pub broker: Broker,
    pub commands: Commands,
}

impl Toolbox {
    /// `only` names tools and groups, and is empty for all.
    pub fn new(
        folders: &Folders,
        settings: &Settings,
        only: &[String],
        broker: Broker,
        alerts: Arc<dyn Alerts>,
        hooks: Hooks,
    ) -> Result<Self, Error> {
        let mut registry = Registry::default();
        let undo = Undo::open(folders.data.join("undo"));
        deskhand_tools_files::register(&mut registry, undo.clone().into());
        let commands = Commands::new(undo.clone(), folders.data.join("packages"));
        deskhand_tools_shell::register(&mut registry, &commands);
        let http = Http::default();
        deskhand_tools_dev::register(&mut registry, &commands, &http, &settings.dev);
        let web = WebLink::register(&mut registry, &http, &settings.web, &undo);
        let databases = Arc::new(Configured(folders.settings_file()));
        deskhand_tools_data::register(&mut registry, undo.clone(), databases);
        let browsers = deskhand_tools_browser::register(
            &mut registry,
            settings.browser.clone(),
            &folders.data,
            undo.clone(),
        );

        deskhand_tools_desktop::register(&mut registry, broker.clone());
        deskhand_tools_system::register(&mut registry, alerts);

        let scripts = Scripts::new(hooks.store.blob_folder());
        let skills = Skills {
            folder: folders.config.join("skills"),
        };
        deskhand_routines::register(&mut registry, &hooks.book);
        registry.register(crate::routines::RoutineTool(hooks.crew.clone()));
        deskhand_agent::register(&mut registry, hooks.crew);
        let parts = Parts {
            scripts: scripts.clone(),
            questions: hooks.questions,
            memories: Arc::new(StoredFacts(hooks.store)),
            skills: skills.clone(),
            custom: CustomTools {
                folder: folders.config.join("tools"),
                commands: commands.clone(),
                http,
                secrets: Arc::new(NamedSecrets),
            },
        };
        deskhand_tools_agent::register(&mut registry, parts);

        let mut taken = registry.names();
        taken.extend(registry.groups().into_iter().map(|group| group.name));
        let servers = Servers::new(
            &folders.config,
            &folders.data,
            &hooks.servers,
            taken,
            hooks.server_host,
        );
        let servers = Arc::new(servers.map_err(Error::Usage)?);
        registry.add_source(servers.clone());

        let all = registry.clone();
        if !only.is_empty() {
            registry = registry
                .only(only)
                .map_err(|error| Error::Usage(error.message))?;
        }
        Ok(Self {
            registry,
            all,
            skills,
            servers,
            scripts,
            undo,
            web,
            browsers,
            broker,
            commands,
        })
    }

    /// For the tools that keep their settings at hand.
    pub fn follow(&self, settings: &Settings) {
        // Setting them makes it look for the browser again.
        if self.browsers.settings() != settings.browser {
            self.browsers.set_settings(settings.browser.clone());
        }
        *lock(&self.web.settings) = settings.web.clone();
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
        self.servers.shut_down().await;
        self.commands.shut_down().await;
        self.browsers.shut_down().await;
        self.broker.desks().shut_down().await;
    }
}
