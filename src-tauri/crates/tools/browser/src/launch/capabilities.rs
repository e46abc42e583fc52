//! How each browser is told to keep quiet and to send everything through the proxy.

use std::{env, path::Path};

use serde_json::{Value, json};

use super::Kind;
use crate::BrowserSettings;

/// Services that have no switch are pointed here. The guard does not even look such a name up.
const NOWHERE: &str = "https://nowhere.invalid";

const CHROMIUM_SWITCHES: &[&str] = &[
    "--disable-back-forward-cache",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-quic",
    "--disable-renderer-backgrounding",
    "--disable-search-engine-choice-screen",
    "--disable-smooth-scrolling",
    "--disable-sync",
    "--hide-crash-restore-bubble",
    "--no-default-browser-check",
    "--no-first-run",
    "--no-pings",
    "--window-size=1280,900",
    // Deferring holds a page's tasks from each input until its next frame, for a person's eyes' sake.
    "--disable-features=AimEnabled,AimServerEligibilityEnabled,AutofillServerCommunication,\
     CertificateTransparencyComponentUpdater,DeferRendererTasksAfterInput,DialMediaRouteProvider,\
     HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,\
     NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,Prerender2,Translate,\
     WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup",
];

const CHROMIUM_SERVICES: &[&str] = &[
    "--component-updater=url-source=",
    "--gaia-url=",
    "--gcm-checkin-url=",
    "--gcm-mcs-endpoint=",
    "--gcm-registration-url=",
    "--google-base-url=",
];

/// What a browser on this machine is given.
pub struct Local<'a> {
    pub browser: &'a Path,
    pub profile: &'a Path,
    pub downloads: &'a Path,
    pub proxy: u16,
}

pub fn capabilities(kind: Kind, settings: &BrowserSettings, local: Option<&Local>) -> Value {
    let headless = settings.headless || (local.is_some() && !has_display());
    let (name, key, mut options) = match kind {
        Kind::Firefox => ("firefox", "moz:firefoxOptions", firefox(headless, local)),
        Kind::Edge => ("MicrosoftEdge", "ms:edgeOptions", chromium(headless, local)),
        _ => ("chrome", "goog:chromeOptions", chromium(headless, local)),
    };
    if let Some(arguments) = options["args"].as_array_mut() {
        arguments.extend(settings.arguments.iter().cloned().map(Value::from));
    }
    if let Some(local) = local {
        options["binary"] = local.browser.to_string_lossy().into();
    }
    json!({
        "browserName": name,
        "pageLoadStrategy": "none",
        "unhandledPromptBehavior": { "default": "ignore", "beforeUnload": "ignore" },
        "webSocketUrl": kind == Kind::Firefox || local.is_none(),
        key: options,
    })
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

fn chromium(headless: bool, local: Option<&Local>) -> Value {
    let mut args: Vec<String> = CHROMIUM_SWITCHES.iter().map(|&arg| arg.into()).collect();
    args.extend(
        CHROMIUM_SERVICES
            .iter()
            .map(|arg| format!("{arg}{NOWHERE}")),
    );
    args.extend(headless.then(|| "--headless=new".into()));
    if let Some(Local { profile, proxy, .. }) = local {
        args.extend([
            format!("--user-data-dir={}", profile.display()),
            format!("--proxy-server=socks5://127.0.0.1:{proxy}"),
            // Loopback would otherwise go round the proxy, and names be looked up beside it.
            "--proxy-bypass-list=<-loopback>".into(),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1".into(),
        ]);
        // Chromium refuses to start its sandbox as root.
        #[cfg(target_os = "linux")]
        args.extend(
            rustix::process::geteuid()
                .is_root()
                .then(|| "--no-sandbox".into()),
        );
    }
    json!({
        "args": args,
        "excludeSwitches": ["enable-logging"],
        "localState": { "dns_over_https.mode": "off" },
        "prefs": {
            "alternate_error_pages.enabled": false,
            "autofill.credit_card_enabled": false,
            "autofill.profile_enabled": false,
            "browser.enable_spellchecking": false,
            "credentials_enable_service": false,
            "default_search_provider_data.template_url_data": {
                "keyword": "none", "short_name": "None", "url": format!("{NOWHERE}/?q={{searchTerms}}"),
            },
            "net.network_prediction_options": 2,
            // The viewer shows the outline nothing, and a saved file can be read.
            "plugins.always_open_pdf_externally": true,
            "profile.default_content_setting_values.automatic_downloads": 1,
            "profile.default_content_setting_values.notifications": 2,
            "profile.password_manager_leak_detection": false,
            "safebrowsing.enabled": false,
            "search.suggest_enabled": false,
            "session.restore_on_startup": 4,
            "session.startup_urls": ["about:blank"],
            "signin.allowed_on_next_startup": false,
            "spellcheck.dictionaries": [],
            "spellcheck.dictionary": "",
            "webrtc.ip_handling_policy": "disable_non_proxied_udp",
        },
    })
}

/// Beyond what geckodriver turns off by itself.
const FIREFOX_OFF: &[&str] = &[
    "app.normandy.enabled",
    "browser.newtabpage.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.blockedURIs.enabled",
    "browser.safebrowsing.downloads.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "browser.download.alwaysOpenPanel",
    "browser.topsites.contile.enabled",
    "dom.push.connection.enabled",
    "dom.security.https_first",
    "extensions.blocklist.enabled",
    "extensions.getAddons.cache.enabled",
    "extensions.systemAddon.update.enabled",
    "general.smoothScroll",
    "media.gmp-manager.updateEnabled",
    "media.peerconnection.enabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "network.http.http3.enable",
    "network.proxy.allow_bypass",
    "network.proxy.failover_direct",
    "network.webtransport.enabled",
];

fn firefox(headless: bool, local: Option<&Local>) -> Value {
    let mut args: Vec<String> = ["-width", "1280", "-height", "900"].map(Into::into).into();
    args.extend(headless.then(|| "-headless".into()));
    let mut prefs = json!({
        "browser.region.network.url": "",
        "browser.sessionhistory.max_total_viewers": 0,
        "network.trr.mode": 5,
        "pdfjs.disabled": true,
        // Without these, input never enters another site's frame.
        "remote.events.async.mouse.enabled": true,
        "remote.events.async.wheel.enabled": true,
    });
    for name in FIREFOX_OFF {
        prefs[name] = false.into();
    }
    if let Some(local) = local {
        args.extend(["-profile".into(), local.profile.to_string_lossy().into()]);
        for (name, value) in [
            (
                "browser.download.dir",
                local.downloads.to_string_lossy().into(),
            ),
            ("browser.download.folderList", json!(2)),
            ("network.proxy.allow_hijacking_localhost", json!(true)),
            ("network.proxy.socks", json!("127.0.0.1")),
            ("network.proxy.socks5_remote_dns", json!(true)),
            ("network.proxy.socks_port", json!(local.proxy)),
            ("network.proxy.type", json!(1)),
        ] {
            prefs[name] = value;
        }
    }
    json!({ "args": args, "prefs": prefs })
}
