//! The cells of Calc, which go by their addresses whether or not they show.

use std::time::Duration;

use deskhand_outline::{On, pattern::matches};
use deskhand_tool::{ToolError, shortened};

use crate::{
    Result,
    action::{Action, out_of_view},
    backend::{Button, Control},
    keys::{Key, PRIMARY},
    memory::Known,
    reading::Reading,
    stage::Stage,
    target::Spot,
};

/// As many as every version has. The Name Box would take an address beyond them for a new name.
const COLUMNS: u32 = 1024;
const ROWS: u32 = 1 << 20;

/// Both count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Address {
    pub column: u32,
    pub row: u32,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.find(|it: char| !it.is_ascii_alphabetic())?);
        (letters.len() <= 3 && digits.bytes().all(|it| it.is_ascii_digit())).then_some(())?;
        let place = |letter: u8| u32::from(letter.to_ascii_uppercase() - b'A') + 1;
        let column = letters.bytes().fold(0, |sum, it| sum * 26 + place(it));
        let row = digits.parse().ok()?;
        ((1..=COLUMNS).contains(&column) && (1..=ROWS).contains(&row))
            .then_some(Self { column, row })
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (mut letters, mut rest) = (String::new(), self.column);
        while rest > 0 {
            letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
            rest = (rest - 1) / 26;
        }
        write!(f, "{letters}{}", self.row)
    }
}

/// `b2` or `b2:c9`, as Calc writes it.
fn cell_or_range(text: &str) -> Option<String> {
    let ends = text.trim().splitn(2, ':');
    let ends: Option<Vec<String>> = ends
        .map(|it| Some(Address::parse(it)?.to_string()))
        .collect();
    Some(ends?.join(":"))
}

impl Reading {
    pub fn cells(&self, window: u64) -> impl Iterator<Item = (Address, &Known)> + Clone {
        let cells = self
            .controls
            .iter()
            .filter(move |it| it.window == window && it.control.in_sheet);
        cells.filter_map(|it| Some((Address::parse(&it.control.name)?, it)))
    }

    /// Where typing would go, unless a cell is being edited.
    pub fn current_cell(&self, window: u64) -> Option<(Address, &Known)> {
        let is_current = |(_, it): &(_, &Known)| it.control.has("focused");
        self.cells(window)
            .find(is_current)
            .filter(|_| self.paragraph(window).is_none())
    }

    /// The one that has the caret.
    pub fn paragraph(&self, window: u64) -> Option<&Known> {
        let mut controls = self.controls.iter().filter(|it| it.window == window);
        controls.find(|it| it.control.role == "paragraph" && it.control.has("focused"))
    }

    fn cells_that_say(&self, window: u64, text: &str) -> Vec<Address> {
        let says = |it: &Known| {
            it.control
                .value
                .as_deref()
                .is_some_and(|own| matches(text, own))
        };
        self.cells(window)
            .filter(|(_, it)| says(it))
            .map(|(at, _)| at)
            .collect()
    }
}

impl Stage {
    /// Nothing unless the window has a sheet, and `on` is an address, a range, or a row and a column.
    pub fn cell_named(&self, on: &On, reading: &Reading, window: u64) -> Option<Result<Spot>> {
        let sheet = reading.sheets.get(&window)?;
        let is_plain = on.under.is_none() && on.beside.is_none() && on.dialog.is_none();
        (is_plain && on.role.as_deref().is_none_or(|it| it.ends_with("cell"))).then_some(())?;
        let name = match (&on.name, &on.row, &on.column) {
            (Some(name), None, None) => {
                let address = cell_or_range(name)?;
                let mut others = reading.controls.iter().filter(|it| !it.control.in_sheet);
                let is_another = others.any(|it| it.control.name.eq_ignore_ascii_case(&address));
                (on.role.is_some() || !is_another).then_some(())?;
                let mut saying = reading.cells_that_say(window, &address).into_iter();
                match saying.find(|it| on.role.is_none() && it.to_string() != address) {
                    Some(other) => Err(ToolError::invalid(format!(
                        "{address} is an address, and also what {other} holds. Give the address that you mean, with \"role\": \"cell\"."
                    ))),
                    None => Ok(address),
                }
            }
            (None, Some(row), Some(column)) => crossing(reading, window, row, column),
            _ => return None,
        };
        Some(name.and_then(|name| {
            let mut cells = reading.cells(window).map(|(_, it)| it);
            let shown = cells.find(|it| it.control.name == name).cloned();
            let known = shown.unwrap_or_else(|| {
                let cell = Control {
                    key: format!("{sheet} {name}"),
                    role: "cell",
                    name,
                    in_sheet: true,
                    actionable: true,
                    ..Control::default()
                };
                self.memory().remember(cell, window)
            });
            self.spot_of(known.reference)
        }))
    }
}

/// The cell in the one row that holds `key`, and in the one column that has `header` above that.
fn crossing(reading: &Reading, window: u64, key: &str, header: &str) -> Result<String> {
    let only = |mut found: Vec<u32>, what: &str, text: &str| {
        found.sort_unstable();
        found.dedup();
        match found[..] {
            [only] => Ok(only),
            _ => Err(ToolError::not_found(format!(
                "{} {what} in view hold “{}”. Name the cell by its address, as in {{\"name\": \"C2\"}}, which need not be in view.",
                found.len(),
                shortened(text, 60)
            ))),
        }
    };
    let rows = reading.cells_that_say(window, key).into_iter();
    let row = only(rows.map(|it| it.row).collect(), "rows", key)?;
    let above = reading
        .cells_that_say(window, header)
        .into_iter()
        .filter(|it| it.row <= row);
    let column = only(above.map(|it| it.column).collect(), "columns", header)?;
    Ok(Address { column, row }.to_string())
}

