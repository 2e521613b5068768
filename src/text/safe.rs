//! Keeps control characters from reaching a terminal.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Whether a terminal would act on the character instead of showing it.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that is safe to draw: passwords masked, line breaks and tabs as spaces, other controls as `�`.
pub fn safe(text: &str) -> Cow<'_, str> {
    let masked = super::mask_urls(text);
    if !masked.contains(is_control) {
        return masked;
    }
    let visible = |c| match c {
        '\n' | '\r' | '\t' => ' ',
        c if is_control(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    masked.chars().map(visible).collect()
}

/// Splits after as many whole characters as fit in `width` cells.
pub fn split_at_width(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let overflow = text.grapheme_indices(true).find(|(_, grapheme)| {
        used += grapheme.width();
        used > width
    });
    text.split_at(overflow.map_or(text.len(), |(at, _)| at))
}

/// Shortens to `width` cells, ending in `…` if anything was cut.
pub fn clip(text: &str, width: usize) -> Cow<'_, str> {
    match split_at_width(text, width) {
        (all, "") => all.into(),
        _ if width == 0 => "".into(),
        _ => format!("{}…", split_at_width(text, width - 1).0).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_survives_and_clipping_fits() {
        let alphabet: Vec<char> = "a 界🙂\u{1b}\u{9b}\u{7}\r\n\t\u{202e}\u{301}[".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..20)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let (shown, width) = (safe(&text), random.usize(..12));
            assert!(!shown.contains(is_control), "{text:?}");
            assert!(clip(&shown, width).width() <= width, "{text:?} in {width}");
        }
        assert_eq!(safe("a\u{1b}[2J\nb"), "a\u{fffd}[2J b");
        assert_eq!(clip("界界界", 4), "界…");
    }
}
