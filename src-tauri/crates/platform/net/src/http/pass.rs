//! Where one approved request may go, with its redirects.

use deskhand_tool::{Access, Decision, Effect, Host, Permissions, ToolError};
use url::Url;

use super::Request;
use crate::{Destination, Policy};

#[derive(Clone)]
pub(super) struct Pass {
    permissions: Permissions,
    /// The host that was planned, and whether it was shown as a private one.
    host: Host,
    private: bool,
    is_service: bool,
    is_unasked: bool,
    /// Of the current hop.
    pub access: Access,
}

pub(super) fn host_of(url: &Url) -> Result<Host, ToolError> {
    Host::of(url).ok_or_else(|| ToolError::invalid("The address names no host."))
}

pub(super) fn effect(host: &Host, access: Access, private: bool) -> Effect {
    let host = host.clone();
    Effect::Host {
        host,
        access,
        private,
    }
}

impl Pass {
    pub fn new(permissions: Permissions, host: Host, private: bool, request: &Request) -> Self {
        Self {
            permissions,
            host,
            private,
            is_service: request.is_service,
            is_unasked: request.is_unasked,
            access: request.access(),
        }
    }

    pub fn for_connection(permissions: Permissions, host: Host, is_from_settings: bool) -> Self {
        Self {
            permissions,
            host,
            private: false,
            is_service: is_from_settings,
            is_unasked: true,
            access: Access::Look,
        }
    }

    /// What the gate is to judge.
    pub fn effect(&self) -> Option<Effect> {
        let effect = effect(&self.host, self.access, self.private);
        let is_spared = self.is_spared(&effect);
        (!is_spared).then_some(effect)
    }

    /// Only the question about carrying data away can be spared, and never a refusal.
    fn is_spared(&self, effect: &Effect) -> bool {
        let is_public_look = matches!(
            effect,
            Effect::Host {
                access: Access::Look,
                private: false,
                ..
            }
        );
        self.is_unasked && is_public_look && self.permissions.heed_denials(effect).is_ok()
    }

    /// `example.com` and `www.example.com`, over http or https, are one site to their user.
    fn is_same_site(&self, other: &Host) -> bool {
        let bare = |host: &Host| {
            host.name
                .strip_prefix("www.")
                .unwrap_or(&host.name)
                .to_owned()
        };
        let on_web_port = |host: &Host| matches!(host.port, Some(80 | 443));
        bare(&self.host) == bare(other) && on_web_port(&self.host) && on_web_port(other)
    }
}

impl Policy for Pass {
    fn permits(&self, destination: &Destination) -> Result<(), String> {
        let host = Host {
            name: destination.name.clone(),
            port: Some(destination.port),
        };
        let is_planned = host == self.host;
        let is_named = is_planned && (self.is_service || self.private);
        let private = destination.private && !is_named;
        let effect = effect(&host, self.access, private);
        let is_covered = !private
            && (is_planned
                || self.is_service
                || self.is_same_site(&host)
                || self.is_spared(&effect));
        let effects = [effect];
        match self.permissions.judge(&effects, false) {
            Decision::Deny(why) => Err(format!("Denied. {why}")),
            _ if is_covered || self.permissions.allows(&effects) => Ok(()),
            _ if private => Err(format!(
                "Denied. {host} is a local or private address, which needs the rule host({host})."
            )),
            _ => Err("That is another site, so it was not followed. To ask the user, request that address itself.".into()),
        }
    }
}
