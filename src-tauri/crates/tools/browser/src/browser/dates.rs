//! Dates in fields that the page runs itself: in its own format, in parts, or from its calendar.

use deskhand_table::month_named;
use deskhand_tool::ToolError;
use serde::Deserialize;
use serde_json::json;

use super::{
    Browser, Element,
    fields::{Field, refuse},
    report::Settled,
    typing::as_key,
};
use crate::{
    engine::{Button, Input},
    fault::{Fault, Step},
};

/// Twenty years.
const MOST_TURNS: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Day {
    year: u32,
    month: u32,
    day: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Move {
    Day(u32),
    Turn(u32),
    Jumped,
}

impl Day {
    fn parse(text: &str) -> Option<Self> {
        let date: jiff::civil::Date = text.parse().ok().filter(|_| text.len() == 10)?;
        Some(Self {
            year: date.year().try_into().ok()?,
            month: date.month().try_into().ok()?,
            day: date.day().try_into().ok()?,
        })
    }

    /// One ISO date, or several, as a range has. Nothing if the text holds anything else.
    pub fn all_in(text: &str) -> Option<Vec<Self>> {
        let words = text.split([' ', ',', '/', '–']);
        let words = words.filter(|word| !matches!(*word, "" | "to" | "-"));
        let days: Option<Vec<Self>> = words.map(Self::parse).collect();
        days.filter(|days| !days.is_empty())
    }

    /// In the form that a placeholder such as `dd/mm/yyyy` or `TT.MM.JJJJ` asks for.
    pub fn as_in(self, placeholder: &str) -> Option<String> {
        let form = placeholder.trim().to_lowercase();
        let mark = form.chars().find(|it| "/.-".contains(*it))?;
        let part = |part: &str| match part.trim() {
            "yyyy" | "jjjj" | "aaaa" => Some(('y', self.year.to_string())),
            "yy" | "aa" => Some(('y', format!("{:02}", self.year % 100))),
            "mm" | "m" => Some(('m', format!("{:02}", self.month))),
            "dd" | "d" | "tt" | "jj" | "gg" => Some(('d', format!("{:02}", self.day))),
            _ => None,
        };
        let parts: Vec<(char, String)> = form.split(mark).map(part).collect::<Option<_>>()?;
        let (kinds, parts): (String, Vec<String>) = parts.into_iter().unzip();
        (["dmy", "mdy", "ymd"].contains(&kinds.as_str())).then(|| parts.join(&mark.to_string()))
    }

    /// In any order, and with the month perhaps by its name.
    pub fn is_in(self, text: &str) -> bool {
        let numbers = text.split(|it: char| !it.is_ascii_digit());
        let mut numbers: Vec<u32> = numbers.filter_map(|it| it.parse().ok()).collect();
        let mut take = |wanted: u32| {
            let at = numbers.iter().position(|it| *it == wanted);
            at.map(|at| numbers.remove(at)).is_some()
        };
        let lower = text.to_lowercase();
        let mut words = lower.split(|it: char| !it.is_alphabetic());
        let has_name = words.any(|word| month_named(word).map(u32::from) == Some(self.month));
        (take(self.year) || take(self.year % 100))
            && take(self.day)
            && (take(self.month) || has_name)
    }
}

impl Browser {
    /// A field may keep text that its page cannot read as a date, so its calendar goes first.
    pub(super) async fn enter_date(
        &mut self,
        target: &Element,
        field: &Field,
        (text, days): (&str, &[Day]),
    ) -> Step<Settled> {
        let own_form = days[0].as_in(&field.placeholder);
        let own_form = own_form.filter(|_| days.len() == 1 && !field.readonly);
        let mut picked = None;
        if own_form.is_none() {
            self.call::<()>(&target.frame, "noteCalendars", target.args())
                .await?;
            self.click(target, Button::Left, 1).await?;
            for day in days {
                picked = self.pick_day(target, *day).await?.or(picked);
            }
        }
        let (typed, was_picked) = (own_form.as_deref().unwrap_or(text), picked.is_some());
        let settled = match picked {
            Some(settled) => settled,
            None if field.readonly => {
                return refuse(target, "is read-only, and a click on it opens no calendar");
            }
            None => self.type_into(target, field, typed).await?,
        };
        if settled.interrupted {
            return Ok(settled);
        }
        self.leave(target).await?;
        let held: String = match days.len() {
            1 => self.field(target).await?.value,
            _ => {
                self.call(&target.frame, "datesBeside", target.args())
                    .await?
            }
        };
        // Where typed text has become 03/04, that may be March or April.
        let is_certain =
            |it: &Day| it.is_in(&held) && (was_picked || it.day > 12 || it.day == it.month);
        match held.contains(typed) || days.iter().all(is_certain) {
            true => Ok(settled),
            false => Err(Fault::failed(format!(
                "{} was to hold {text}, and holds {held:?}. It may want the page's own form, or more, such as a last day or OK.",
                target.label
            ))),
        }
    }

    /// Nothing if no calendar is open.
    async fn pick_day(
        &mut self,
        target: &Element,
        Day { year, month, day }: Day,
    ) -> Step<Option<Settled>> {
        let mut may_jump = true;
        for _ in 0..MOST_TURNS {
            let args = json!({ "ref": target.reference, "year": year, "month": month, "day": day, "mayJump": may_jump });
            match self.call(&target.frame, "calendarStep", args).await? {
                Some(Move::Day(cell)) => {
                    return self
                        .click(&target.beside(cell), Button::Left, 1)
                        .await
                        .map(Some);
                }
                Some(Move::Turn(button)) => {
                    self.click(&target.beside(button), Button::Left, 1).await?;
                }
                Some(Move::Jumped) => may_jump = false,
                None => return Ok(None),
            }
        }
        Err(ToolError::over_limit(
            "That date is too many months from those that the calendar shows. Type it with browser_type, in the page's own form.",
        )
        .into())
    }

    pub(super) async fn enter_parts(&mut self, group: &Element, text: &str) -> Step<Settled> {
        let Some(date) = Day::parse(text.trim()) else {
            return refuse(group, "takes a date such as 2031-12-24");
        };
        let parts: Vec<u32> = self.call(&group.frame, "dateParts", group.args()).await?;
        let mut settled = Settled::default();
        // The day last, as the month limits it.
        for (part, number) in parts.into_iter().zip([date.year, date.month, date.day]) {
            self.click(&group.beside(part), Button::Left, 1).await?;
            self.watch(&group.frame, Some(group)).await?;
            let keys: Vec<Input> = format!("{number:02}").chars().flat_map(as_key).collect();
            settled = self.act(&group.frame, &keys).await?;
        }
        let held = self.field(group).await?.value;
        match date.is_in(&held) {
            true => Ok(settled),
            false => refuse(group, &format!("did not take the date, and shows {held:?}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Day;

    #[test]
    fn a_date_takes_the_form_of_a_placeholder_only_if_that_is_one() {
        let day = Day::parse("2031-02-07").unwrap();
        for (placeholder, wanted) in [
            ("dd/mm/yyyy", Some("07/02/2031")),
            ("MM/DD/YY", Some("02/07/31")),
            ("TT.MM.JJJJ", Some("07.02.2031")),
            ("jj/mm/aaaa", Some("07/02/2031")),
            ("mm/yyyy", None),
            ("e.g. 01/02/2030", None),
        ] {
            assert_eq!(day.as_in(placeholder).as_deref(), wanted, "{placeholder}");
        }
        assert!(day.is_in("7 Feb 2031") && !day.is_in("20/02/2031") && !day.is_in("07/03/2031"));
        assert_eq!(Day::all_in("2031-02-07 to 2031-02-09").unwrap().len(), 2);
        assert!(day.is_in("7. Februar 2031") && !day.is_in("7 Jan 2031"));
        assert_eq!(Day::all_in("due 2031-02-07"), None);
    }
}
