//! A Mexican Train bot. Change choose(); the rest speaks the protocol.
#![allow(dead_code)] // for the fields that choose() does not use yet

use std::collections::HashMap;
use std::io::{self, BufRead};

#[derive(PartialEq)]
enum Train {
    Seat(usize),
    Mexican,
}

struct Move {
    word: String,         // as on the wire: 12-5@m, or `end` or `pass`, which lay no tile
    near: usize,          // the end that touches the train
    far: usize,           // the train's new end
    train: Option<Train>, // None for `end` and `pass`
}

#[derive(Default)]
struct Position {
    seat: usize,
    hand: Vec<(usize, usize)>, // (high, low)
    counts: Vec<usize>,        // tiles held, by seat
    yard: usize,
    ends: Vec<usize>,    // open numbers by seat, then the Mexican train's
    markers: Vec<usize>, // the seats whose trains are open to all
    totals: Vec<i32>,    // by seat, over the finished rounds
}

/// For `--option` and `mt-referee tune`: each name's default, lowest and highest value.
const OFFERED: &[(&str, i32, i32, i32)] = &[("unmark", 30, 0, 60), ("double", 0, -20, 20)];

#[derive(Default)]
struct Settings {
    options: HashMap<String, i32>,
    rules: HashMap<String, String>, // this game's, such as rules["set"]
    seed: usize,                    // this game's, for our own random choices
}

/// Play the heaviest tile, with a bonus for taking our marker off and for a double.
fn choose<'a>(settings: &Settings, position: &Position, legal: &'a [Move]) -> &'a Move {
    let seat = position.seat;
    println!("info string {} tiles, my end is {}", position.hand.len(), position.ends[seat]);
    let value = |play: &&Move| {
        let pips = match play.near + play.far {
            _ if play.train.is_none() => return -1000,
            0 => numbers(&settings.rules["blank"])[0],
            pips => pips,
        };
        let unmarks = position.markers.contains(&seat) && play.train == Some(Train::Seat(seat));
        let bonus = |name: &str, is_due: bool| if is_due { settings.options[name] } else { 0 };
        pips as i32 + bonus("unmark", unmarks) + bonus("double", play.near == play.far)
    };
    // The seed settles ties, in a way that a replay or a restart repeats.
    let (last, first) = legal.split_at((settings.seed + position.yard) % legal.len());
    // Of equal moves max_by_key takes the last, so go backwards to get the first.
    first.iter().chain(last).rev().max_by_key(value).expect("`go` lists a move")
}

/// The numbers in 3,4 or 12-5,9-0 or 12-5@1 or -.
fn numbers(text: &str) -> Vec<usize> {
    text.split([',', '-', '@']).filter_map(|item| item.parse().ok()).collect()
}

fn parse_position(keys: &HashMap<&str, &str>) -> Position {
    Position {
        seat: numbers(keys["seat"])[0],
        hand: numbers(keys["hand"]).chunks(2).map(|tile| (tile[0], tile[1])).collect(),
        counts: numbers(keys["counts"]),
        yard: numbers(keys["yard"])[0],
        ends: numbers(keys["ends"]),
        markers: numbers(keys["markers"]),
        totals: keys["totals"].split(',').filter_map(|item| item.parse().ok()).collect(),
    }
}

fn parse_move(word: &str) -> Move {
    let (near, far, train) = match numbers(word)[..] {
        [near, far, seat] => (near, far, Some(Train::Seat(seat))),
        [near, far] => (near, far, Some(Train::Mexican)),
        _ => (0, 0, None),
    };
    Move { word: word.to_string(), near, far, train }
}

fn main() -> io::Result<()> {
    let mut settings = Settings::default();
    let mut position = Position::default();
    for line in io::stdin().lock().lines() {
        let line = line?;
        let mut words = line.split_whitespace();
        let command = words.next().unwrap_or("");
        let words: Vec<&str> = words.collect();
        let keys: HashMap<_, _> = words.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        // println! flushes at the end of each line.
        match command {
            "mti" => {
                for (name, default, min, max) in OFFERED {
                    settings.options.insert(name.to_string(), *default);
                    println!("option name {name} type spin default {default} min {min} max {max}");
                }
                println!("mtiok");
            }
            "setoption" => {
                if let Ok(value) = keys.get("value").unwrap_or(&"").parse() {
                    settings.options.insert(keys["name"].to_lowercase(), value);
                }
            }
            "newgame" => settings.seed = numbers(keys["seed"])[0],
            "rules" => {
                settings.rules = keys.iter().map(|(k, v)| (k.to_string(), v.to_string())).collect()
            }
            "isready" => println!("readyok"),
            "position" => position = parse_position(&keys),
            "go" => {
                let listed = words.iter().skip_while(|word| **word != "legal").skip(1);
                let legal: Vec<Move> = listed.map(|word| parse_move(word)).collect();
                let choice = choose(&settings, &position, &legal);
                // `last` calls our last tile, and is ignored when no call is due.
                println!("bestmove {} id {} last", choice.word, keys["id"]);
            }
            "quit" => break,
            _ => {}
        }
    }
    Ok(())
}
