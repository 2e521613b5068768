//! ASCII stand-ins for symbols, one cell for one cell.

/// `None` where the cell stays: ASCII, and the letters of any script, which are content.
pub fn stand_in(symbol: &str) -> Option<char> {
    let symbol = symbol.chars().next().filter(|first| !first.is_ascii() && !first.is_alphanumeric())?;
    Some(match symbol {
        '✓' | '✔' => '+',
        '✗' | '✘' | '×' => 'x',
        '◐' | '…' | '↻' => '~',
        '●' | '•' | '◆' => '*',
        '■' => '#',
        '□' => '=',
        '○' | '◌' | '◇' => 'o',
        '·' | '─' | '━' | '═' | '╌' | '—' | '–' => '-',
        '│' | '┃' | '║' | '▌' | '▏' | '▎' => '|',
        '›' | '»' | '→' | '▸' | '▶' | '►' | '⇥' | '↳' => '>',
        '‹' | '«' | '←' | '◂' | '◀' | '⏎' | '↵' => '<',
        '↑' | '▲' | '▴' => '^',
        '↓' | '▼' | '▾' => 'v',
        '\u{2500}'..='\u{257f}' => '+',
        '\u{2580}'..='\u{259f}' => '#',
        other => deunicode::deunicode_char(other).and_then(|text| text.parse().ok()).unwrap_or('?'),
    })
}
