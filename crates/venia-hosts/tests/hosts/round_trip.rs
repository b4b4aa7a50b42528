//! Whatever a file looks like, undo gives it back, and keeps what was changed in between.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use venia_hosts::{Setup, Source, find};

use crate::home::{CODEX, CURSOR, Home, VSCODE, entry};

fn names() -> impl Strategy<Value = Vec<&'static str>> {
    subsequence(vec!["notes", "a.b", "ñ x", "venia"], 0..=4).prop_shuffle()
}

fn json_file() -> impl Strategy<Value = (Source, &'static str, String)> {
    let places = vec![
        (Source::ClaudeCode, "project/.mcp.json", "mcpServers"),
        (Source::Cursor, CURSOR, "mcpServers"),
        (Source::VsCode, VSCODE, "servers"),
    ];
    let gaps = vec!["", " ", "\n  ", "\n\t", "\n\n    ", " /* c */ ", " // c\n  "];
    let entries =
        vec![r#"{"command":"a","env":{"K":"\u00e9"}}"#, "{\n\"url\": \"https://example.com\" // u\n}"];
    (select(places), names(), select(gaps), select(entries), any::<bool>()).prop_map(
        |((source, file, key), names, gap, entry, trailing_comma)| {
            let servers: Vec<_> = names.iter().map(|name| format!("{gap}\"{name}\": {entry}")).collect();
            let comma = if trailing_comma && !names.is_empty() { "," } else { "" };
            (
                source,
                file,
                format!(
                    "{{{gap}\"mine\": \"old\",{gap}\"{key}\": {{{}{comma}{gap}}}{gap}}}",
                    servers.join(",")
                ),
            )
        },
    )
}

fn toml_file() -> impl Strategy<Value = (Source, &'static str, String)> {
    let styles = vec![
        (
            "",
            "\n# About it.\n[mcp_servers.'N']\ncommand = 'a' # c\n[mcp_servers.'N'.env]\nK = '''\n# k\n'''\n",
            "",
        ),
        ("", "\n  [mcp_servers.'N']\n  url = 'https://example.com'\n", ""),
        ("", "mcp_servers.'N'.command = 'a'\n", ""),
        ("[mcp_servers]\n", "'N' = { command = 'a' }\n", ""),
        ("mcp_servers = {", " 'N' = { command = 'a' },", "}\n"),
    ];
    let ends = vec!["", "# The end.", "[features]\napps = true\n", "[features]\nother = true", "[tui]\n"];
    (select(styles), names(), select(ends)).prop_map(|((open, entry, close), names, end)| {
        let servers: String = names.iter().map(|name| entry.replace('N', name)).collect();
        (Source::Codex, CODEX, format!("mine = \"old\"\n{open}{servers}{close}{end}"))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn undo_restores_the_file_and_loses_no_other_edit(
        (source, file, text) in prop_oneof![json_file(), toml_file()],
        ending in select(vec!["\n", "\r\n"]),
        mark in select(vec!["", "\u{feff}"]),
        moved_first in 0..3usize,
        edited_after_setup in proptest::option::of(0..2usize),
    ) {
        let text = format!("{mark}{}", text.replace('\n', ending));
        let home = Home::with(&[(file, &text)]);
        let (before, mut expected) = (home.contents(), home.settings(file));
        let mut first = Setup { entry: entry("first"), block_direct: false, ..home.everything() };
        first.remove.truncate(moved_first);
        for (index, setup) in [first, home.everything()].iter().enumerate() {
            home.set_up(source, setup);
            if edited_after_setup == Some(index) {
                home.change(file, "\"old\"", "\"new\" ");
                expected["mine"] = "new".into();
            }
        }
        prop_assert_eq!(find(&home.places), Default::default());
        if ending == "\r\n" && text.contains('\n') {
            prop_assert!(!home.read(file).replace(ending, "").contains('\n'), "{:?}", home.read(file));
        }

        home.restore(source);
        prop_assert_eq!(home.settings(file), expected);
        if edited_after_setup.is_none() {
            prop_assert_eq!(home.contents(), before);
        }
    }
}