impl Action<'_> {
    /// Through the Name Box, which also scrolls to it. Gives the cell that is then the current one.
    pub fn go_to(&mut self, cell: &Known) -> Result<Known> {
        let (window, spot) = (self.window.id, Spot::of(cell, &self.window));
        let (name, now) = (&cell.control.name, self.reading());
        let sheet = now.and_then(|it| it.sheets.get(&window));
        if sheet.is_none_or(|sheet| cell.control.key != format!("{sheet} {name}")) {
            return Err(out_of_view(&spot));
        }
        self.refuse_an_open_edit()?;
        self.press(&[PRIMARY, Key::Shift_L, Key::F5])?;
        self.look_again()?;
        if self.reading().and_then(Reading::focused_field).is_none() {
            return Err(ToolError::failed(format!(
                "Calc's Name Box did not take the keys, so {name} was not reached. Show the formula bar, or go there with the arrow keys."
            )));
        }
        self.press(&[PRIMARY, Key::a])?;
        self.enter(name)?;
        self.look_again()?;
        self.current_cell_among(name)
    }

    /// Makes it the current cell, and the only one that is selected.
    pub fn select_cell(&mut self, cell: &Known) -> Result<()> {
        let spot = Spot::of(cell, &self.window);
        if self.locate(&spot)?.is_none() {
            return self.go_to(cell).map(drop);
        }
        self.refuse_an_open_edit()?;
        let cells = self
            .reading()
            .into_iter()
            .flat_map(|it| it.cells(cell.window));
        let marked =
            cells.filter(|(_, it)| it.control.has("focused") || it.control.has("selected"));
        let marked: Vec<&Known> = marked.map(|(_, it)| it).collect();
        // A second click could count as a double one.
        if !matches!(marked[..], [only] if only.reference == cell.reference && only.control.has("focused") && !only.control.has("selected"))
        {
            self.click(&spot, Button::Left, 1)?;
            self.look_again()?;
        }
        self.current_cell_among(&cell.control.name).map(drop)
    }

    /// A click would go into the formula that is being typed.
    fn refuse_an_open_edit(&self) -> Result<()> {
        match self.reading().and_then(|it| it.paragraph(self.window.id)) {
            Some(_) => Err(ToolError::failed(
                "Something in the sheet is being edited. Press Return or Escape first.",
            )),
            None => Ok(()),
        }
    }

    fn current_cell_among(&self, range: &str) -> Result<Known> {
        let now = self
            .reading()
            .and_then(|it| it.current_cell(self.window.id));
        let is_an_end = |it: &&Known| range.split(':').any(|end| end == it.control.name);
        now.map(|(_, it)| it).filter(is_an_end).cloned().ok_or_else(|| {
            ToolError::failed(format!(
                "{range} did not become the current cell. It may be hidden, protected or merged into another."
            ))
        })
    }

    /// Types it, without whatever the app adds to complete it, and presses Return.
    pub fn enter(&mut self, text: &str) -> Result<()> {
        self.drive.type_text(text, Duration::ZERO, &self.window)?;
        self.press(&[Key::Delete])?;
        self.press(&[Key::Return])
    }
}

/// Whether the cell holds what was typed into it. A number or a date may show in another form.
pub fn holds(cell: &Control, typed: &str) -> bool {
    let value = cell.value.as_deref().unwrap_or_default().trim();
    let is_a_code =
        typed.len() > 1 && typed.starts_with('0') && typed.bytes().all(|it| it.is_ascii_digit());
    let is_a_truth = ["true", "false"]
        .iter()
        .any(|it| typed.eq_ignore_ascii_case(it));
    match typed.trim() {
        "" => value.is_empty(),
        typed if value == typed || Some(value) == typed.strip_prefix('\'') => true,
        typed if typed.starts_with(['=', '+', '-']) && cell.formula.is_some() => true,
        typed if is_a_truth => value.eq_ignore_ascii_case(typed),
        typed => {
            let is_a_figure = |it: &str| it.contains(|it: char| it.is_ascii_digit());
            is_a_figure(typed)
                && is_a_figure(value)
                && !is_a_code
                && !typed.contains(char::is_alphabetic)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Control, cell_or_range, holds};

    #[test]
    fn only_what_calc_takes_for_an_address_is_one() {
        assert_eq!(cell_or_range(" b2:aa10").as_deref(), Some("B2:AA10"));
        assert_eq!(cell_or_range("AMJ1048576").as_deref(), Some("AMJ1048576"));
        for other in [
            "AMK1", "A0", "A", "12", "Sheet1", "A1:", "A+1", "A1:B2:C3", "É1",
        ] {
            assert_eq!(cell_or_range(other), None, "{other}");
        }
    }

    #[test]
    fn a_cell_may_show_a_figure_in_another_form_but_not_a_word_or_a_code() {
        let cell = |value: &str| Control {
            value: Some(value.into()),
            ..Control::default()
        };
        for (typed, value) in [
            ("4.50", "4.5"),
            ("2027-03-01", "03/01/27"),
            ("'007", "007"),
            ("true", "TRUE"),
        ] {
            assert!(holds(&cell(value), typed), "{typed}");
        }
        for (typed, value) in [
            ("Ann", "Anna"),
            ("007", "7"),
            ("12E3", "12000"),
            ("5", ""),
            ("=A1", "A1"),
            ("--", "–"),
        ] {
            assert!(!holds(&cell(value), typed), "{typed}");
        }
    }
}
