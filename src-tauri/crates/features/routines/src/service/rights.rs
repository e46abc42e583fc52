//! What a routine may do unasked. Its file only asks; the grants are kept elsewhere.

use std::{path::Path, sync::Arc};

use deskhand_protocol::{Error, Event, Lasting, Live, RightInfo};
use deskhand_tool::{
    Decision, Description, Effect, Ledger, LedgerError, Pattern, Permissions, Places, Rule,
    Session, Standing, counted,
};

use super::Routines;
use crate::{Result, Routine, RoutineStore};

/// The right to give a keychain entry to one site or app.
pub(super) fn secret_rule(entry: &str, place: &str) -> String {
    format!("secret({entry}, {place})")
}

fn secret_in(rule: &str) -> Option<(&str, &str)> {
    rule.strip_prefix("secret(")?
        .strip_suffix(')')?
        .split_once(", ")
}

/// Leaves out the rights to secrets, which are no rules of the gate's.
pub(super) fn patterns(grants: &[String]) -> Vec<Pattern> {
    grants.iter().filter_map(|rule| rule.parse().ok()).collect()
}

fn wanted(routine: &Routine, places: &Places) -> Result<Vec<Pattern>> {
    let parse = |rule: &String| Ok(Pattern::parse_in(rule, places)?);
    routine.rights.iter().map(parse).collect()
}

/// Those that it asks for, that no rule covers yet, and that none denies.
pub(super) fn lacking(
    routine: &Routine,
    places: &Places,
    permissions: &Permissions,
) -> Result<Vec<Pattern>> {
    let mut rules = wanted(routine, places)?;
    rules.retain(|rule| {
        let decision = permissions.judge(&[Effect::Grant(rule.clone())], false);
        matches!(decision, Decision::Ask(_))
    });
    Ok(rules)
}

pub(super) fn listing(summary: String, rules: &[Pattern], places: &Places) -> Description {
    let mut description = Description::new(summary);
    for rule in rules {
        description.warnings.extend(rule.caution(places));
        description = description.detail("Rule", rule);
    }
    match rules {
        [] => description,
        _ => description.showing(deskhand_tool::Preview::Rights(rules.into())),
    }
}

pub(super) fn granting(name: &str, rules: &[Pattern], places: &Places) -> Description {
    let summary = format!("Give the routine {name} {}", counted(rules.len(), "right"));
    let headline = format!("Let “{name}” do this whenever it runs");
    listing(summary, rules, places).headline(headline).fact(
        "For",
        "this routine alone, in every run, scheduled ones too, until you revoke them",
    )
}

impl Routines {
    /// Those that it asks for, then those that it has besides.
    pub(super) fn rights(
        &self,
        name: &str,
        routine: &Routine,
        workspace: &Path,
    ) -> Result<Vec<RightInfo>> {
        let grants = self.store.grants(name)?;
        let (granted, mut all) = (
            patterns(&grants),
            wanted(routine, &self.host.places(workspace)?)?,
        );
        let besides = Vec::from_iter(granted.iter().filter(|rule| !all.contains(rule)).cloned());
        all.extend(besides);
        let rules = all.into_iter().map(|pattern| RightInfo {
            rule: pattern.to_string(),
            granted: granted.iter().any(|own| own.includes(&pattern)),
            words: Rule::allowing(pattern).words(),
        });
        let secrets = grants.iter().filter_map(|rule| {
            let (entry, place) = secret_in(rule)?;
            Some(RightInfo {
                rule: rule.clone(),
                words: format!("Give the secret {entry} to {place}"),
                granted: true,
            })
        });
        Ok(rules.chain(secrets).collect())
    }

    /// These rules, or else all that its file asks for.
    pub fn grant(&self, name: &str, rules: &[String], workspace: &Path) -> Result<()> {
        let routine = self.load(name)?;
        let places = self.host.places(&self.workspace(name, Some(workspace))?)?;
        let checked = |rule: &String| match secret_in(rule) {
            Some(_) => Ok(rule.clone()),
            None => Pattern::parse_in(rule, &places).map(|pattern| pattern.to_string()),
        };
        let rules = Some(rules).filter(|rules| !rules.is_empty());
        let rules = rules.unwrap_or(&routine.rights).iter().map(checked);
        let rules = rules.collect::<Result<Vec<_>, _>>().map_err(Error::usage)?;
        self.changed(self.store.grant(name, &rules))
    }

    pub fn revoke(&self, name: &str) -> Result<()> {
        self.existing(name)?;
        self.changed(self.store.revoke(name))
    }

    /// What is granted is what `confirm` was shown, whatever the file has come to say meanwhile.
    pub async fn grant_if(
        &self,
        name: &str,
        confirm: impl AsyncFnOnce(Description) -> bool,
    ) -> Result<()> {
        let workspace = self.workspace(name, None)?;
        let mut rights = self.rights(name, &self.load(name)?, &workspace)?;
        rights.retain(|right| !right.granted);
        let rules: Vec<String> = rights.into_iter().map(|right| right.rule).collect();
        let places = self.host.places(&workspace)?;
        if !rules.is_empty() && confirm(granting(name, &patterns(&rules), &places)).await {
            self.changed(self.store.grant(name, &rules))?;
        }
        Ok(())
    }

    pub(super) fn lend_grants(&self, name: &str, session: &mut Session) {
        session.ledger = Arc::new(Granted {
            inner: session.ledger.clone(),
            store: self.store.clone(),
            routine: name.into(),
        });
    }
}

/// A chat's rules and a routine's, the latter read afresh too so that revoking them works at once.
struct Granted {
    inner: Arc<dyn Ledger>,
    store: RoutineStore,
    routine: String,
}

impl Ledger for Granted {
    fn record(&self, parent: Option<&str>, event: Event) -> Result<(), LedgerError> {
        self.inner.record(parent, event)
    }

    fn show(&self, live: Live) {
        self.inner.show(live);
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        let mut standing = self.inner.standing()?;
        let grants = self.store.grants(&self.routine);
        let granted = patterns(&grants.map_err(|error| LedgerError::Failed(error.into()))?);
        (standing.rules).extend(granted.into_iter().map(Rule::allowing));
        Ok(standing)
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.inner.remember(patterns, lasting)
    }
}
