//! Starting and stopping a browser: its profile, the proxy, the driver and the session.

mod capabilities;
mod discovery;
mod profile;

use std::{path::Path, sync::Arc, time::Duration};

use deskhand_net::{Guard, Proxy};
use deskhand_process::{Child, Command, Stdio};
use deskhand_tool::{ToolError, shortened};
use fantoccini::{Client, ClientBuilder};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    task::spawn_blocking,
    time::timeout,
};

use crate::limits;
use capabilities::{Local, capabilities};
pub use discovery::{Install, Kind, discover};
use discovery::{chosen_browser, driver_command};
use profile::Profile;
pub use profile::forget;

use crate::{
    BrowserSettings,
    engine::{Board, DevTools, Engine, Portable},
    fault::{Fault, Step},
    fence::Fence,
};

/// How long a browser has to save its profile and go.
const FAREWELL: Duration = Duration::from_secs(10);
const DRIVER_TRIES: usize = 4;

pub struct Running {
    pub engine: Arc<dyn Engine>,
    client: Client,
    /// None if the browser is on another machine.
    pub local: Option<Machinery>,
}

/// In the order in which it must end.
pub struct Machinery {
    driver: Child,
    pub proxy: Proxy,
    pub profile: Profile,
}

pub struct Launch<'a> {
    pub settings: &'a BrowserSettings,
    pub root: &'a Path,
    pub guard: Guard,
    pub fence: Arc<Fence>,
    pub board: Board,
}

impl Launch<'_> {
    pub async fn remote(self, address: &str) -> Step<Running> {
        let kind = chosen_browser(self.settings).map_or(Kind::Chrome, |name| Kind::of(&name));
        let client = connect(address, capabilities(kind, self.settings, None))
            .await
            .map_err(|why| {
                ToolError::unavailable(format!(
                    "The remote WebDriver server gave no browser: {why}. Check `remote` in the [browser] settings."
                ))
            })?;
        let checkpoint = Some((self.guard, self.fence as _));
        let engine = Portable::connect(client.clone(), self.board, checkpoint).await?;
        Ok(Running {
            engine: Arc::new(engine),
            client,
            local: None,
        })
    }

    pub async fn local(self, install: &Install) -> Step<Running> {
        let (root, kind, keep) = (
            self.root.to_owned(),
            install.kind,
            self.settings.keep_logins,
        );
        let profile = spawn_blocking(move || Profile::open(&root, kind, keep))
            .await
            .unwrap_or_else(|error| Err(error.into()))
            .map_err(|error| ToolError::io("make a browser profile in", self.root, &error))?;
        let proxy = Proxy::start(self.guard, self.fence)
            .await
            .map_err(|error| {
                Fault::failed(format!("The address guard could not start: {error}."))
            })?;
        let (driver, port) = start_driver(install, profile.scratch()).await?;
        let local = Local {
            browser: &install.browser,
            profile: &profile.folder,
            downloads: &profile.downloads,
            proxy: proxy.port(),
        };
        let wanted = capabilities(kind, self.settings, Some(&local));
        let client = connect(&format!("http://127.0.0.1:{port}"), wanted)
            .await
            .map_err(|why| not_started(install, self.root, &why))?;
        let engine: Arc<dyn Engine> = match kind {
            Kind::Firefox => Arc::new(Portable::connect(client.clone(), self.board, None).await?),
            _ => {
                let socket = debugging_socket(&profile.folder).await?;
                Arc::new(DevTools::connect(&socket, self.board, &profile.downloads).await?)
            }
        };
        Ok(Running {
            engine,
            client,
            local: Some(Machinery {
                driver,
                proxy,
                profile,
            }),
        })
    }
}

impl Running {
    pub async fn stop(self) {
        let _ = timeout(FAREWELL, self.client.close()).await;
        if let Some(mut local) = self.local {
            local.driver.kill().await;
            let _ = spawn_blocking(move || drop(local.profile)).await;
        }
    }
}

async fn connect(address: &str, capabilities: Value) -> Result<Client, String> {
    let mut builder = ClientBuilder::native();
    if let Value::Object(capabilities) = capabilities {
        builder.capabilities(capabilities);
    }
    // Without the slash, a path such as /wd/hub would be cut short.
    let address = format!("{}/", address.trim_end_matches('/'));
    match timeout(limits::BROWSER_START, builder.connect(&address)).await {
        Ok(connected) => connected.map_err(|error| shortened(&error.to_string(), 400)),
        Err(_) => Err(format!(
            "no answer in {} s",
            limits::BROWSER_START.as_secs()
        )),
    }
}

fn not_started(install: &Install, root: &Path, why: &str) -> ToolError {
    let browser = install.browser.display();
    let version = why.split_once("Current browser version is ");
    ToolError::unavailable(match version.and_then(|(_, rest)| rest.split('.').next()) {
        Some(version) => format!(
            "{} does not match version {version} of {browser}. Get the right one with: {}",
            install.driver.display(),
            driver_command(&install.browser, &root.join("drivers"))
        ),
        None => format!(
            "{browser} did not start: {why}. Check that it runs by itself, or choose another in the [browser] settings."
        ),
    })
}

/// chromedriver picks a port that is free for IPv6, and exits if it is taken for IPv4.
async fn start_driver(install: &Install, scratch: &Path) -> Step<(Child, u16)> {
    let trying = async {
        for _ in 0..DRIVER_TRIES {
            if let Some(started) = try_driver(install, scratch).await.transpose() {
                return Some(started);
            }
        }
        None
    };
    let started = timeout(limits::BROWSER_START, trying).await.ok().flatten();
    started.unwrap_or_else(|| {
        Err(ToolError::unavailable(format!(
            "{} did not start listening. Run it in a terminal to see why.",
            install.driver.display()
        ))
        .into())
    })
}

/// The driver picks a free port, and says which. Nothing if it exits instead.
async fn try_driver(install: &Install, scratch: &Path) -> Step<Option<(Child, u16)>> {
    let mut driver = Command::new(&install.driver)
        .arg("--port=0")
        .args((install.kind == Kind::Firefox).then_some("--websocket-port=0"))
        // Chromium's crash reports would otherwise land among the user's own.
        .env("CHROME_CONFIG_HOME", scratch)
        .with_desktop()
        .stdout(Stdio::piped())
        .spawn()
        .await
        .map_err(|error| ToolError::unavailable(error.to_string()))?;
    let output = driver.stdout.take().map(BufReader::new);
    let announced = async {
        let mut lines = output?.lines();
        loop {
            let line = lines.next_line().await.ok()??;
            if line.contains("started successfully") || line.contains("Listening on") {
                tokio::spawn(async move {
                    tokio::io::copy(lines.get_mut(), &mut tokio::io::sink()).await
                });
                let port = line.trim_end_matches('.').rsplit([' ', ':']).next()?;
                return port.parse().ok();
            }
        }
    };
    Ok(announced.await.map(|port| (driver, port)))
}

async fn debugging_socket(profile: &Path) -> Step<String> {
    let file = profile.join("DevToolsActivePort");
    let text = tokio::fs::read_to_string(&file)
        .await
        .map_err(|error| ToolError::io("read", &file, &error))?;
    Ok(format!(
        "ws://127.0.0.1:{}",
        text.lines().collect::<String>()
    ))
}
