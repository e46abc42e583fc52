//! The kinds of a tool's arguments.

use std::collections::VecDeque;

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
/// nor does a name that the kinds would miss,
/// ```compile_fail
/// #[derive(serde::Deserialize, deskhand_tool::Arguments)]
/// #[serde(rename_all = "camelCase")]
/// struct Args { at_once: bool }
/// ```
/// or a kind without its field.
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

/// What a schema tells of the parameters that it describes, at any depth.
pub(crate) fn infer(root: &Value) -> Kinds {
    // A schema may refer to itself, and a server may send any.
    const MOST_PARTS: usize = 2000;
    const DEEPEST: usize = 6;
    let (mut all, mut parts) = (Kinds::new(), VecDeque::from([(Vec::new(), root)]));
    for _ in 0..MOST_PARTS {
        let Some((path, schema)) = parts.pop_front() else {
            break;
        };
        if let Some(name) = path.last().copied() {
            let kind = inferred(name, schema);
            let known = all.entry(path.join(".")).or_insert(kind);
            // Of its several forms, the one that needs the most care counts.
            if kind == Kind::Secret || kind == Kind::Url && *known != Kind::Secret {
                *known = kind;
            }
        }
        let forms = ["anyOf", "oneOf", "allOf"].map(|key| schema[key].as_array());
        let named = schema["$ref"]
            .as_str()
            .and_then(|it| root.pointer(it.strip_prefix('#')?));
        let same = (forms.into_iter().flatten().flatten())
            .chain(named)
            .chain(schema.get("items"));
        parts.extend(same.map(|form| (path.clone(), form)));
        let inner = schema["properties"].as_object().into_iter().flatten();
        let inner = inner.filter(|_| path.len() < DEEPEST);
        parts.extend(inner.map(|(name, part)| ([&path[..], &[name.as_str()]].concat(), part)));
    }
    all
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    #[expect(dead_code)]
    fn kinds_go_by_the_names_that_serde_takes() {
        #[derive(serde::Deserialize, crate::Arguments)]
        #[kinds(word = Secret)]
        struct Login {
            #[serde(rename = "passWord", alias = "pin")]
            word: String,
        }
        #[derive(serde::Deserialize, crate::Arguments)]
        struct Args {
            #[serde(flatten)]
            own: Login,
            others: Vec<Login>,
        }
        let mut kinds = Default::default();
        <Args as crate::Arguments>::kinds("", &mut kinds);
        assert!(
            kinds
                .keys()
                .eq(["others.passWord", "others.pin", "passWord", "pin"])
        );
    }

    #[test]
    fn a_secret_is_found_behind_a_choice_of_forms_and_a_reference() {
        let secret = json!({ "type": "string", "format": "password" });
        let schema = json!({
            "properties": {
                "optional": { "anyOf": [secret, { "type": "null" }] },
                "logins": { "items": { "$ref": "#/$defs/login" } },
                "endless": { "$ref": "#/properties/endless" },
            },
            "$defs": { "login": { "properties": { "word": secret } } },
        });
        assert_eq!(
            json!(super::infer(&schema)),
            json!({ "endless": "plain", "logins": "plain", "logins.word": "secret", "optional": "secret" })
        );
    }
}
