//! Keeps the window's types in step with this crate. `UPDATE_TYPES=1` rewrites them.

use std::{collections::BTreeMap, env, fs, path::Path};

use deskhand_protocol::{Command, Replies, ShellEvent, ShellRequest, ShellStatus, Update};
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let docs = T::docs().unwrap_or_default();
        let declaration = format!("{docs}export {}\n", T::decl(&self.config));
        let name = T::ident(&self.config);
        if self.by_name.insert(name, declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_windows_types_are_current() {
    let mut declarations = Declarations {
        config: Config::new().with_large_int("number"),
        by_name: BTreeMap::new(),
    };
    declarations.visit::<Command>();
    declarations.visit::<Replies>();
    declarations.visit::<Update>();
    declarations.visit::<ShellRequest>();
    declarations.visit::<ShellStatus>();
    declarations.visit::<ShellEvent>();
    let mut generated = String::from("// Generated from the protocol crate. Do not edit.\n");
    for declaration in declarations.by_name.values() {
        generated.push('\n');
        for line in declaration.lines() {
            generated.push_str(line.trim_end());
            generated.push('\n');
        }
    }

    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../ui/src/lib/protocol.ts");
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&file, &generated).unwrap();
    }
    assert!(
        fs::read_to_string(&file).unwrap() == generated,
        "protocol.ts is out of date: run `UPDATE_TYPES=1 cargo test -p deskhand-protocol`"
    );
}
