//! Numbers and angles, as tables write them.

/// The decimal mark may be a comma.
pub fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").replace(['−', '–'], "-").parse().ok().filter(|it: &f64| it.is_finite())
}

/// Such as `06 45 08.9`, `6h45m08.9s` or `−16° 42′ 58″`, in the unit of its first part.
pub fn sexagesimal(text: &str) -> Option<f64> {
    let (text, is_sign) = (text.trim(), |it: char| "+-−–".contains(it));
    let is_mark = |it: char| it.is_whitespace() || ":hdmsHDMS°º'\"′″’”\u{FFFD}".contains(it);
    let parts = text.trim_start_matches(is_sign).split(is_mark).filter(|it| !it.is_empty());
    let parts: Vec<f64> = parts.map(number).collect::<Option<_>>()?;
    let is_sound = (2..=3).contains(&parts.len()) && parts[1..].iter().all(|it| (0.0..=60.0).contains(it));
    let size = parts.iter().rev().fold(0.0, |rest, part| part + rest / 60.0);
    is_sound.then_some(if text.starts_with(is_sign) && !text.starts_with('+') { -size } else { size })
}
