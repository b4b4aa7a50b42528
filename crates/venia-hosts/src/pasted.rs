//! A block of configuration, as a README prints it.

use regex_lite::Captures;

use crate::document::{Document, Format, at, line_at, path};
use crate::entry::{Origin, looks_like_entry, read_entry, read_list};
use crate::{Problem, ProblemCode, Server, regex};

const MAX_BYTES: usize = 1 << 20;

/// The servers in pasted text, by name. A bare entry has an empty name.
pub fn parse_pasted(text: &str) -> Result<Vec<Server>, Problem> {
    if text.len() > MAX_BYTES {
        return Err(Problem::new(ProblemCode::Unreadable, "the text is larger than 1 MB"));
    }
    // Copying from a web page brings along spaces that are not spaces, and characters that cannot be seen.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\u{202f}'], " ");
    let text = text.replace(['\u{feff}', '\u{200b}', '\u{2060}'], "");
    // Some READMEs put the block in a quotation.
    let text = &*regex!(r"(?m)^> ?").replace_all(&text, "");
    let mut problem: Option<Problem> = None;
    // A README often gives the same server once for each program, so the first block that works is enough.
    for found in regex!(r"(?ms)^[ \t]*(?:```|~~~)[^\n]*\n(.*?)(?:^[ \t]*(?:```|~~~)|\z)").captures_iter(text)
    {
        let Some(block) = found.get(1) else { continue };
        match parse_block(block.as_str()) {
            Ok(servers) => return Ok(servers),
            Err(next) if problem.as_ref().is_none_or(|first| first.line.is_none()) => {
                let line = next.line.map(|line| line + line_at(text.as_bytes(), block.start()) - 1);
                problem = Some(next.on_line(line));
            }
            Err(_) => {}
        }
    }
    problem.map_or_else(|| parse_block(text), Err)
}

fn parse_block(text: &str) -> Result<Vec<Server>, Problem> {
    let document = parse_document(text)?;
    let lists = [
        path(["mcpServers"]),
        path(["mcp_servers"]),
        path(["servers"]),
        path(["mcp", "servers"]),
        path(["mcp.servers"]),
        path(["context_servers"]),
    ];
    let list = lists.into_iter().find(|list| at(&document.value, list).is_some());
    if list.is_none() && looks_like_entry(&document.value) {
        let name = document.value["name"].as_str().unwrap_or_default();
        return Ok(vec![read_entry(name, &document.value, Origin::default())?]);
    }
    let holds_entries = |list: &Vec<String>| {
        let entries = at(&document.value, list).and_then(|list| list.as_object());
        entries.is_some_and(|entries| entries.values().any(looks_like_entry))
    };
    // Otherwise the names stand at the top, or under a key that some other program chose.
    let keys = document.value.as_object().into_iter().flat_map(|top| top.keys());
    let list =
        list.or_else(|| [Vec::new()].into_iter().chain(keys.map(|key| path([key]))).find(holds_entries));
    let servers = list.map(|list| read_list(&document, &list, Origin::default())).unwrap_or_default();
    if servers.is_empty() {
        return Err(no_servers());
    }
    servers.into_iter().collect()
}

fn parse_document(text: &str) -> Result<Document, Problem> {
    let is_remark = |line: &&str| line.is_empty() || line.starts_with('#');
    let first_line = text.lines().map(str::trim).find(|line| !is_remark(line)).unwrap_or_default();
    if regex!(r#"^(?:\[[\w"' ][^{]*\]|[\w.-]+\s*=)"#).is_match(first_line) {
        return Document::parse(Format::Toml, text.to_owned());
    }
    // Strings and comments are matched only to be stepped over.
    let liberties = regex!(
        r#"(?s)("(?:[^"\\\n]|\\.)*"?|'[^'\n]*'|//[^\n]*|/\*.*?(?:\*/|\z))|#[^\n]*|(?:\.\.\.|…)[ \t]*,?"#
    );
    let json = liberties
        .replace_all(text, |found: &Captures| found.get(1).map_or("", |kept| kept.as_str()).to_owned());
    let json = json.trim_end().trim_end_matches([',', ';']);
    let start = regex!(r#"(?s)^(?:\s|//[^\n]*\n|/\*.*?\*/)*(?:(\{)|(?:"[^"\n]*"|'[^'\n]*'|[\w-]+)\s*:)"#);
    let has_braces = start.captures(json).ok_or_else(no_servers)?.get(1).is_some();
    Document::parse(Format::LooseJson, if has_braces { json.to_owned() } else { format!("{{{json}\n}}") })
}

fn no_servers() -> Problem {
    let cause = r#"found no server; paste the block of JSON or TOML that has its "command" or "url""#;
    Problem::new(ProblemCode::NoServers, cause)
}
