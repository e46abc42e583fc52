//! | A `sheet_edit` | {INSERTED_LINES} rows or columns inserted, as many cells set to one value, and {FORMATTED_CELLS} cells formatted by one edit; the dialog lists {SHOWN_LINES} recalculated cells or deleted rows and the model gets {TOLD_LINES}, with the rest counted; a chart has {CHARTED_SERIES} series; formulas that take over {RECALCULATION} are left uncalculated |
//! | A deck | {NEW_SLIDES} new slides a call |
//! | A `pdf_pages` | {ARRANGED_PAGES} pages; its sources together have the limits of a document, as has any PDF that is written |

use std::time::Duration;

pub const RECALCULATION: Duration = Duration::from_secs(10);
pub const INSERTED_LINES: usize = 100_000;
pub const FORMATTED_CELLS: usize = 2_000_000;
pub const SHOWN_LINES: usize = 5000;
pub const TOLD_LINES: usize = 100;
pub const CHARTED_SERIES: usize = 24;
pub const NEW_SLIDES: usize = 300;
pub const ARRANGED_PAGES: usize = 10_000;
