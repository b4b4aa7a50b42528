//! JSON and TOML read into one kind of value, and where in the text each part stands.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::{ParseOptions, ast};
use serde_json::{Map, Value};
use toml_edit::Item;

use crate::{Problem, ProblemCode, disk};

/// What editors accept in a settings file: comments and trailing commas, and no other liberty.
pub(crate) const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Claude Code calls its `.claude.json` corrupt if it has a comment.
    StrictJson,
    Json,
    /// JSON as it is typed into a README, with single quotes, bare names or a forgotten comma.
    LooseJson,
    Toml,
}

pub(crate) struct Document {
    format: Format,
    text: String,
    pub value: Value,
}

/// Is given the keys that lead to a value, the value's place in the text, and whether it holds no others.
pub(crate) type Visitor<'a> = dyn FnMut(&[String], Range<usize>, bool) + 'a;

impl Format {
    pub fn of(file: &Path) -> Self {
        match file.extension() {
            Some(extension) if extension == "toml" => Self::Toml,
            _ if file.ends_with(".claude.json") => Self::StrictJson,
            _ => Self::Json,
        }
    }

    fn json_options(self) -> ParseOptions {
        match self {
            Self::StrictJson => ParseOptions { allow_comments: false, allow_trailing_commas: false, ..JSONC },
            Self::LooseJson => ParseOptions::default(),
            _ => JSONC,
        }
    }

    /// Text with no settings in it gives an empty object.
    pub fn parse(self, text: &str) -> Result<Value, Problem> {
        let value = match self {
            Self::Toml => toml_edit::de::from_str(text)
                .map_err(|error| toml_problem(text, error.message(), error.span()))?,
            _ => jsonc_parser::parse_to_serde_value(text, &self.json_options()).map_err(json_problem)?,
        };
        match value {
            Value::Null => Ok(Map::new().into()),
            Value::Object(_) => Ok(value),
            _ => Err(Problem::new(ProblemCode::Syntax, "expected settings between { and }").on_line(1)),
        }
    }

    pub fn visit(self, text: &str, visitor: &mut Visitor) {
        if self == Self::Toml {
            if let Ok(document) = toml_edit::Document::parse(text) {
                visit_toml(document.as_item(), &mut Vec::new(), visitor);
            }
        } else if let Ok(parsed) = jsonc_parser::parse_to_ast(text, &Default::default(), &self.json_options())
            && let Some(value) = &parsed.value
        {
            visit_json(value, &mut Vec::new(), visitor);
        }
    }

    /// The first line of each of the named values under `parent`.
    pub fn lines_under(self, text: &str, parent: &[String]) -> HashMap<String, usize> {
        let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let mut lines = HashMap::new();
        self.visit(text, &mut |path, span, _| {
            if let Some([name, ..]) = path.strip_prefix(parent) {
                lines.entry(name.clone()).or_insert(line_ends.partition_point(|end| *end < span.start) + 1);
            }
        });
        lines
    }
}

impl Document {
    pub fn parse(format: Format, text: String) -> Result<Self, Problem> {
        Ok(Self { format, value: format.parse(&text)?, text })
    }

    /// A missing file reads as an empty one.
    pub fn read(file: &Path) -> Result<Self, Problem> {
        let text = disk::read_text(file)?.unwrap_or_default();
        Self::parse(Format::of(file), text).map_err(|problem| problem.in_file(file))
    }

    pub fn lines_under(&self, parent: &[String]) -> HashMap<String, usize> {
        self.format.lines_under(&self.text, parent)
    }
}

pub(crate) fn path<const N: usize>(keys: [&str; N]) -> Vec<String> {
    keys.map(String::from).into()
}

pub(crate) fn at<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| value.get(key))
}

/// The strings in a list. Anything that is not a list has none.
pub(crate) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    text.iter().take(offset).filter(|byte| **byte == b'\n').count() + 1
}

pub(crate) fn json_problem(error: jsonc_parser::errors::ParseError) -> Problem {
    let cause = format!("this is not valid JSON ({})", error.kind().to_string().to_lowercase());
    Problem::new(ProblemCode::Syntax, cause).on_line(error.line_display())
}

pub(crate) fn toml_problem(text: &str, message: &str, span: Option<Range<usize>>) -> Problem {
    // A number that is out of range is quoted in the message.
    let message = crate::regex!(r"`[^`]{4,}`").replace_all(message, "…");
    let line = span.map(|span| line_at(text.as_bytes(), span.start));
    Problem::new(ProblemCode::Syntax, format!("this is not valid TOML ({message})")).on_line(line)
}

fn visit_json(value: &ast::Value, path: &mut Vec<String>, visitor: &mut Visitor) {
    let is_leaf = !matches!(value, ast::Value::Object(_) | ast::Value::Array(_));
    visitor(path, value.start()..value.end(), is_leaf);
    for element in value.as_array().into_iter().flat_map(|array| &array.elements) {
        visit_json(element, path, visitor);
    }
    for property in value.as_object().into_iter().flat_map(|object| &object.properties) {
        path.push(property.name.as_str().to_owned());
        visit_json(&property.value, path, visitor);
        path.pop();
    }
}

fn visit_toml(item: &Item, path: &mut Vec<String>, visitor: &mut Visitor) {
    match item {
        Item::Value(value) => visit_toml_value(value, path, visitor),
        Item::Table(table) => visit_toml_table(table, path, visitor),
        Item::ArrayOfTables(tables) => tables.iter().for_each(|table| visit_toml_table(table, path, visitor)),
        Item::None => {}
    }
}

fn visit_toml_table(table: &toml_edit::Table, path: &mut Vec<String>, visitor: &mut Visitor) {
    table.span().into_iter().for_each(|span| visitor(path, span, false));
    visit_toml_members(table, path, visitor);
}

fn visit_toml_value(value: &toml_edit::Value, path: &mut Vec<String>, visitor: &mut Visitor) {
    let is_leaf = !value.is_array() && !value.is_inline_table();
    value.span().into_iter().for_each(|span| visitor(path, span, is_leaf));
    value.as_array().into_iter().flatten().for_each(|element| visit_toml_value(element, path, visitor));
    value.as_inline_table().into_iter().for_each(|table| visit_toml_members(table, path, visitor));
}

fn visit_toml_members(table: &dyn toml_edit::TableLike, path: &mut Vec<String>, visitor: &mut Visitor) {
    for (key, item) in table.iter() {
        path.push(key.to_owned());
        visit_toml(item, path, visitor);
        path.pop();
    }
}
