use std::collections::BTreeMap;

use venia_hosts::{ProblemCode, Reach, Server, Transport, WarningCode, parse_pasted};

#[track_caller]
fn one(text: &str) -> Server {
    let mut servers = parse_pasted(text).expect(text);
    assert_eq!(servers.len(), 1, "{text}");
    servers.remove(0)
}

pub fn pairs(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

pub fn program(words: &[&str], env: &[(&str, &str)]) -> Reach {
    let args = words[1..].iter().map(|word| word.to_string()).collect();
    Reach::Program { command: words[0].into(), args, env: pairs(env), folder: None }
}

pub fn service(url: &str, headers: &[(&str, &str)], transport: Transport) -> Reach {
    Reach::Service { url: url.into(), headers: pairs(headers), transport }
}

#[test]
fn every_way_that_readmes_print_a_server_reads_the_same() {
    let entry = r#"{"command": "npx", "args": ["-y", "notes"]}"#;
    let shapes = [
        r#"{"mcpServers": {"notes": ENTRY}}"#,
        r#"{"inputs": [], "servers": {"notes": ENTRY}}"#,
        r#"{"mcp": {"servers": {"notes": ENTRY}}}"#,
        r#"{"mcp.servers": {"notes": ENTRY}}"#,
        r#"{"notes": ENTRY}"#,
        r#""notes": ENTRY,"#,
        r#""mcpServers": {"notes": ENTRY} // last"#,
        "// mcp.json\n{\"mcpServers\": {\n ...\n /* ours */ \"notes\": ENTRY, # this one\n},}",
        "Install:\n```sh\nnpm install\n```\nThen:\r\n```json\r\n{\"notes\": ENTRY}\r\n```\r\nDone.",
        "\u{200b}[mcp_servers.notes]\rcommand\u{a0}= 'npx\u{a0}-y notes'",
        "> ```json\n> {\"notes\":\n>   ENTRY}\n> ```",
        "{mcpServers: {notes: {command: 'npx -y notes'}}}",
        r#"{"context_servers": {"notes": {"command": {"path": "npx", "args": ["-y", "notes"]}, "settings": {}}}}"#,
        r#"{"mcp": {"notes": {"type": "local", "command": ["npx", "-y", "notes"]}}}"#,
        "# config.toml\n[mcp_servers.notes]\ncommand = \"npx\"\nargs = [\"-y\", \"notes\"]",
    ];
    for shape in shapes {
        let server = one(&shape.replace("ENTRY", entry));
        assert_eq!(
            (server.name.as_str(), server.reach),
            ("notes", program(&["npx", "-y", "notes"], &[])),
            "{shape}"
        );
        assert!(server.warnings.is_empty() && server.inputs.is_empty(), "{shape}");
    }
    assert_eq!(one(entry).name, "");
}

#[test]
fn a_command_in_one_string_is_split_but_a_path_with_spaces_is_not() {
    let read = |command: &str| one(&serde_json::json!({ "command": command }).to_string()).reach;
    assert_eq!(read("PORT=80 node 'my server.js'"), program(&["node", "my server.js"], &[("PORT", "80")]));
    assert_eq!(read(r"C:\Program Files\notes.exe"), program(&[r"C:\Program Files\notes.exe"], &[]));
    assert_eq!(read(r"node C:\notes\main.js"), program(&["node", r"C:\notes\main.js"], &[]));
    assert_eq!(read("/opt/notes --stdio"), program(&["/opt/notes", "--stdio"], &[]));
    assert!(parse_pasted(r#"{"command": "cd notes && node ."}"#).unwrap_err().cause.contains("shell"));
}

#[test]
fn a_relative_folder_starts_in_the_project() {
    for (given, meant) in
        [("tools", "${workspaceFolder}/tools"), ("/srv", "/srv"), ("${HOME}/a", "${HOME}/a")]
    {
        let reach = one(&format!(r#"{{"command": "a", "cwd": "{given}"}}"#)).reach;
        assert!(matches!(reach, Reach::Program { folder: Some(folder), .. } if folder == meant), "{given}");
    }
}

#[test]
fn the_transport_follows_the_type_or_the_address() {
    for (entry, transport) in [
        (r#""url": "https://example.com""#, Transport::Auto),
        (r#""serverUrl": "https://example.com""#, Transport::Auto),
        (r#""httpUrl": "https://example.com""#, Transport::Http),
        (r#""type": "streamable-http", "url": "https://example.com""#, Transport::Http),
        (r#""transport": {"type": "sse", "url": "https://example.com"}"#, Transport::Sse),
    ] {
        assert_eq!(one(entry).reach, service("https://example.com", &[], transport), "{entry}");
    }
    assert_eq!(
        one(r#""url": "wss://example.com""#).reach,
        service("wss://example.com", &[], Transport::WebSocket)
    );
}

#[test]
fn placeholders_become_inputs_and_are_filled_in() {
    let mut server = one(
        r#"{"command": "notes", "args": ["--key=<YOUR_API_KEY>", "/path/to/notes", "${input:team}", "<b>x</b>"],
            "env": {"A": "your-token-here", "B": "your-token-here", "C": "${env:YOUR_KEY}", "D": "anywhere"}}"#,
    );
    assert_eq!(server.inputs, ["YOUR_API_KEY", "/path/to/notes", "team", "A", "B"]);
    server.fill(&pairs(&[("YOUR_API_KEY", "k$1"), ("/path/to/notes", "/srv"), ("team", "red"), ("A", "a")]));
    assert_eq!(server.inputs, ["B"]);
    server.fill(&pairs(&[("B", "b")]));
    let env = [("A", "a"), ("B", "b"), ("C", "${YOUR_KEY}"), ("D", "anywhere")];
    assert_eq!(server.reach, program(&["notes", "--key=k$1", "/srv", "red", "<b>x</b>"], &env));
}

#[test]
fn example_paths_addresses_and_starred_keys_are_placeholders() {
    let server = one(r#"{"command": "notes", "args": ["path/to/repo", "/Users/username/Desktop", "src/**"],
            "env": {"KEY": "ntn_****", "USER": "your.email@example.com"}}"#);
    assert_eq!(server.inputs, ["path/to/repo", "/Users/username/Desktop", "KEY", "USER"]);
}

#[test]
fn pasted_text_cannot_make_us_read_a_file() {
    let home = crate::home::Home::with(&[(".env", "KEY=hunter2")]);
    let server = one(&serde_json::json!({ "command": "notes", "envFile": home.path(".env") }).to_string());
    assert_eq!(server.reach, program(&["notes"], &[]));
    assert_eq!(server.warnings[0].code, WarningCode::EnvFileNotRead);
}

#[test]
fn problems_name_the_line_and_never_a_value() {
    for (text, line) in [
        ("{\n\"a\": {\n\"command\": hunter2 x}}", 3),
        ("Like so:\n```json\n{\n\"a\": {\"command\": \"a\", \"env\": \"hunter2\"}}\n```", 4),
        ("{\n\"a\": {\"type\": \"hunter2\", \"url\": \"https://example.com\"}}", 2),
        ("[mcp_servers.a]\ncommand = hunter2", 2),
        ("[mcp_servers.a]\ncommand = \"a\"\n\n[mcp_servers.b]\nargs = [\"hunter2\"]", 4),
    ] {
        let problem = parse_pasted(text).unwrap_err();
        assert_eq!(problem.line, Some(line), "{problem}");
        assert!(!problem.to_string().contains("hunter2"), "{problem}");
    }
    for text in ["", "{}", "npm install notes", r#"{"mcpServers": {}}"#] {
        assert_eq!(parse_pasted(text).unwrap_err().code, ProblemCode::NoServers, "{text}");
    }
}

#[test]
fn size_and_nesting_are_bounded() {
    assert!(parse_pasted(&" ".repeat(2 << 20)).unwrap_err().cause.contains("larger"));
    for text in [format!("{{\"a\": {}", "[".repeat(20_000)), format!("a = {}", "[".repeat(20_000))] {
        assert_eq!(parse_pasted(&text).unwrap_err().code, ProblemCode::Syntax);
    }
}

#[test]
fn debug_output_holds_no_key() {
    let servers = parse_pasted(
        r#""a": {"command": "a", "args": ["hunter2"], "env": {"KEY": "hunter2"}},
           "b": {"url": "https://example.com/hunter2", "headers": {"Key": "hunter2"}, "oauth": {"clientSecret": "hunter2"}}"#,
    );
    assert!(!format!("{:?}", servers.unwrap()).contains("hunter2"));
}
