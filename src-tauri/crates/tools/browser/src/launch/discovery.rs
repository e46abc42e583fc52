//! Finding a browser and its driver, or saying how to get them.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use deskhand_process::{find_in, find_program};

use crate::BrowserSettings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Chromium,
    Chrome,
    Edge,
    Firefox,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Install {
    pub kind: Kind,
    pub browser: PathBuf,
    pub driver: PathBuf,
}

/// In order of preference.
const NAMES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "firefox",
    "firefox-esr",
];

const MACOS_APPS: &[&str] = &[
    "Chromium.app/Contents/MacOS/Chromium",
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "Firefox.app/Contents/MacOS/firefox",
];

const WINDOWS_APPS: &[&str] = &[
    r"Chromium\Application\chrome.exe",
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"Mozilla Firefox\firefox.exe",
];

impl Kind {
    pub fn of(browser: &Path) -> Self {
        let name = browser.file_name().unwrap_or_default();
        match name.to_string_lossy().to_lowercase() {
            name if name.contains("firefox") => Self::Firefox,
            name if name.contains("edge") => Self::Edge,
            name if name.contains("chromium") => Self::Chromium,
            _ => Self::Chrome,
        }
    }

    pub fn driver_name(self) -> &'static str {
        match self {
            Self::Chromium | Self::Chrome => "chromedriver",
            Self::Edge => "msedgedriver",
            Self::Firefox => "geckodriver",
        }
    }

    /// Each browser has its own, since Chrome's driver seldom fits Chromium.
    pub fn folder_in(self, parent: &Path) -> PathBuf {
        parent.join(format!("{self:?}").to_lowercase())
    }
}

/// The one command that gets the driver for the version of `browser` that is installed.
pub fn driver_command(browser: &Path, drivers: &Path) -> String {
    let kind = Kind::of(browser);
    let folder = kind.folder_in(drivers);
    let (folder, program) = (folder.display(), browser.display());
    match kind {
        Kind::Chromium if Path::new("/etc/debian_version").exists() => {
            "sudo apt install chromium chromium-driver".into()
        }
        Kind::Chromium | Kind::Chrome => {
            let version = match cfg!(windows) {
                true => format!("$((Get-Item \"{program}\").VersionInfo.FileMajorPart)"),
                false => format!("$(\"{program}\" --version | tr -dc 0-9. | cut -d. -f1)"),
            };
            format!(
                "npx @puppeteer/browsers install \"chromedriver@{version}\" --path \"{folder}\""
            )
        }
        Kind::Edge if cfg!(windows) => "winget install Microsoft.EdgeDriver".into(),
        Kind::Edge => format!("EDGEDRIVER_CACHE_DIR=\"{folder}\" npx edgedriver --version"),
        Kind::Firefox if cfg!(target_os = "macos") => "brew install geckodriver".into(),
        Kind::Firefox => "cargo install --locked geckodriver".into(),
    }
}

pub fn chosen_browser(settings: &BrowserSettings) -> Option<PathBuf> {
    let from_environment = env::var_os("DESKHAND_BROWSER").filter(|name| !name.is_empty());
    from_environment
        .map(PathBuf::from)
        .or_else(|| settings.executable.clone())
}

/// `drivers` is where the commands above put what they fetch.
pub fn discover(settings: &BrowserSettings, drivers: &Path) -> Result<Install, String> {
    // Asking the login shell for its PATH takes a moment, so that comes second.
    let inherited = env::var_os("PATH").unwrap_or_default();
    let here = env::current_dir().unwrap_or_default();
    search(settings, drivers, &|name| {
        find_in(name, &inherited, &here).ok()
    })
    .or_else(|_| search(settings, drivers, &|name| find_program(name).ok()))
}

type Find<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

fn search(settings: &BrowserSettings, drivers: &Path, find: Find) -> Result<Install, String> {
    let named = |what: &str, path: &Path| {
        find(path).ok_or_else(|| {
            format!(
                "The {what} {} was not found, or cannot be run. Mend DESKHAND_BROWSER or the [browser] settings.",
                path.display()
            )
        })
    };
    let browsers: Vec<PathBuf> = match chosen_browser(settings) {
        Some(chosen) => vec![named("browser", &chosen)?],
        None => usual_places().filter_map(|place| find(&place)).collect(),
    };
    let given = settings.driver.as_deref().map(|path| named("driver", path));
    let given = given.transpose()?;
    let with_driver = browsers.iter().find_map(|browser| {
        let kind = Kind::of(browser);
        let name = Path::new(kind.driver_name());
        let driver = given
            .clone()
            .or_else(|| fetched(&kind.folder_in(drivers), name, find, 3))
            .or_else(|| find(&browser.with_file_name(name)))
            .or_else(|| find(name))?;
        let browser = browser.clone();
        Some(Install {
            kind,
            browser,
            driver,
        })
    });
    with_driver.ok_or_else(|| match browsers.first() {
        Some(browser) => format!(
            "{} needs {} to be driven. Get it with: {}",
            browser.display(),
            Kind::of(browser).driver_name(),
            driver_command(browser, drivers)
        ),
        None => format!(
            "No Chromium, Chrome, Edge or Firefox was found. Get one with: {}",
            match env::consts::OS {
                "macos" => "brew install --cask google-chrome",
                "windows" => "winget install Google.Chrome",
                _ => "sudo apt install chromium chromium-driver",
            }
        ),
    })
}

fn usual_places() -> impl Iterator<Item = PathBuf> {
    let (folders, apps): (Vec<PathBuf>, _) = match env::consts::OS {
        "macos" => {
            let own = env::home_dir().map(|home| home.join("Applications"));
            (
                own.into_iter().chain(["/Applications".into()]).collect(),
                MACOS_APPS,
            )
        }
        "windows" => {
            let names = ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"];
            let folders = names.into_iter().filter_map(env::var_os);
            (folders.map(PathBuf::from).collect(), WINDOWS_APPS)
        }
        _ => (Vec::new(), &[][..]),
    };
    let installed = apps.iter().flat_map(move |app| {
        folders
            .clone()
            .into_iter()
            .map(move |folder| folder.join(app))
    });
    installed.chain(NAMES.iter().map(PathBuf::from))
}

/// The one fetched last.
fn fetched(folder: &Path, name: &Path, find: Find, depth: u8) -> Option<PathBuf> {
    let inside = fs::read_dir(folder).ok()?.flatten().filter(|_| depth > 0);
    inside
        .filter_map(|entry| fetched(&entry.path(), name, find, depth - 1))
        .chain(find(&folder.join(name)))
        .max_by_key(|driver| driver.parent()?.metadata().ok()?.modified().ok())
}
