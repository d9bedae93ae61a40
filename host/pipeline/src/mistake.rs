//! Mistakes in a pipeline. Every stage records them and carries on, so one run shows them all.

use crate::source::Location;
use crate::suggest::nearest;

/// One thing that is wrong with a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is; nowhere if the pipeline itself could not be found.
    pub location: Option<Location>,
    /// Facts that explain the mistake.
    pub notes: Vec<String>,
    /// What to do about it.
    pub help: Option<String>,
}

/// The mistakes found so far.
#[derive(Debug, Default)]
pub struct Mistakes(Vec<Mistake>);

impl Mistake {
    /// A mistake that has no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            location: None,
            notes: Vec::new(),
            help: None,
        }
    }

    /// Adds a fact that explains the mistake.
    pub fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }

    /// Says what to do about the mistake.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Suggests the name in `known` that is nearest to `written`, or else lists them as `plural`.
    pub fn suggest(&mut self, written: &str, known: &[&str], plural: &str) -> &mut Self {
        match nearest(written, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("the {plural} are {}", quoted_list(known))),
        }
    }
}

/// All but the place, on as many lines as it takes.
impl std::fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)?;
        self.notes
            .iter()
            .chain(&self.help)
            .try_for_each(|line| write!(formatter, "\n{line}"))
    }
}

impl Mistakes {
    /// Records a mistake, and returns it so that notes can be added.
    pub fn add<'a>(
        &mut self,
        location: impl Into<Option<&'a Location>>,
        message: impl Into<String>,
    ) -> &mut Mistake {
        self.0.push_mut(Mistake {
            location: location.into().cloned(),
            ..Mistake::new(message)
        })
    }

    /// Records a mistake that was worded before its place was known.
    pub fn put(&mut self, location: &Location, mistake: Mistake) {
        self.0.push(Mistake {
            location: Some(location.clone()),
            ..mistake
        });
    }

    /// How many mistakes were recorded.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// `value` if nothing is wrong. Otherwise each mistake once, by source and then by position.
    pub fn into_result<T>(self, value: T) -> Result<T, Vec<Mistake>> {
        let mut mistakes = self.0;
        if mistakes.is_empty() {
            return Ok(value);
        }
        mistakes.sort_by(|a, b| (position(a), &a.message).cmp(&(position(b), &b.message)));
        // A file that is included twice is checked twice.
        mistakes.dedup_by(|a, b| position(a) == position(b) && a.message == b.message);
        // Where the host looked for plugins needs saying only once.
        let mut said = std::collections::HashSet::new();
        for mistake in &mut mistakes {
            mistake
                .notes
                .retain(|note| !note.contains('\n') || said.insert(note.clone()));
        }
        Err(mistakes)
    }
}

/// The names in backquotes, as a sentence would list them.
pub(crate) fn quoted_list(names: &[&str]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    match quoted.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

fn position(mistake: &Mistake) -> Option<(&str, usize)> {
    let location = mistake.location.as_ref()?;
    Some((&location.source.name, location.range.start))
}
