//! Text that runs from right to left.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

/// A line with its words in the order in which they are to be drawn.
///
/// egui turns the letters of an Arabic or Hebrew word around, but lays all words out from the left.
pub fn in_drawing_order(line: &str) -> String {
    let info = ParagraphBidiInfo::new(line, Some(Level::ltr()));
    if !info.has_rtl() {
        return line.to_owned();
    }
    let is_in_word = |it: &char| {
        matches!(
            bidi_class(*it),
            BidiClass::R | BidiClass::AL | BidiClass::NSM | BidiClass::BN
        )
    };
    let (mut drawn, (levels, runs)) = (String::new(), info.visual_runs(0..line.len()));
    for run in runs {
        let mut chars = Vec::from_iter(line[run.clone()].chars());
        if levels[run.start].is_rtl() {
            let pieces = chars.chunk_by(|a, b| is_in_word(a) && is_in_word(b));
            chars = pieces.rev().flatten().map(|it| mirrored(*it)).collect();
        }
        drawn.extend(chars);
    }
    drawn
}

fn mirrored(char: char) -> char {
    let pairs = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>'), ('«', '»')];
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|it| it.0 == char).map_or(char, |it| it.1)
}
