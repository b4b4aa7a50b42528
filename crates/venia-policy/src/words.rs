//! Names as words, without allocating: this runs on every argument of every call.

/// The words of a name in any case style: `listOpenPRs`, `HTTPMethod`, `send-note`, `repo2`.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_alphabetic());
        let word;
        (word, rest) = rest.split_at(first_word_length(rest));
        (!word.is_empty()).then_some(word)
    })
}

fn first_word_length(text: &str) -> usize {
    let mut after_lower_case = false;
    for (at, letter) in text.char_indices() {
        let starts_word = letter.is_uppercase() && (after_lower_case || (at > 0 && goes_on(&text[at..])));
        if starts_word || !letter.is_alphabetic() {
            return at;
        }
        after_lower_case = letter.is_lowercase();
    }
    text.len()
}

/// Whether a capital after capitals begins a word (`HTTPMethod`) and does not end a plural (`URLs`).
fn goes_on(text: &str) -> bool {
    let mut tail = text.chars().skip(1).take_while(|letter| letter.is_lowercase());
    tail.next().is_some_and(|letter| letter != 's' || tail.next().is_some())
}

/// A list of lower-case words, matched in any ASCII case.
pub(crate) struct Words(pub &'static [&'static str]);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|known| known.eq_ignore_ascii_case(word))
    }

    /// Like [`Self::has`], in the singular or the plural.
    pub fn has_noun(&self, word: &str) -> bool {
        self.0.iter().any(|known| is_noun(word, known))
    }

    /// Whether any word of `name` is one of these nouns.
    pub fn occur_in(&self, name: &str) -> bool {
        words(name).any(|word| self.has_noun(word))
    }

    /// Whether the last word of `name`, which says what the thing is, is one of these nouns.
    pub fn end(&self, name: &str) -> bool {
        words(name).last().is_some_and(|word| self.has_noun(word))
    }

    /// Like [`Self::occur_in`] for a list with phrases, such as `api_key`.
    pub fn phrase_in(&self, name: &str) -> bool {
        let name: Vec<_> = words(name).collect();
        self.0.iter().any(|phrase| {
            let mut runs = name.windows(words(phrase).count());
            runs.any(|run| run.iter().zip(words(phrase)).all(|(word, known)| is_noun(word, known)))
        })
    }
}

fn is_noun(word: &str, singular: &str) -> bool {
    word.split_at_checked(singular.len()).is_some_and(|(stem, ending)| {
        matches!(ending, "" | "s" | "S" | "es" | "ES") && stem.eq_ignore_ascii_case(singular)
    })
}

pub(crate) fn starts_in_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

pub(crate) fn ends_in_any_case(text: &str, end: &str) -> bool {
    text.get(text.len().saturating_sub(end.len())..).is_some_and(|found| found.eq_ignore_ascii_case(end))
}

/// The items of a list or a command line that was written as one string.
pub(crate) fn items(text: &str) -> impl Iterator<Item = &str> {
    let separates = |mark: char| {
        mark.is_whitespace()
            || matches!(mark, ',' | ';' | '"' | '\'' | '`' | '<' | '>' | '(' | ')' | '|' | '&' | '=')
    };
    text.split(separates).filter(|item| !item.is_empty())
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn every_case_style_splits_into_words() {
        for (name, expected) in [
            ("listOpenPRs", "list Open PRs"),
            ("HTTPMethod", "HTTP Method"),
            ("imageURLsByID", "image URLs By ID"),
            ("__send-note.v2", "send note v"),
            ("AÑADIR_año", "AÑADIR año"),
            ("42", ""),
        ] {
            assert_eq!(words(name).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
