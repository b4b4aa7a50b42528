//! Makes characters that hide, reorder or command visible.

use std::fmt::Write;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// A run of blanks longer than any indentation could push what follows out of sight.
const LONGEST_BLANK_RUN: usize = 40;
const TAB_WIDTH: usize = 8;

fn is_hidden(character: char) -> bool {
    use GeneralCategory::*;
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    matches!(
        character.general_category(),
        Control | Format | PrivateUse | Unassigned | LineSeparator | ParagraphSeparator | SpaceSeparator
    ) || matches!(
        character,
        // Letters, marks and symbols that draw nothing: fillers, variation selectors, the blank Braille cell.
        '\u{034F}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' | '\u{2800}' | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FFA0}' | '\u{E0100}'..='\u{E01EF}'
    )
}

fn push_visible(shown: &mut String, character: char) {
    if is_hidden(character) {
        let _ = write!(shown, "⟨U+{:04X}⟩", u32::from(character));
    } else {
        shown.push(character);
    }
}

/// Text from outside, as one line in which everything can be seen.
pub fn visible(mut text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    while let Some(character) = text.chars().next() {
        let run = &text[..text.len() - text.trim_start_matches([' ', '\t']).len()];
        let tabs = run.matches('\t').count();
        match run.len() - tabs + tabs * TAB_WIDTH {
            0 => push_visible(&mut shown, character),
            1..=LONGEST_BLANK_RUN => shown.push_str(&run.replace('\t', "⇥")),
            _ if tabs == run.len() => shown.push_str(&format!("⟨{tabs} tabs⟩")),
            _ => shown.push_str(&format!("⟨{} blanks⟩", run.len())),
        }
        text = &text[run.len().max(character.len_utf8())..];
    }
    shown
}

/// Our own layout, in which only the line breaks keep their power.
pub(super) fn inert_lines(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character == '\n' { shown.push('\n') } else { push_visible(&mut shown, character) }
    }
    shown
}

/// The same JSON value with hidden characters escaped. Outside strings, JSON has only blanks among them.
pub(super) fn inert_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\r' => shown.push(' '),
            _ if character.is_ascii_whitespace() || !is_hidden(character) => shown.push(character),
            _ => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| shown += &format!("\\u{unit:04x}"))
            }
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_named_and_ordinary_text_is_kept() {
        assert_eq!(
            visible("año\u{202E}txt.exe\u{200B}\x1b[2J 日本"),
            "año⟨U+202E⟩txt.exe⟨U+200B⟩⟨U+001B⟩[2J 日本"
        );
    }

    #[test]
    fn a_long_run_of_blanks_is_counted() {
        assert_eq!(visible(&format!("ls{}; rm -rf x", "\t".repeat(300))), "ls⟨300 tabs⟩; rm -rf x");
        assert_eq!(visible("    indented"), "    indented");
    }

    #[test]
    fn escaped_json_means_the_same() {
        let text = "a\u{9B}b\u{E0041}\u{7F}\n";
        let escaped = inert_json(&serde_json::to_string(text).unwrap());
        assert!(escaped.is_ascii());
        assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), text);
    }
}
