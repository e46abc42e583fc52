//! The kinds of a tool's arguments.

use deskhand_protocol::{Kind, Kinds};
use serde_json::{Map, Value};

/// Derive it, and name the kind of each field that holds text or a choice. A number is
/// [`Kind::Plain`] unless you say otherwise, and a flag is a [`Kind::Setting`].
/// ```
/// #[derive(deskhand_tool::Arguments)]
/// #[kinds(path = Path)]
/// struct Args { path: String, append: bool }
/// ```
/// Text without a kind does not compile,
/// ```compile_fail,E0277
/// #[derive(deskhand_tool::Arguments)]
/// struct Args { path: String, append: bool }
/// ```
/// nor does a kind without its field.
/// ```compile_fail
/// #[derive(deskhand_tool::Arguments)]
/// #[kinds(path = Path)]
/// struct Args { append: bool }
/// ```
#[diagnostic::on_unimplemented(
    message = "an argument of type `{Self}` has no kind",
    note = "name it above the struct, as in `#[kinds(path = Path, token = Secret)]`, or derive `Arguments` for a struct of your own"
)]
pub trait Arguments {
    /// `at` is the way to a value of this type.
    fn kinds(at: &str, all: &mut Kinds);
}

macro_rules! of_kind {
    ($kind:ident: $($type:ty),*) => {$(
        impl Arguments for $type {
            fn kinds(at: &str, all: &mut Kinds) {
                all.insert(at.into(), Kind::$kind);
            }
        }
    )*};
}

of_kind!(Setting: bool);
of_kind!(Plain: u8, u32, u64, usize, i32, i64, f32, f64);

impl<T: Arguments> Arguments for Option<T> {
    fn kinds(at: &str, all: &mut Kinds) {
        T::kinds(at, all);
    }
}

impl<T: Arguments> Arguments for Vec<T> {
    fn kinds(at: &str, all: &mut Kinds) {
        T::kinds(at, all);
    }
}

/// For a tool whose parameters are known only at run time. It has the kinds that its schema suggests.
impl Arguments for Map<String, Value> {
    fn kinds(_: &str, _: &mut Kinds) {}
}

/// The kind of a parameter that only has a name and perhaps a schema, as a user's or a server's has.
///
/// In doubt it is plain, since a value that passes for a setting would be the same in every run.
pub(crate) fn inferred(name: &str, schema: &Value) -> Kind {
    match (name, schema["format"].as_str()) {
        (_, Some("password")) => Kind::Secret,
        _ if schema["writeOnly"] == true => Kind::Secret,
        ("url", _) | (_, Some("uri" | "url")) => Kind::Url,
        ("path" | "paths" | "destination", _) => Kind::ForeignPath,
        ("limit" | "offset" | "max_results", _) => Kind::Part,
        ("timeout", _) => Kind::Setting,
        ("args" | "code", _) => Kind::CommandWord,
        ("text" | "content" | "markdown" | "rows" | "body" | "message" | "value", _) => {
            Kind::Content
        }
        _ => Kind::Plain,
    }
}

/// Adds what `schema` tells of the parameters that it describes, at any depth.
pub(crate) fn infer(at: &str, schema: &Value, all: &mut Kinds) {
    let schema = schema.get("items").unwrap_or(schema);
    for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
        let at = [at, name].join(".").trim_start_matches('.').to_owned();
        infer(&at, schema, all);
        all.insert(at, inferred(name, schema));
    }
}
