//! The lines in which an operator proposes paths, such as `@12 r1 EES r2 3NW`.

use std::iter::repeat_n;
use std::ops::Range;

use crate::plan::grid::Move;
use crate::plan::robot_name;

/// The most moves in a script, or in a line at the terminal.
const MAX_MOVES: usize = 100_000;

/// Moves for one robot.
#[derive(Clone)]
pub struct Proposal {
    pub robot: usize,
    /// It does not begin before this tick.
    pub tick: usize,
    pub moves: Vec<Move>,
}

/// The proposals of an operator who wrote them down beforehand.
#[derive(Clone)]
pub struct Script(pub(in crate::plan) Vec<Proposal>);

/// The proposals of a line, or the place and the cause of its first fault. It adds its moves to the `total`.
pub fn parse_line(line: &str, robots: usize, total: &mut usize) -> Result<Vec<Proposal>, (Range<usize>, String)> {
    let (mut tick, mut robot, mut proposals, mut end) = (0, (robots == 1).then_some(0), Vec::<Proposal>::new(), 0);
    let mut unused = None;
    for word in line.split('#').next().unwrap_or_default().split_whitespace() {
        let start = end + line[end..].find(word).unwrap_or_default();
        end = start + word.len();
        let fault = |cause: String| (start..end, cause);
        if let Some(number) = word.strip_prefix('@') {
            tick = number.parse().map_err(|_| fault("expected a tick after `@`, as in `@12`".to_owned()))?;
        } else if let Some(number) = word.strip_prefix(['r', 'R']) {
            let number = number.trim_end_matches(':').parse().ok().filter(|number| (1..=robots).contains(number));
            let last = robot_name(robots - 1);
            robot = Some(
                number
                    .ok_or_else(|| fault(format!("there is no robot `{}`; the last is {last}", word.escape_debug())))?
                    - 1,
            );
            unused = unused.or(Some(start..end));
        } else {
            let moves = parse_moves(word, total).map_err(fault)?;
            let robot = robot.ok_or_else(|| fault(format!("name the robot first, as in `r1 {word}`")))?;
            match proposals.last_mut().filter(|last| (last.robot, last.tick) == (robot, tick)) {
                Some(last) => last.moves.extend(moves),
                None => proposals.push(Proposal { robot, tick, moves }),
            }
            unused = None;
        }
    }
    unused.map_or(Ok(proposals), |place| Err((place, "expected moves after the robot, as in `r1 EES`".to_owned())))
}

fn parse_moves(word: &str, total: &mut usize) -> Result<Vec<Move>, String> {
    let expected =
        || format!("`{}` is not a path: write N, E, S, W, or `.` to wait, as in `EES` or `2ES`", word.escape_debug());
    let mut moves = Vec::new();
    for piece in word.split_inclusive(|character: char| !character.is_ascii_digit()) {
        let letter = piece.chars().last().unwrap_or_default().to_ascii_uppercase();
        let step = Move::ALL.into_iter().find(|step| step.letter() == letter).ok_or_else(expected)?;
        let count = if piece.len() == 1 { 1 } else { piece[..piece.len() - 1].parse().unwrap_or(usize::MAX) };
        if count > MAX_MOVES - *total {
            return Err(format!("this path passes the limit of {MAX_MOVES} moves in all"));
        }
        *total += count;
        moves.extend(repeat_n(step, count));
    }
    Ok(moves)
}
