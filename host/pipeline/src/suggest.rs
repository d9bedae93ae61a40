//! Finds the name that a misspelt one was meant to be, by Damerau-Levenshtein distance.

/// Longer words are not misspellings, and comparing them would take quadratic time.
const LONGEST_NAME: usize = 200;

/// The name in `known` that is nearest to `written`, if one is near enough to be worth a mention.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_NAME {
        return None;
    }
    let written = fold(written);
    let allowed = (written.chars().count() / 3).max(1);
    known
        .into_iter()
        .filter_map(|name| {
            let folded = fold(name);
            let distance = strsim::osa_distance(&written, &folded);
            let is_abbreviated = written.len() >= 3 && folded.starts_with(&written);
            (distance <= allowed || is_abbreviated).then_some((distance, name))
        })
        .min()
        .map(|(_, name)| name)
}

fn fold(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_what_is_near() {
        let known = ["infer-flags", "infer-captures", "nsw", "nuw"];
        assert_eq!(nearest("infer-falgs", known), Some("infer-flags"));
        assert_eq!(nearest("INFER_FLAGS", known), Some("infer-flags"));
        assert_eq!(nearest("infer-c", known), Some("infer-captures"));
        assert_eq!(nearest("nwu", known), Some("nuw"));
        assert_eq!(nearest("licm", known), None);
    }
}
