//! What the user has settled about a routine: its rights, its workspace and its table.

use std::path::{Path, PathBuf};

use super::{Result, RoutineStore};

impl RoutineStore {
    pub fn grants(&self, routine: &str) -> Result<Vec<String>> {
        self.rows(
            "SELECT rule FROM grants WHERE routine = ? ORDER BY rowid",
            [routine],
            |row| row.get(0),
        )
    }

    pub fn grant(&self, routine: &str, rules: &[String]) -> Result<()> {
        self.with(|db| {
            let db = db.transaction()?;
            for rule in rules {
                db.execute(
                    "INSERT OR IGNORE INTO grants VALUES (?, ?)",
                    [routine, rule],
                )?;
            }
            db.commit()
        })
    }

    pub fn revoke(&self, routine: &str) -> Result<()> {
        self.change("DELETE FROM grants WHERE routine = ?", [routine])
            .map(drop)
    }

    pub fn workspace(&self, routine: &str) -> Result<Option<PathBuf>> {
        self.path("workspace", routine)
    }

    /// For its schedules too.
    pub fn set_workspace(&self, routine: &str, folder: &Path) -> Result<()> {
        let sql = "UPDATE schedules SET workspace = ? WHERE routine = ?";
        self.change(sql, [&folder.to_string_lossy(), routine])?;
        self.set_path("workspace", routine, folder)
    }

    /// The one that it was last run over.
    pub fn table(&self, routine: &str) -> Result<Option<PathBuf>> {
        self.path("table_file", routine)
    }

    pub fn set_table(&self, routine: &str, file: &Path) -> Result<()> {
        self.set_path("table_file", routine, file)
    }

    /// A later routine of the same name starts with nothing.
    pub fn forget(&self, routine: &str) -> Result<()> {
        self.with(|db| {
            let db = db.transaction()?;
            for rows in [
                "routines WHERE name",
                "grants WHERE routine",
                "schedules WHERE routine",
                "runs WHERE routine",
                "batches WHERE routine",
            ] {
                db.execute(&format!("DELETE FROM {rows} = ?"), [routine])?;
            }
            db.commit()
        })
    }

    fn path(&self, column: &str, routine: &str) -> Result<Option<PathBuf>> {
        let sql = format!("SELECT {column} FROM routines WHERE name = ?");
        let found: Option<String> = self
            .rows(&sql, [routine], |row| row.get(0))?
            .pop()
            .flatten();
        Ok(found.map(PathBuf::from))
    }

    fn set_path(&self, column: &str, routine: &str, path: &Path) -> Result<()> {
        let sql = format!(
            "INSERT INTO routines (name, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2"
        );
        self.change(&sql, [routine, &path.to_string_lossy()])
            .map(drop)
    }
}
