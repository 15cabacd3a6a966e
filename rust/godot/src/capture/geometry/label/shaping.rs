//! Shapes a Label3D's text with the TextServer. Godot does not expose its own result, so the text is shaped again.

use geodesic_capture::label::{Alignment, JustifyRules, PlacedGlyph, ShapedGlyph, ShapedLine, place_glyphs};
use godot::classes::text_server::{AutowrapMode, Direction, JustificationFlag, LineBreakFlag, StructuredTextParser};
use godot::classes::{Font, Label3D, TextServer, TranslationServer};
use godot::global::{HorizontalAlignment, VerticalAlignment};
use godot::prelude::*;

use crate::engine::convert::{field, vec2};
use crate::engine::enums::read_enum;

/// Everything but the font that decides the layout. Lengths are in the font's pixels.
#[derive(PartialEq)]
pub struct TextSettings {
    pub text: GString,
    language: GString,
    is_uppercase: bool,
    direction: Direction,
    parser: StructuredTextParser,
    font_size: i32,
    breaks: LineBreakFlag,
    width: f32,
    justification: JustificationFlag,
    horizontal_alignment: HorizontalAlignment,
    vertical_alignment: VerticalAlignment,
    line_spacing: f32,
}

/// A glyph of a font, at one size.
#[derive(Clone, Copy)]
pub struct GlyphId {
    pub font: Rid,
    pub font_size: i32,
    pub index: i64,
}

impl TextSettings {
    pub fn of(label: &Gd<Label3D>) -> Self {
        let wrap = match read_enum(label, "autowrap_mode", || label.get_autowrap_mode()) {
            AutowrapMode::WORD_SMART => LineBreakFlag::WORD_BOUND | LineBreakFlag::ADAPTIVE,
            AutowrapMode::WORD => LineBreakFlag::WORD_BOUND,
            AutowrapMode::ARBITRARY => LineBreakFlag::GRAPHEME_BOUND,
            _ => LineBreakFlag::NONE,
        };
        // The property is newer than Godot 4.4.
        let trim = label.get("autowrap_trim_flags").try_to().unwrap_or(LineBreakFlag::TRIM_EDGE_SPACES);
        let language = Some(label.get_language()).filter(|language| !language.is_empty());
        Self {
            text: label.atr(&label.get_text()),
            language: language.unwrap_or_else(|| TranslationServer::singleton().get_locale()),
            is_uppercase: label.is_uppercase(),
            direction: read_enum(label, "text_direction", || label.get_text_direction()),
            parser: read_enum(label, "structured_text_bidi_override", || label.get_structured_text_bidi_override()),
            font_size: label.get_font_size(),
            breaks: LineBreakFlag::MANDATORY | wrap | trim,
            width: label.get_width(),
            justification: label.get_justification_flags(),
            horizontal_alignment: label.get_horizontal_alignment(),
            vertical_alignment: label.get_vertical_alignment(),
            line_spacing: label.get_line_spacing(),
        }
    }

    pub fn glyphs(
        &self,
        label: &Gd<Label3D>,
        font: &Gd<Font>,
        server: &mut Gd<TextServer>,
    ) -> Vec<PlacedGlyph<GlyphId>> {
        if self.text.is_empty() || self.font_size <= 0 {
            return Vec::new();
        }
        let paragraph = self.shape(label, font, server);
        let breaks =
            server.shaped_text_get_line_breaks_ex(paragraph, self.width.into()).break_flags(self.breaks).done();
        let line = |&[start, end]: &[i32; 2]| server.shaped_text_substr(paragraph, start.into(), (end - start).into());
        let lines: Vec<Rid> = breaks.as_slice().as_chunks().0.iter().map(line).filter(Rid::is_valid).collect();
        if self.horizontal_alignment == HorizontalAlignment::FILL {
            self.justify(&lines, server);
        }
        let glyphs = self.place(&lines, server);
        lines.into_iter().chain([paragraph]).for_each(|shaped| server.free_rid(shaped));
        glyphs
    }

    fn shape(&self, label: &Gd<Label3D>, font: &Gd<Font>, server: &mut Gd<TextServer>) -> Rid {
        let text = match self.is_uppercase {
            true => server.string_to_upper_ex(&self.text).language(&self.language).done(),
            false => self.text.clone(),
        };
        let paragraph = server.create_shaped_text();
        server.shaped_text_set_direction_ex(paragraph).direction(self.direction).done();
        server
            .shaped_text_add_string_ex(paragraph, &text, &font.get_rids(), self.font_size.into())
            .opentype_features(&font.get_opentype_features())
            .language(&self.language)
            .done();
        if self.parser != StructuredTextParser::CUSTOM {
            let runs =
                server.parse_structured_text(self.parser, &label.get_structured_text_bidi_override_options(), &text);
            server.shaped_text_set_bidi_override(paragraph, &runs);
        }
        paragraph
    }

    fn justify(&self, lines: &[Rid], server: &mut Gd<TextServer>) {
        let has = |flag| self.justification.is_set(flag);
        let last_visible = || lines.iter().rposition(|&line| server.shaped_text_has_visible_chars(line));
        let rules = JustifyRules {
            stretches_single_line: has(JustificationFlag::DO_NOT_SKIP_SINGLE_LINE),
            skips_last_visible_line: has(JustificationFlag::SKIP_LAST_LINE_WITH_VISIBLE_CHARS),
            skips_last_line: has(JustificationFlag::SKIP_LAST_LINE),
        };
        let count = rules.stretched_count(lines.len(), last_visible);
        let widest = lines.iter().map(|&line| server.shaped_text_get_width(line)).fold(0.0, f64::max);
        let width = if self.width > 0.0 { self.width.into() } else { widest };
        for &line in &lines[..count] {
            server.shaped_text_fit_to_width_ex(line, width).justification_flags(self.justification).done();
        }
    }

    fn place(&self, lines: &[Rid], server: &Gd<TextServer>) -> Vec<PlacedGlyph<GlyphId>> {
        let horizontal = match self.horizontal_alignment {
            HorizontalAlignment::LEFT => Alignment::Start,
            HorizontalAlignment::RIGHT => Alignment::End,
            _ => Alignment::Center,
        };
        let vertical = match self.vertical_alignment {
            VerticalAlignment::CENTER => Alignment::Center,
            VerticalAlignment::BOTTOM => Alignment::End,
            _ => Alignment::Start,
        };
        let shaped = |&line: &Rid| ShapedLine {
            width: server.shaped_text_get_width(line) as f32,
            height: server.shaped_text_get_size(line).y,
            ascent: server.shaped_text_get_ascent(line) as f32,
            descent: server.shaped_text_get_descent(line) as f32,
            glyphs: server.shaped_text_get_glyphs(line).iter_shared().map(|glyph| self.read_glyph(&glyph)).collect(),
        };
        place_glyphs(&lines.iter().map(shaped).collect::<Vec<_>>(), [horizontal, vertical], self.line_spacing)
    }

    fn read_glyph(&self, glyph: &VarDictionary) -> ShapedGlyph<GlyphId> {
        let (font, index) = (field(glyph, "font_rid").unwrap_or(Rid::Invalid), field(glyph, "index").unwrap_or(0));
        let font_size = field(glyph, "font_size").unwrap_or(self.font_size);
        ShapedGlyph {
            id: (index != 0 && font.is_valid()).then_some(GlyphId { font, font_size, index }),
            offset: vec2(field(glyph, "offset").unwrap_or_default()),
            advance: field(glyph, "advance").unwrap_or_default(),
            repeat: field(glyph, "repeat").unwrap_or(1),
        }
    }
}
