//! A grid that is drawn with characters.

use toml::Spanned;

use super::floor::{Floor, check_size, check_team};
use super::{Text, lines};
use crate::plan::grid::{Grid, Ground};
use crate::source::Diagnostic;

const LEGEND: &str = "a cell is `.` (free), `#` (a known obstacle), `x` (a hidden one), `G` (a goal) or `R` (a robot)";

pub fn read(text: Text, picture: &Spanned<String>) -> Result<Floor, Diagnostic> {
    let (whole, drawn) = (text.span(picture), picture.get_ref().trim_end());
    let rows: Vec<_> = lines(drawn).skip_while(|(_, row)| row.is_empty()).collect();
    let Some(&(first_at, first)) = rows.first() else {
        return Err(Diagnostic::error("the grid is empty").at(&whole, "here").help(LEGEND.to_owned()));
    };
    // The first line stands for a grid that may be thousands long.
    let top = text.within(picture, first_at..first_at + first.len());
    let size = check_size([rows.len(), first.chars().count()].map(|count| count as f64), &top, "draw fewer cells")?;
    let (mut ground, mut robots, mut goals) = (Vec::new(), Vec::new(), Vec::new());
    for (&(start, line), row) in rows.iter().zip(0..) {
        for ((at, character), column) in line.char_indices().zip(0..=size[1]) {
            robots.extend((character == 'R').then_some([row, column]));
            goals.extend((character == 'G').then_some([row, column]));
            ground.push(match character {
                '.' | 'R' | 'G' => Ground::Free,
                '#' => Ground::Wall,
                'x' => Ground::Hidden,
                _ => {
                    let place = text.within(picture, start + at..start + at + character.len_utf8());
                    let name =
                        if character == ' ' { "a space".to_owned() } else { format!("`{}`", character.escape_debug()) };
                    let fault = Diagnostic::error(format!("{name} is not a kind of cell"));
                    return Err(fault.at(&place, format!("row {row}, column {column}")).help(LEGEND.to_owned()));
                }
            });
        }
        let length = line.chars().count();
        if length != size[1] as usize {
            return Err(Diagnostic::error("the rows of the grid differ in length")
                .at(
                    &text.within(picture, start..start + line.len()),
                    format!("row {row} has {length} cells, and row 0 has {}", size[1]),
                )
                .help("fill the short rows with `.` or `#`".to_owned()));
        }
    }
    check_team(&robots, &goals, &top)?;
    Ok(Floor { grid: Grid::new(size, ground), robots, goals, frame: None })
}
