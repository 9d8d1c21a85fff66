//! The palette, and the few shapes and kinds of text that everything is drawn with.

use macroquad::prelude::*;

use crate::game::Team;

pub const NIGHT: Color = Color::from_hex(0x0b0e14);
pub const TEXT: Color = Color::from_hex(0xe6edf5);
pub const DIM: Color = Color::from_hex(0x8794a8);
pub const SHIELD: Color = Color::from_hex(0x7de3f4);
pub const FIRE: Color = Color::from_hex(0xffc857);
pub const GOOD: Color = Color::from_hex(0x6ee7a0);

pub fn team(team: Team) -> Color {
    Color::from_hex(if team == Team::Red { 0xff6b6b } else { 0x5aa9ff })
}

/// A colour at some share of its brightness.
pub fn shade(colour: Color, share: f32) -> Color {
    Color::new(colour.r * share, colour.g * share, colour.b * share, colour.a)
}

/// The built-in font is made of pixels, so it is used unsmoothed, at multiples of 16.
pub fn prepare() {
    let mut font = get_default_font();
    font.set_filter(FilterMode::Nearest);
    set_default_font(font);
}

pub fn screen() -> Vec2 {
    vec2(screen_width(), screen_height())
}

pub fn width(text: &str, size: u16) -> f32 {
    measure_text(text, None, 16, f32::from(size / 16)).width
}

/// Writes from the left, about a middle line, and gives the place where it ends.
pub fn text(text: &str, at: Vec2, size: u16, colour: Color) -> Vec2 {
    let scale = f32::from(size / 16);
    let shadow = BLACK.with_alpha(0.7 * colour.a);
    for (offset, color) in [(scale, shadow), (0.0, colour)] {
        let style = TextParams { font_size: 16, font_scale: scale, color, ..TextParams::default() };
        draw_text_ex(text, at.x.round() + offset, at.y.round() + 4.0 * scale + offset, style);
    }
    at + Vec2::X * width(text, size)
}

pub fn centred(words: &str, at: Vec2, size: u16, colour: Color) {
    text(words, at - Vec2::X * width(words, size) / 2.0, size, colour);
}

pub fn block(corner: Vec2, size: Vec2, colour: Color) {
    draw_rectangle(corner.x, corner.y, size.x, size.y, colour);
}

pub fn panel(corner: Vec2, size: Vec2) {
    block(corner, size, NIGHT.with_alpha(0.86));
    draw_rectangle_lines(corner.x, corner.y, size.x, size.y, 2.0, DIM.with_alpha(0.3));
}

/// A gauge that is filled from the left.
pub fn bar(corner: Vec2, size: Vec2, share: f32, colour: Color) {
    block(corner, size, shade(colour, 0.25));
    block(corner, vec2(size.x * share.clamp(0.0, 1.0), size.y), colour);
}

pub fn disc(centre: Vec2, radius: f32, colour: Color) {
    draw_poly(centre.x, centre.y, 28, radius, 0.0, colour);
}

pub fn ring(centre: Vec2, radius: f32, thickness: f32, colour: Color) {
    draw_poly_lines(centre.x, centre.y, 96, radius, 0.0, thickness, colour);
}

pub fn line(from: Vec2, to: Vec2, thickness: f32, colour: Color) {
    draw_line(from.x, from.y, to.x, to.y, thickness, colour);
}
