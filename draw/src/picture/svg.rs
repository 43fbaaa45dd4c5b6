//! Writes a picture as SVG. It has no ids and no style sheet, so that many can share a page.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use super::Picture;
use super::canvas::{Anchor, Canvas, Colour, Item, Line, Raster, STEPS, Text};

pub fn document(Picture { size: [width, height], title, canvas, .. }: &Picture) -> Markup {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height)
            viewBox={ "0 0 " (steps(*width)) " " (steps(*height)) }
            font-family="DejaVu Sans, Verdana, sans-serif" stroke-linecap="round" stroke-linejoin="round" {
            title { (title) }
            rect width="100%" height="100%" fill=(hex(Colour::PAPER)) {}
            (items(canvas))
        }
    }
}

fn items(canvas: &Canvas) -> Markup {
    html! {
        @for item in &canvas.0 {
            "\n"
            @match item {
                Item::Lines(lines, style) => {
                    // Without an outline, smoothed edges would show as seams between cells.
                    @let crisp = style.stroke.is_none().then_some("crispEdges");
                    path fill=(style.fill.map_or("none".into(), hex)) shape-rendering=[crisp]
                        stroke=[style.stroke.map(|(colour, _)| hex(colour))]
                        stroke-width=[style.stroke.map(|(_, width)| steps(width))]
                        opacity=[(style.opacity < 1.0).then_some(style.opacity)]
                        d=(lines.iter().map(path_data).collect::<String>()) {}
                }
                Item::Text(words) => (text(words)),
                Item::Raster([low, high], Raster(pixels)) => {
                    @let png = BASE64_STANDARD.encode(pixels.encode_png().expect("memory takes any picture"));
                    image x=(steps(low.x)) y=(steps(low.y)) width=(steps(high.x - low.x)) height=(steps(high.y - low.y))
                        preserveAspectRatio="none" href={ "data:image/png;base64," (png) } {}
                }
                Item::Clipped([low, high], inner) => {
                    @let [x, y, width, height] = [low.x, low.y, high.x - low.x, high.y - low.y].map(steps);
                    svg x=(x) y=(y) width=(width) height=(height)
                        viewBox={ (x) " " (y) " " (width) " " (height) } { (items(inner)) }
                }
            }
        }
    }
}

fn text(Text { words, at, anchor, size, colour }: &Text) -> Markup {
    let (x, y) = (steps(at.x), steps(at.y));
    let turn = (*anchor == Anchor::Upright).then(|| format!("rotate(-90 {x} {y})"));
    let anchor = match anchor {
        Anchor::Start => None,
        Anchor::Middle | Anchor::Upright => Some("middle"),
        Anchor::End => Some("end"),
    };
    html! {
        text x=(x) y=(y) font-size=(steps(*size)) fill=(hex(*colour)) text-anchor=[anchor] transform=[turn] {
            (words)
        }
    }
}

fn path_data(line: &Line) -> String {
    let [x, y] = line.0[0];
    let moves = line.0.windows(2).take(line.0.len() - 1 - usize::from(line.is_closed()));
    let moves = moves.map(|pair| match [pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]] {
        [dx, 0] => format!("h{dx}"),
        [0, dy] => format!("v{dy}"),
        [dx, dy] => format!("l{dx} {dy}"),
    });
    let end = match line.0.len() {
        1 => "h0",
        _ if line.is_closed() => "z",
        _ => "",
    };
    format!("M{x} {y}{}{end}", moves.collect::<String>())
}

fn steps(points: f64) -> i64 {
    (points * STEPS).round() as i64
}

fn hex(Colour(colour): Colour) -> String {
    format!("#{colour:06x}")
}
