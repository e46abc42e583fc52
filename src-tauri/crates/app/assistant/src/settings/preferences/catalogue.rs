//! Every setting that has no form of its own. The window's pages and their search, and the comments
//! of a new settings file, are all drawn from this list.

use deskhand_protocol::ModelChoice;
use deskhand_tools_dev::DevSettings;
use deskhand_tools_web::WebSettings;

use super::kind::Kind::{self, *};
use crate::{AppSettings, models::LOCAL};

pub(super) struct Setting {
    pub tables: Vec<String>,
    pub name: &'static str,
    pub page: &'static str,
    pub section: String,
    pub kind: Kind,
    pub title: &'static str,
    pub about: &'static str,
    pub usual: String,
    /// It names an address or a program, or restricts the assistant: the page alone may not change it.
    pub guarded: bool,
}

impl Setting {
    pub fn path(&self) -> Vec<&str> {
        (self.tables.iter().map(String::as_str).chain([self.name])).collect()
    }

    pub fn key(&self) -> String {
        let quoted = |name| toml_edit::Key::new(name).to_string();
        self.path()
            .into_iter()
            .map(quoted)
            .collect::<Vec<_>>()
            .join(".")
    }

    fn usually(mut self, usual: impl ToString) -> Self {
        self.usual = usual.to_string();
        self
    }

    fn guarded(mut self) -> Self {
        self.guarded = true;
        self
    }
}

/// Makes the settings of one table that stand under one heading.
fn section(
    page: &'static str,
    section: &str,
    tables: &[&str],
) -> impl Fn(&'static str, Kind, &'static str, &'static str) -> Setting {
    move |name, kind, title, about| Setting {
        tables: tables.iter().map(|name| (*name).to_owned()).collect(),
        name,
        page,
        section: section.into(),
        kind,
        title,
        about,
        usual: String::new(),
        guarded: matches!(kind, Address | Addresses | Arguments | Folder),
    }
}

/// With those of the model in use, if there is one.
pub(super) fn all(model: Option<&ModelChoice>) -> Vec<Setting> {
    let hosted = model.filter(|model| model.provider != LOCAL);
    let hosted = hosted.map(of_model).unwrap_or_default();
    [general(), hosted, models(), files(), web(), browser()]
        .into_iter()
        .flatten()
        .collect()
}

#[rustfmt::skip]
fn general() -> Vec<Setting> {
    let usual = AppSettings::default();
    let look = section("General", "Appearance", &["app"]);
    let stay = section("General", "At hand", &["app"]);
    let chats = section("General", "New chats", &[]);
    let themes = Choice(&[("system", "As the system"), ("light", "Light"), ("dark", "Dark")]);
    vec![
        look("theme", themes, "Theme", "Light or dark colours.").usually("system"),
        look("zoom", Count, "Zoom", "The size of text and controls, from 50 to 300 percent.").usually(usual.zoom),
        look("menu_bar", Switch, "Menu bar", "Every command is in the command palette too.").usually(usual.menu_bar),
        stay("quick_ask_key", Text, "Quick-ask key", "The global shortcut that opens a small window over any app, or “none”.").usually(usual.quick_ask_key),
        stay("close_to_tray", Switch, "Keep running in the tray", "Closing the window leaves chats and schedules running, on a desktop that has a tray.").usually(usual.close_to_tray),
        stay("start_at_login", Switch, "Start at login", "Starts in the tray, with no window.").usually(usual.start_at_login).guarded(),
        stay("notifications", Switch, "Notify when a chat finishes", "Only for a chat that you are not looking at. A question always notifies.").usually(usual.notifications),
        chats("workspace", Folder, "Workspace", "The folder where new chats work. They read in it without asking.").usually("~/Deskhand"),
    ]
}

#[rustfmt::skip]
fn of_model(ModelChoice { provider, model }: &ModelChoice) -> Vec<Setting> {
    let heading = format!("Tuning {model}");
    let (its, providers) = (["providers", provider, "models", model], ["providers", provider]);
    let (own, shared) = (section("Model", &heading, &its), section("Model", &heading, &providers));
    vec![
        own("context_tokens", Count, "Context size", "The tokens that this model holds.").usually("As the provider says"),
        own("effort", Text, "Reasoning effort", "How hard it thinks, in the provider's own word, such as high.").usually("The provider's own"),
        own("vision", Override, "Sees pictures", "Whether screenshots and images are sent to it.").usually("Found out"),
        own("coordinates", Choice(&[("auto", "As its name suggests"), ("pixels", "By pixels"), ("grid", "On a grid of 1,000")]), "Points at screenshots", "Change this if its clicks land beside their targets.").usually("auto"),
        own("native_tools", Override, "Native tool calls", "Without them, it writes its calls as text.").usually("Found out"),
        own("price", Price, "Price", "US dollars for a million tokens: input / output / cache read / cache write.").usually("From the price list").guarded(),
        shared("context_tokens", Count, "Context size of the provider's other models", "For those that have none of their own.").usually("As the provider says"),
        shared("requests_per_minute", Count, "Requests a minute", "A rate limit over all chats with this provider.").usually("No limit"),
        shared("api_version", Text, "API version", "Sent to a provider that asks for one.").usually("The usual one"),
    ]
}

