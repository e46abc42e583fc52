//! What a routine may do unasked. Its file only asks; the grants are kept elsewhere.

use std::{path::Path, sync::Arc};

use deskhand_protocol::{Event, Lasting, Live, RightInfo};
use deskhand_routines::{Book, Routine};
use deskhand_tool::{
    Decision, Description, Effect, Ledger, LedgerError, Pattern, Places, Rule, Session, Standing,
    counted,
};

use crate::{Assistant, Error};

/// The right to give a keychain entry to one site or app.
pub(super) fn secret_rule(entry: &str, place: &str) -> String {
    format!("secret({entry}, {place})")
}

fn secret_in(rule: &str) -> Option<(&str, &str)> {
    rule.strip_prefix("secret(")?
        .strip_suffix(')')?
        .split_once(", ")
}

pub(super) fn wanted(routine: &Routine, places: &Places) -> Result<Vec<Pattern>, Error> {
    let rules = routine
        .rights
        .iter()
        .map(|rule| Pattern::parse_in(rule, places));
    rules.collect::<Result<_, _>>().map_err(Error::failed)
}

/// Those that no rule of the session covers yet, and none denies.
pub(super) fn lacking(
    wanted: Vec<Pattern>,
    permissions: &deskhand_tool::Permissions,
) -> Vec<Pattern> {
    let is_open = |rule: &Pattern| {
        matches!(
            permissions.judge(&[Effect::Grant(rule.clone())], false),
            Decision::Ask(_)
        )
    };
    wanted.into_iter().filter(is_open).collect()
}

pub(super) fn listing(
    mut description: Description,
    rules: &[Pattern],
    places: &Places,
) -> Description {
    description
        .warnings
        .extend(rules.iter().filter_map(|rule| rule.caution(places)));
    let words = rules
        .iter()
        .map(|rule| Rule::allowing(rule.clone()).words());
    words.fold(description, |description, words| {
        description.fact("Without asking", words)
    })
}

pub(super) fn granting(name: &str, rules: &[Pattern], places: &Places) -> Description {
    let description = Description::new(format!(
        "Give the routine {name} {}",
        counted(rules.len(), "right")
    ));
    listing(description, rules, places).fact(
        "For",
        "this routine alone, in every run, scheduled ones too, until you revoke them",
    )
}

impl Assistant {
    /// Those that it asks for, then those that it has besides.
    pub(super) fn right_infos(
        &self,
        name: &str,
        routine: &Routine,
        workspace: &Path,
    ) -> Result<Vec<RightInfo>, Error> {
        let grants = self.book(|book| book.grants(name))?;
        let granted: Vec<Pattern> = grants.iter().filter_map(|rule| rule.parse().ok()).collect();
        let mut all = wanted(routine, &self.folders.places(workspace)?)?;
        all.extend(
            granted
                .iter()
                .filter(|rule| !all.contains(rule))
                .cloned()
                .collect::<Vec<_>>(),
        );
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
    pub fn grant_routine(
        &self,
        name: &str,
        rules: &[String],
        workspace: &Path,
    ) -> Result<(), Error> {
        let (routine, places) = (
            self.load_routine(name)?,
            self.folders
                .places(&self.routine_workspace(name, Some(workspace))?)?,
        );
        let checked = |rule: &String| match secret_in(rule) {
            Some(_) => Ok(rule.clone()),
            None => Pattern::parse_in(rule, &places).map(|pattern| pattern.to_string()),
        };
        let rules = if rules.is_empty() {
            &routine.rights
        } else {
            rules
        };
        let rules = rules.iter().map(checked).collect::<Result<Vec<_>, _>>()?;
        self.change_book(|book| book.grant(name, &rules))
    }

    pub fn revoke_routine(&self, name: &str) -> Result<(), Error> {
        self.existing_routine(name)?;
        self.change_book(|book| book.revoke(name))
    }

    /// What is granted is what the dialog showed, whatever the file has come to say meanwhile.
    pub(crate) async fn confirm_granting(&self, name: &str) -> Result<(), Error> {
        let workspace = self.routine_workspace(name, None)?;
        let mut rights = self.right_infos(name, &self.load_routine(name)?, &workspace)?;
        rights.retain(|right| !right.granted);
        let rules: Vec<String> = rights.into_iter().map(|right| right.rule).collect();
        let patterns: Vec<Pattern> = rules.iter().filter_map(|rule| rule.parse().ok()).collect();
        if !rules.is_empty()
            && self
                .approver
                .confirm(granting(name, &patterns, &self.folders.places(&workspace)?))
                .await
        {
            self.change_book(|book| book.grant(name, &rules))?;
        }
        Ok(())
    }

    pub(super) fn lend_grants(&self, name: &str, session: &mut Session) {
        let (inner, book) = (session.ledger.clone(), self.routines.book.clone());
        session.ledger = Arc::new(Granted {
            inner,
            book,
            routine: name.into(),
        });
    }
}

/// A chat's rules and a routine's, the latter read afresh too so that revoking them works at once.
struct Granted {
    inner: Arc<dyn Ledger>,
    book: Book,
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
        let (mut standing, grants) = (
            self.inner.standing()?,
            self.book
                .grants(&self.routine)
                .map_err(LedgerError::Failed)?,
        );
        standing.rules.extend(
            grants
                .iter()
                .filter_map(|rule| rule.parse().ok())
                .map(Rule::allowing),
        );
        Ok(standing)
    }

    fn remember(&self, patterns: &[Pattern], lasting: Lasting) -> Result<(), LedgerError> {
        self.inner.remember(patterns, lasting)
    }
}
