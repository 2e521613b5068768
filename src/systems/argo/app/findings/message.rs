//! Cuts Argo CD's long messages down to their cause.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// What the layers between the cause and the status add to it.
static WRAPPING: LazyLock<Regex> = LazyLock::new(|| {
    // Unicode's classes would take most of a megabyte.
    let patterns = [
        r"(?s)^.*(?:failed exit status [0-9]+|exit status [0-9]+): (?:Error: )?",
        r"(?s)\s*Use --debug flag.*$",
        r"(?:ComparisonError: )?Failed to load target state: ",
        r"failed to generate manifests? for source [0-9]+ of [0-9]+: ",
        r"rpc error: code = [[:word:]]+ desc = ",
        r"Manifest generation error \(cached\): ",
        r#"error (?:when [[:word:]]+|validating) "[^"]*": "#,
        r"^error executing [[:word:]]+-delete hooks: ",
        r"<path to cached source>/",
        r"^one or more [a-z ]+(?: \(dry run\))?(?:, reason)?: ",
        r"\.? Retrying attempt #[0-9]+ at [[:word:]]+:[[:word:]]+\.$",
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});

/// The API server echoes a whole pod template before saying that it is immutable.
static ECHOED_VALUE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)Invalid value: .{80,}: (field is immutable)").expect("the pattern is valid"));

/// One line, short enough for a summary.
pub fn cause(message: &str) -> String {
    let bare = WRAPPING.replace_all(message, "");
    let bare = ECHOED_VALUE.replace(&bare, "$1");
    // Masked before it is cut, since half a URL no longer looks like one.
    let line = text::mask_urls(&bare).split_whitespace().collect::<Vec<_>>().join(" ");
    text::clip(&line, 300).into_owned()
}

/// The message as evidence: whole, unless it is very long.
pub fn quoted(source: &str, message: &str) -> String {
    match message.trim() {
        "" => String::new(),
        message => format!("{source}: {}", text::clip(&text::mask_urls(&ECHOED_VALUE.replace(message, "$1")), 1500)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_survives_and_its_wrapping_does_not() {
        let load = "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = Unknown desc = ";
        assert_eq!(
            cause(&format!("{load}overlays/eu: app path does not exist")),
            "overlays/eu: app path does not exist"
        );
        let helm = "failed running helm: `helm template .` failed exit status 1: Error: host must be set\n\nUse --debug flag to render";
        assert_eq!(cause(&format!("{load}{helm}")), "host must be set");
        let template = "x".repeat(2000);
        let refused = format!(
            "error when patching \"/dev/shm/9\": Job.batch \"a\" is invalid: spec.template: Invalid value: {template}: field is immutable"
        );
        assert_eq!(cause(&refused), "Job.batch \"a\" is invalid: spec.template: field is immutable");
        assert_eq!(cause("one or more objects failed to apply, reason: no. Retrying attempt #1 at 6:07PM."), "no");
    }
}
