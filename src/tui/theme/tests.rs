//! Every built-in theme is readable, and every terminal gets only what it can show.

use ratatui::{layout::Rect, style::Color};

use super::*;
use crate::settings::Settings;

fn themes(settings: &str, depth: Depth) -> Themes {
    Themes::at_depth(&Settings::parse(settings).unwrap(), depth).unwrap()
}

fn linear(color: Color) -> [f64; 3] {
    let anstyle::RgbColor(red, green, blue) = depth::rgb(color).unwrap();
    [red, green, blue].map(|part| match f64::from(part) / 255.0 {
        part @ ..0.04045 => part / 12.92,
        part => ((part + 0.055) / 1.055).powf(2.4),
    })
}

/// The contrast ratio of WCAG 2.
fn contrast(one: Color, other: Color) -> f64 {
    let [one, other] =
        [one, other].map(linear).map(|[red, green, blue]| 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
    one.max(other) / one.min(other)
}

#[test]
fn every_colour_stands_out_from_every_surface() {
    use Role::*;
    let mut faint = Vec::new();
    for depth in [Depth::TrueColor, Depth::Indexed] {
        let themes = themes("", depth);
        assert_eq!(themes.all.len(), std::fs::read_dir("themes").unwrap().count(), "a theme file is not built in");
        for theme in &themes.all[1..] {
            let shown = |role| depth::reduce(theme.palette[role], depth);
            let inks = [Text, Dim, Accent, Heading, Literal, Good, Busy, Warning, Bad, Unknown];
            for (ink, surface) in itertools::iproduct!(inks, [Background, Selection, Bar]) {
                let least = match (theme.name.as_str(), ink, surface) {
                    ("high-contrast", ..) => 7.0,
                    (_, Text, _) | ("dark" | "light" | "colorblind", _, Background) => 4.5,
                    _ => 3.0,
                };
                let ratio = contrast(shown(ink), shown(surface));
                faint.extend(
                    (ratio < least).then(|| format!("{} {depth:?}: {ink:?} on {surface:?} is {ratio:.2}", theme.name)),
                );
            }
            assert_ne!(shown(Selection), shown(Background), "{} hides the cursor at {depth:?}", theme.name);
        }
    }
    assert!(faint.is_empty(), "{faint:#?}");
}

#[test]
fn the_colourblind_theme_tells_states_apart_without_red_against_green() {
    let themes = themes("theme = 'colorblind'", Depth::TrueColor);
    // Someone who lacks red or green cones sees roughly one channel for both, and blue.
    let seen = |role| linear(themes.current().palette[role]);
    for [one, other] in
        itertools::Itertools::array_combinations([Role::Good, Role::Busy, Role::Warning, Role::Bad].into_iter())
    {
        let ([r1, g1, b1], [r2, g2, b2]) = (seen(one), seen(other));
        for red_share in [0.11, 0.29] {
            let apart = (red_share * (r1 - r2) + (1.0 - red_share) * (g1 - g2)).hypot(b1 - b2);
            assert!(apart > 0.3, "{one:?} and {other:?} are {apart:.2} apart");
        }
    }
}

fn finished(settings: &str, depth: Depth) -> Buffer {
    let themes = themes(settings, depth);
    let theme = themes.current();
    let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 2));
    buffer.set_string(0, 0, "── ✗ café ■□… ──────", theme.tone(Tone::Bad));
    buffer.set_string(0, 1, "log", Style::new().fg(Color::Rgb(250, 10, 20)));
    buffer.set_style(Rect::new(10, 1, 10, 1), theme.part(Part::Selected));
    theme.finish(&mut buffer);
    buffer
}

#[test]
fn a_frame_holds_only_what_the_terminal_can_show() {
    let colors = |depth| finished("theme = 'nord'", depth).content.into_iter().flat_map(|cell| [cell.fg, cell.bg]);
    assert!(colors(Depth::TrueColor).all(|color| matches!(color, Color::Rgb(..))));
    assert!(colors(Depth::Indexed).all(|color| matches!(color, Color::Indexed(16..))));
    assert!(colors(Depth::Basic).all(|color| !matches!(color, Color::Rgb(..) | Color::Indexed(16..))));
    assert!(colors(Depth::None).all(|color| color == Color::Reset));
    assert_eq!(finished("theme = 'nord'", Depth::Basic)[(3, 0)].fg, Color::Red);
    assert!(finished("theme = 'nord'", Depth::None)[(10, 1)].modifier.contains(Modifier::REVERSED));
}

#[test]
fn ascii_replaces_symbols_and_keeps_letters() {
    let row: String = finished("ascii = true", Depth::None).content[..20].iter().map(|cell| cell.symbol()).collect();
    assert_eq!(row, "-- x café #=~ ------");
}

#[test]
fn a_users_file_overrides_only_what_it_names() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("themes")).unwrap();
    std::fs::write(folder.path().join("themes/nord.toml"), "[colors]\nbad = 'red'").unwrap();
    std::fs::write(folder.path().join("themes/mine.toml"), "extends = 'nord'\n[colors]\ngood = 34").unwrap();
    let own = Themes::at_depth(&Settings::load_from(folder.path(), folder.path()).unwrap(), Depth::TrueColor).unwrap();
    let palette = |themes: &Themes, name| themes.all.iter().find(|theme| theme.name == name).unwrap().palette;
    let (plain, nord, mine) =
        (palette(&themes("", Depth::TrueColor), "nord"), palette(&own, "nord"), palette(&own, "mine"));
    assert_eq!((nord[Role::Bad], nord[Role::Good]), (Color::Red, plain[Role::Good]));
    assert_eq!((mine[Role::Bad], mine[Role::Good]), (plain[Role::Bad], Color::Indexed(34)));
}
