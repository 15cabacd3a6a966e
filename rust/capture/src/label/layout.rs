//! Places shaped lines of text as Label3D does. Lengths are in the font's pixels, with Y down.

use glam::Vec2;

/// Which edge of the text is at the label's origin. `Start` is the left or the top.
#[derive(Clone, Copy)]
pub enum Alignment {
    Start,
    Center,
    End,
}

impl Alignment {
    fn fraction_before_origin(self) -> f32 {
        match self {
            Self::Start => 0.0,
            Self::Center => 0.5,
            Self::End => 1.0,
        }
    }
}

/// `G` names a glyph of a font.
pub struct ShapedLine<G> {
    pub width: f32,
    pub height: f32,
    pub ascent: f32,
    pub descent: f32,
    pub glyphs: Vec<ShapedGlyph<G>>,
}

pub struct ShapedGlyph<G> {
    /// `None` for one that only moves the pen.
    pub id: Option<G>,
    pub offset: Vec2,
    pub advance: f32,
    pub repeat: u32,
}

pub struct PlacedGlyph<G> {
    pub id: G,
    /// On the baseline, from the label's origin.
    pub position: Vec2,
}

/// `alignment` is horizontal, and then vertical.
pub fn place_glyphs<G: Copy>(
    lines: &[ShapedLine<G>],
    alignment: [Alignment; 2],
    line_spacing: f32,
) -> Vec<PlacedGlyph<G>> {
    let spaced_height: f32 = lines.iter().map(|line| line.height + line_spacing).sum();
    let [left, above] = alignment.map(Alignment::fraction_before_origin);
    let mut pen = Vec2::new(0.0, -above * (spaced_height - line_spacing));
    let mut placed = Vec::new();
    for line in lines {
        pen.x = -left * line.width;
        pen.y += line.ascent;
        for glyph in &line.glyphs {
            for _ in 0..glyph.repeat {
                placed.extend(glyph.id.map(|id| PlacedGlyph { id, position: pen + glyph.offset }));
                pen.x += glyph.advance;
            }
        }
        pen.y += line.descent + line_spacing;
    }
    placed
}

/// The justification flags that decide which lines are stretched to the label's width.
#[derive(Clone, Copy, Default)]
pub struct JustifyRules {
    pub stretches_single_line: bool,
    pub skips_last_visible_line: bool,
    pub skips_last_line: bool,
}

impl JustifyRules {
    /// How many lines are stretched, from the first. `last_visible` finds the last line that has visible characters.
    pub fn stretched_count(self, line_count: usize, last_visible: impl FnOnce() -> Option<usize>) -> usize {
        if line_count == 1 && self.stretches_single_line {
            return 1;
        }
        let last_visible = self.skips_last_visible_line.then(last_visible).flatten();
        last_visible.unwrap_or(line_count.saturating_sub(self.skips_last_line.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character is 10 wide and 12 high.
    fn positions(text: &str, alignment: [Alignment; 2]) -> Vec<[f32; 2]> {
        let glyph = |letter| ShapedGlyph {
            id: (letter != ' ').then_some(letter),
            offset: Vec2::ZERO,
            advance: 10.0,
            repeat: 1,
        };
        let line = |text: &str| ShapedLine {
            width: 10.0 * text.len() as f32,
            height: 12.0,
            ascent: 9.0,
            descent: 3.0,
            glyphs: text.chars().map(glyph).collect(),
        };
        let lines: Vec<_> = text.lines().map(line).collect();
        place_glyphs(&lines, alignment, 2.0).iter().map(|glyph| glyph.position.to_array()).collect()
    }

    #[test]
    fn the_alignment_puts_an_edge_or_the_middle_at_the_origin() {
        let text = "a b\nc";
        assert_eq!(positions(text, [Alignment::Start; 2]), [[0.0, 9.0], [20.0, 9.0], [0.0, 23.0]]);
        assert_eq!(positions(text, [Alignment::Center; 2]), [[-15.0, -4.0], [5.0, -4.0], [-5.0, 10.0]]);
        assert_eq!(positions(text, [Alignment::End; 2]), [[-30.0, -17.0], [-10.0, -17.0], [-10.0, -3.0]]);
    }

    #[test]
    fn the_last_lines_are_stretched_only_where_the_flags_allow() {
        let skips = JustifyRules { skips_last_line: true, ..JustifyRules::default() };
        assert_eq!(JustifyRules::default().stretched_count(3, || Some(1)), 3);
        assert_eq!([0, 1, 3].map(|lines| skips.stretched_count(lines, || None)), [0, 0, 2]);
        assert_eq!(JustifyRules { stretches_single_line: true, ..skips }.stretched_count(1, || None), 1);
        assert_eq!(JustifyRules { skips_last_visible_line: true, ..skips }.stretched_count(3, || Some(1)), 1);
    }
}