#[rustfmt::skip]
fn models() -> Vec<Setting> {
    let local = section("Model", "Tuning built-in models", &["local"]);
    let found = section("Model", "Model servers", &[]);
    vec![
        local("context", Count, "Context size", "In tokens. A larger one needs more memory.").usually("By the memory"),
        local("threads", Count, "Threads", "How many processor cores it may use.").usually("One a core"),
        local("temperature", Amount, "Temperature", "At 0 it gives the same answer every time.").usually(0.7),
        local("idle_minutes", Count, "Unload after", "The idle minutes after which its memory is freed.").usually(10),
        local("hub", Address, "Download from", "A mirror of Hugging Face.").usually("Hugging Face"),
        found("discover", Addresses, "Look for servers at", "Addresses with commas between them, or “none”.").usually("Their usual ports"),
    ]
}

#[rustfmt::skip]
fn files() -> Vec<Setting> {
    let restrictions = |heading, table| {
        let tables = ["files", table];
        let one = section("Files", heading, &tables);
        [
            one("never", Extensions, "Never these extensions", "Such as pem, kdbx.").usually("No restriction"),
            one("only", Extensions, "Only these extensions", "Such as md, csv. “(none)” is a name without one.").usually("No restriction"),
            one("max_bytes", Megabytes, "Largest file", "In megabytes.").usually("No restriction"),
        ]
        .map(Setting::guarded)
    };
    [restrictions("Reading", "read"), restrictions("Writing", "write")].into_iter().flatten().collect()
}

#[rustfmt::skip]
fn web() -> Vec<Setting> {
    let usual = WebSettings::default();
    let (search, weather) = (section("Web", "Search", &["web"]), section("Web", "Weather", &["web"]));
    let (at, dev) = (section("Web", "Service addresses", &["web"]), section("Web", "Service addresses", &["dev"]));
    let engines = Choice(&[("duckduckgo", "DuckDuckGo"), ("searxng", "SearXNG"), ("brave", "Brave"), ("tavily", "Tavily")]);
    let forecasts = Choice(&[("open-meteo", "Open-Meteo"), ("openweathermap", "OpenWeatherMap")]);
    vec![
        search("search", engines, "Search provider", "DuckDuckGo needs no key. Brave and Tavily do.").usually("The first that is set up").guarded(),
        search("searxng_url", Address, "SearXNG server", "It must have json among its search formats.").usually("None"),
        weather("weather", forecasts, "Weather provider", "Open-Meteo needs no key.").usually("The first that is set up").guarded(),
        at("duckduckgo_url", Address, "DuckDuckGo", "").usually(usual.duckduckgo_url),
        at("brave_url", Address, "Brave", "").usually(usual.brave_url),
        at("tavily_url", Address, "Tavily", "").usually(usual.tavily_url),
        at("wikipedia_url", Address, "Wikipedia", "{language} stands for the language's code.").usually(usual.wikipedia_url),
        at("open_meteo_url", Address, "Open-Meteo forecasts", "").usually(usual.open_meteo_url),
        at("open_meteo_geocoding_url", Address, "Open-Meteo places", "").usually(usual.open_meteo_geocoding_url),
        at("openweathermap_url", Address, "OpenWeatherMap", "").usually(usual.openweathermap_url),
        at("dns_server", Text, "DNS server", "An IP address, with or without a port.").usually("The system's").guarded(),
        at("rdap_url", Address, "RDAP", "For who owns a domain.").usually(usual.rdap_url),
        at("whois_server", Text, "WHOIS server", "A name, with or without a port.").usually(usual.whois_server).guarded(),
        at("external_ip_urls", Addresses, "External IP address", "Tried in turn.").usually(usual.external_ip_urls.join(", ")),
        at("ip_location_url", Address, "IP location", "").usually(usual.ip_location_url),
        dev("rubygems_url", Address, "RubyGems", "Read when Deskhand starts.").usually(DevSettings::default().rubygems_url),
    ]
}

#[rustfmt::skip]
fn browser() -> Vec<Setting> {
    let one = section("Browser", "Starting it", &["browser"]);
    vec![
        one("driver", Text, "WebDriver program", "If it is not beside the browser or on the PATH.").usually("Found").guarded(),
        one("arguments", Arguments, "Arguments", "More for the browser's command line, such as --lang=de.").usually("None"),
    ]
}
