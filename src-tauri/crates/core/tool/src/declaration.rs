//! All that a tool declares, for the parts that read its calls and do not make them.

use deskhand_protocol::{Kind, Role, ToolInfo};
use serde_json::{Map, Value};

use crate::{Arguments, Group, Tool, arguments, schema};

type RoleOf = fn(&Map<String, Value>) -> Role;

#[derive(Debug, Clone, Default)]
pub struct Declaration {
    /// Without `unavailable`, which can change.
    pub info: ToolInfo,
    pub titles: &'static [&'static str],
    role_of: Option<RoleOf>,
}

impl PartialEq for Declaration {
    fn eq(&self, other: &Self) -> bool {
        self.info == other.info
    }
}

impl Declaration {
    pub(crate) fn of<T: Tool>(tool: &T) -> Self {
        let (description, input_schema) = schema::describe::<T::Args>();
        let mut info = ToolInfo {
            name: T::NAME.to_owned(),
            group: T::GROUP.name().to_owned(),
            description,
            input_schema,
            read_only: T::READ_ONLY,
            role: T::ROLE,
            icon: T::ICON,
            rank: T::RANK,
            ..ToolInfo::default()
        };
        T::Args::kinds("", &mut info.kinds);
        tool.adjust(&mut info);
        if info.kinds.is_empty() {
            info.kinds = arguments::infer(&info.input_schema);
        }
        debug_assert!(
            (T::TITLES.iter().flat_map(|title| title.split('{').skip(1)))
                .filter_map(|part| part.split('}').next())
                .all(|name| name == "on" || info.input_schema["properties"].get(name).is_some()),
            "a title of {} names no parameter",
            T::NAME
        );
        schema::complete(&mut info.input_schema, T::ASKS);
        Self {
            info,
            titles: T::TITLES,
            role_of: Some(T::role_of),
        }
    }

    pub fn is_in(&self, group: Group) -> bool {
        self.info.group == group.name()
    }

    /// The role of a call with these arguments.
    pub fn role(&self, arguments: &Map<String, Value>) -> Role {
        self.role_of.map_or(self.info.role, |role| role(arguments))
    }

    /// The kind of the value at this path in a call's arguments.
    pub fn kind(&self, path: &[String]) -> Kind {
        let name = path.last().map_or("", String::as_str);
        let by_name = || arguments::inferred(name, &Value::Null);
        self.info.kind(path).unwrap_or_else(by_name)
    }

    /// The name of its first parameter of this kind.
    pub fn parameter(&self, kind: Kind) -> Option<&str> {
        let mut all = self.info.kinds.iter();
        let found = all.find(|(way, own)| **own == kind && !way.contains('.'));
        found.map(|(name, _)| name.as_str())
    }

    /// Those of these arguments that are of this kind.
    pub fn given<'a>(
        &self,
        kind: Kind,
        arguments: &'a Map<String, Value>,
    ) -> impl Iterator<Item = &'a Value> {
        let is_of_it =
            move |(name, _): &(&String, _)| self.kind(std::slice::from_ref(name)) == kind;
        arguments.iter().filter(is_of_it).map(|(_, value)| value)
    }

    /// The values in these arguments that it declares to be secret.
    pub fn secrets(&self, arguments: &Value) -> Vec<String> {
        fn add(value: &Value, way: &[&str], found: &mut Vec<String>) {
            match (value, way) {
                (Value::Array(items), _) => items.iter().for_each(|it| add(it, way, found)),
                (Value::Object(map), []) => map.values().for_each(|it| add(it, way, found)),
                (Value::String(text), []) => found.push(text.clone()),
                (Value::Number(number), []) => found.push(number.to_string()),
                // Models now and then send a list or an object as its JSON text.
                (Value::String(text), _) => {
                    add(&serde_json::from_str(text).unwrap_or_default(), way, found)
                }
                (_, [key, rest @ ..]) => add(&value[key], rest, found),
                _ => {}
            }
        }
        let mut found = Vec::new();
        for (way, _) in self.info.kinds.iter().filter(|it| *it.1 == Kind::Secret) {
            add(arguments, &way.split('.').collect::<Vec<_>>(), &mut found);
        }
        found
    }

    /// What a call does depends on these alone.
    pub fn without_reason(&self, arguments: Map<String, Value>) -> Map<String, Value> {
        // Of a tool that is not there, it cannot be told whether it has such a parameter itself.
        match self.info.input_schema.is_null() {
            true => arguments,
            false => schema::without_reason(arguments, &self.info.input_schema),
        }
    }
}
