//! Guesses what a mistyped name was meant to be.

/// Advice for a name that is none of `known`: the first of the nearest, or else all of them if they are few.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const MOST_LISTED: usize = 16;
    let known: Vec<&str> = known.into_iter().collect();
    let nearest = known.iter().filter_map(|name| Some((distance(typed, name)?, name)));
    if let Some((_, name)) = nearest.min_by_key(|&(edits, _)| edits) {
        return Some(format!("did you mean `{name}`?"));
    }
    let listed = (1..=MOST_LISTED).contains(&known.len());
    listed.then(|| format!("the choices are `{}`", known.join("`, `")))
}

/// The edits between two names, if they are alike enough for one to be a slip for the other.
fn distance(typed: &str, name: &str) -> Option<usize> {
    /// Comparing costs the product of the lengths, and nobody types a name this long.
    const LONGEST_BYTES: usize = 256;
    if typed.len().max(name.len()) > LONGEST_BYTES {
        return None;
    }
    let (typed, name) = (typed.to_lowercase(), name.to_lowercase());
    let edits = strsim::osa_distance(&typed, &name);
    let shortest = typed.len().min(name.len());
    // A unit or an ending is often left off or added: `volume`, `looped`.
    let same_stem = shortest >= 3 && (name.starts_with(&typed) || typed.starts_with(&name));
    (same_stem || edits <= (shortest + 1) / 3).then_some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_get_one_guess_and_strangers_get_the_list() {
        let advice = |typed| suggest(typed, ["kind", "volume_db"]).unwrap();
        assert_eq!(advice("knid"), "did you mean `kind`?");
        assert_eq!(advice("KIND"), "did you mean `kind`?");
        assert_eq!(advice("volume"), "did you mean `volume_db`?");
        assert_eq!(advice("colour"), "the choices are `kind`, `volume_db`");
        assert_eq!(suggest("colour", []), None);
    }
}
