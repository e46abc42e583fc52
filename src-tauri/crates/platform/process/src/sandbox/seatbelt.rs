//! Seatbelt on macOS: the confinement becomes a profile, in which the last rule that matches wins.

use std::{fmt::Write, path::Path};

use super::{Confinement, Reach};

/// No window server, pasteboard, keychain, Apple events or launch services: none is listed.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem file-read-metadata)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center"))
"#;

const DEVICES: &str = r#"(deny file-read-data (regex "^/dev/tty"))
(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.networkd")
  (global-name "com.apple.trustd.agent"))
"#;

#[cfg(target_os = "macos")]
pub(super) fn enclose(confinement: &Confinement, mut launch: super::Launch) -> super::Enclosed {
    let layers = super::caches::redirect_all(confinement, &mut launch);
    let profile = profile(confinement, layers.as_deref()).into();
    let program = std::mem::replace(&mut launch.program, "/usr/bin/sandbox-exec".into());
    let before = ["-p".into(), profile, "--".into(), program.into()];
    launch.args.splice(..0, before);
    launch.command().into()
}

fn profile(confinement: &Confinement, layers: Option<&Path>) -> String {
    let mut profile = String::from(BASE);
    let layers = layers.map(|layers| (layers, Reach::Write));
    for (path, reach) in confinement.borders().into_iter().chain(layers) {
        let (reading, writing) = match reach {
            Reach::Hidden => ("deny", "deny"),
            Reach::Read => ("allow", "deny"),
            Reach::Write => ("allow", "allow"),
        };
        let path = quoted(path);
        // Metadata stays readable, or no path through a hidden folder could be resolved.
        let read = "file-read-data file-read-xattr file-map-executable";
        let _ = writeln!(profile, "({reading} {read} (subpath {path}))");
        let _ = writeln!(profile, "({writing} file-write* (subpath {path}))");
    }
    // Rules go by name, so a limit would not follow a renamed folder.
    let above_limits = confinement.exceptions().flat_map(Path::ancestors);
    let fixed: std::collections::BTreeSet<_> = confinement.pins().chain(above_limits).collect();
    for path in fixed {
        let _ = writeln!(
            profile,
            "(deny file-write-unlink (literal {}))",
            quoted(path)
        );
    }
    let scratch = quoted(&confinement.scratch);
    let _ = writeln!(profile, "(allow system-socket (socket-domain AF_UNIX))");
    let _ = writeln!(profile, "(allow network* (subpath {scratch}))");
    profile + DEVICES + if confinement.network { NETWORK } else { "" }
}

fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_follows_its_folder_and_a_name_cannot_add_a_rule() {
        let mut confinement = Confinement::new(Path::new("/scratch"));
        confinement.limit(Path::new("/w\")/.git/hooks"), Reach::Read);
        confinement.grant(Path::new("/w\")"), Reach::Write);
        let text = profile(&confinement, None);
        let allowed = text.find(r#"(allow file-write* (subpath "/w\")"))"#);
        let denied = text.find(r#"(deny file-write* (subpath "/w\")/.git/hooks"))"#);
        assert!(allowed.unwrap() < denied.unwrap());
        assert!(text.contains(r#"(deny file-write-unlink (literal "/w\")/.git"))"#));
        assert!(!text.contains("(remote ip)"));
    }
}
