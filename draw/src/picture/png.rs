//! Paints a picture into pixels.

use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, Stroke, Transform,
};
use ttf_parser::OutlineBuilder;

use super::canvas::{Anchor, Canvas, Colour, Item, Line, Point, Raster, STEPS, Style, Text};
use super::{Picture, font};

pub fn encode(picture: &Picture) -> Vec<u8> {
    let scale = picture.scale as f32;
    let mut pixmap = blank(Point::from(picture.size) * picture.scale);
    pixmap.fill(Color::WHITE);
    paint_all(&picture.canvas, &mut pixmap, Transform::from_scale(scale, scale));
    pixmap.encode_png().expect("memory takes any picture")
}

fn blank(size: Point) -> Pixmap {
    Pixmap::new(size.x.round() as u32, size.y.round() as u32).expect("frames are not empty")
}

/// `view` turns points into pixels.
fn paint_all(canvas: &Canvas, pixmap: &mut Pixmap, view: Transform) {
    for item in &canvas.0 {
        match item {
            Item::Lines(lines, style) => paint_lines(lines, style, pixmap, view),
            Item::Text(text) => paint_text(text, pixmap, view),
            Item::Raster([low, high], Raster(pixels)) => {
                let (size, paint) = ((high - low).cast::<f32>(), PixmapPaint::default());
                let view = (view.pre_translate(low.x as f32, low.y as f32))
                    .pre_scale(size.x / pixels.width() as f32, size.y / pixels.height() as f32);
                pixmap.draw_pixmap(0, 0, pixels.as_ref(), &paint, view, None);
            }
            Item::Clipped(corners, inner) => {
                let [low, high] =
                    corners.map(|corner| (corner * f64::from(view.sx)).map(f64::round));
                let mut part = blank(high - low);
                paint_all(inner, &mut part, view.post_translate(-low.x as f32, -low.y as f32));
                let (paint, in_place) = (PixmapPaint::default(), Transform::identity());
                pixmap.draw_pixmap(
                    low.x as i32,
                    low.y as i32,
                    part.as_ref(),
                    &paint,
                    in_place,
                    None,
                );
            }
        }
    }
}

fn paint(Colour(colour): Colour, opacity: f64) -> Paint<'static> {
    let ([_, red, green, blue], mut paint) = (colour.to_be_bytes(), Paint::default());
    paint.set_color_rgba8(red, green, blue, (255.0 * opacity) as u8);
    paint
}

fn paint_lines(lines: &[Line], style: &Style, pixmap: &mut Pixmap, view: Transform) {
    let mut path = PathBuilder::new();
    for line in lines {
        let mut points = line.0.iter().map(|point| point.map(|step| step as f32 / STEPS as f32));
        let Some([x, y]) = points.next() else { continue };
        path.move_to(x, y);
        points.for_each(|[x, y]| path.line_to(x, y));
        if line.0.len() == 1 {
            path.line_to(x, y);
        }
    }
    let Some(path) = path.finish() else { return };
    if let Some(colour) = style.fill {
        let paint = Paint { anti_alias: style.stroke.is_some(), ..paint(colour, style.opacity) };
        pixmap.fill_path(&path, &paint, FillRule::Winding, view, None);
    }
    if let Some((colour, width)) = style.stroke {
        let (width, line_cap, line_join) = (width as f32, LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, ..Stroke::default() };
        pixmap.stroke_path(&path, &paint(colour, style.opacity), &stroke, view, None);
    }
}

fn paint_text(text: &Text, pixmap: &mut Pixmap, view: Transform) {
    let mut pen = Pen { path: PathBuilder::new(), x: 0.0 };
    for (glyph, advance) in font::glyphs(&text.words) {
        font::FACE.outline_glyph(glyph, &mut pen);
        pen.x += advance as f32;
    }
    let (part_before, degrees) = match text.anchor {
        Anchor::Start => (0.0, 0.0),
        Anchor::Middle => (0.5, 0.0),
        Anchor::End => (1.0, 0.0),
        Anchor::Upright => (0.5, -90.0),
    };
    let unit = text.size as f32 / f32::from(font::FACE.units_per_em());
    let view = (view.pre_translate(text.at.x as f32, text.at.y as f32))
        .pre_rotate(degrees)
        .pre_scale(unit, -unit)
        .pre_translate(-part_before * pen.x, 0.0);
    if let Some(path) = pen.path.finish() {
        pixmap.fill_path(&path, &paint(text.colour, 1.0), FillRule::Winding, view, None);
    }
}

/// Collects the outlines of a row of glyphs, in the font's units.
struct Pen {
    path: PathBuilder,
    x: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + x1, y1, self.x + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + x1, y1, self.x + x2, y2, self.x + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
