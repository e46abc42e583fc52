//! The values that a run starts with.

use deskhand_protocol::{ParamInfo, Params};
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use crate::{Routine, dates};

impl Routine {
    /// With the defaults, and with dates in words worked out. A secret is there only if it was given.
    pub fn resolve(&self, given: &Params) -> Result<Params, String> {
        let today = Timestamp::now()
            .to_zoned_datetime(TimeZone::system())
            .date();
        self.resolve_on(today, given)
    }

    pub fn resolve_on(&self, today: Date, given: &Params) -> Result<Params, String> {
        if let Some(name) = given.keys().find(|name| !self.params.contains_key(*name)) {
            let names: Vec<&str> = self.params.keys().map(String::as_str).collect();
            return Err(match names.is_empty() {
                true => format!("The routine has no parameter `{name}`. It takes none."),
                false => format!(
                    "The routine has no parameter `{name}`. It takes: {}.",
                    names.join(", ")
                ),
            });
        }
        let mut all = Params::new();
        for (name, param) in &self.params {
            let value =
                match (given.get(name).or(param.default.as_ref()), &param.date) {
                    (None, _) if param.secret.is_some() => continue,
                    (None, _) => {
                        return Err(format!(
                        "The routine needs a value for `{name}`, as in --param {name}=VALUE. {}",
 param.about
                    ).trim_end().into());
                    }
                    (Some(value), Some(form)) => dates::resolve(value, form, today)
                        .map_err(|why| format!("`{name}`: {why}"))?,
                    (Some(value), None) => value.clone(),
                };
            all.insert(name.clone(), value);
        }
        Ok(all)
    }

    /// What may be stored or shown of them.
    pub fn without_secrets(&self, params: &Params) -> Params {
        let mut params = params.clone();
        params.retain(|name, _| !self.is_secret(name));
        params
    }

    pub fn is_secret(&self, name: &str) -> bool {
        self.params
            .get(name)
            .is_some_and(|param| param.secret.is_some())
    }

    pub fn param_infos(&self) -> Vec<ParamInfo> {
        let infos = self.params.iter().map(|(name, param)| ParamInfo {
            name: name.clone(),
            about: param.about.clone(),
            default: param.default.clone(),
            is_date: param.date.is_some(),
            secret: param.secret.clone(),
        });
        infos.collect()
    }
}
