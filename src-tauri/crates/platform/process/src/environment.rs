//! What a child inherits. A list of what may pass, since no list could name every key.

use std::{env, ffi::OsString};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Inherits {
    Bare,
    Usual,
    Desktop,
}

const BARE: &str = "HOME LANG LANGUAGE";

const BASIC: &str = "USER LOGNAME SHELL TZ TMPDIR \
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS XDG_STATE_HOME \
    SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY";

const TOOLCHAINS: &str = "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN GOPATH GOROOT JAVA_HOME \
    PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX NVM_DIR VOLTA_HOME PNPM_HOME RBENV_ROOT GEM_HOME GEM_PATH \
    ASDF_DIR ASDF_DATA_DIR DOTNET_ROOT ANDROID_HOME SDKROOT DEVELOPER_DIR PKG_CONFIG_PATH";

const WINDOWS: &str = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE \
    HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) \
    PROGRAMW6432 PSMODULEPATH NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE OS";

const DESKTOP: &str = "DISPLAY XAUTHORITY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS \
    AT_SPI_BUS_ADDRESS XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP XDG_SESSION_TYPE XDG_SESSION_DESKTOP \
    DESKTOP_SESSION KDE_FULL_SESSION KDE_SESSION_VERSION SWAYSOCK PULSE_SERVER SPEECHD_ADDRESS \
    GDK_BACKEND GDK_SCALE GDK_DPI_SCALE GTK_THEME GTK_MODULES GTK_IM_MODULE QT_IM_MODULE \
    QT_QPA_PLATFORM QT_QPA_PLATFORMTHEME QT_SCALE_FACTOR XMODIFIERS XCURSOR_THEME XCURSOR_SIZE";

pub(crate) fn inherited(inherits: Inherits) -> impl Iterator<Item = (OsString, OsString)> {
    env::vars_os().filter(move |(name, value)| {
        passes(&name.to_string_lossy(), &value.to_string_lossy(), inherits)
    })
}

fn passes(name: &str, value: &str, inherits: Inherits) -> bool {
    let name = name.to_ascii_uppercase();
    let among = |list: &str| list.split_whitespace().any(|known| known == name);
    let holds_password = name.ends_with("_PROXY") && value.contains('@');
    let known = among(BARE)
        || (inherits >= Inherits::Usual && (among(BASIC) || among(TOOLCHAINS)))
        || name.starts_with("LC_")
        || (cfg!(windows) && among(WINDOWS))
        || (inherits == Inherits::Desktop && among(DESKTOP));
    known && !holds_password
}

#[cfg(test)]
mod tests {
    use super::{Inherits::*, passes};

    #[test]
    fn only_known_names_without_a_password_pass() {
        assert!(passes("https_proxy", "http://proxy.example:3128", Usual));
        assert!(!passes("https_proxy", "http://me:pw@proxy.example", Usual));
        assert!(!passes("ANTHROPIC_API_KEY", "key", Desktop));
        assert!(!passes("SSH_AUTH_SOCK", "/run/agent", Desktop));
        assert!(!passes("DISPLAY", ":0", Usual));
        assert!(passes("DISPLAY", ":0", Desktop));
    }
}
