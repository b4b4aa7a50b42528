//! Tools and files that give secrets away.

use crate::Effect;
use crate::verbs::named_effect;
use crate::vocabulary::{
    ACCESS, NOT_SECRETS, READ_VERBS, SECRET_EXTENSIONS, SECRET_FILES, SECRET_PLACES, SECRETS,
    SHARED_EXTENSIONS,
};
use crate::words::{starts_in_any_case, words};

/// Whether a tool of this name shows or creates a secret. Merely deleting one shows nothing.
pub(crate) fn is_revealing_tool(name: &str) -> bool {
    let only_destroys =
        named_effect(name) == Some(Effect::Destructive) && !words(name).any(|word| READ_VERBS.has(word));
    let names_secret = SECRETS.phrase_in(name) && !NOT_SECRETS.phrase_in(name);
    (names_secret || ACCESS.phrase_in(name)) && !only_destroys
}

pub(crate) fn is_secret_file(path: &str) -> bool {
    let mut components = path.trim().rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    // Windows opens `.env.` as `.env`, and a pattern such as `.env*` finds it.
    let file = components.next().unwrap_or_default().trim_end_matches(['.', '*']);
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_variant_of = |known: &&str| {
        starts_in_any_case(file, known) && !file[known.len()..].starts_with(char::is_alphanumeric)
    };
    !SHARED_EXTENSIONS.has(extension)
        && (SECRET_EXTENSIONS.has(extension)
            || SECRET_FILES.0.iter().any(is_variant_of)
            || components.chain([file]).any(|place| SECRET_PLACES.has(place)))
}
