//! A Mexican Train bot that searches. It deals the hidden tiles at random, and plays the round out
//! after each of its moves, for as long as its clock allows. Change policy() first.

pub mod mexican_train;

use std::io::{self, BufRead};
use std::time::{Duration, Instant};

use mexican_train::{
    number, Chain, Clues, Keys, Move, Position, Random, Rules, State, Table, Tile,
};

/// The move of the seat on turn in a playout, and ours where we cannot search. `chain` is the
/// longest that the seat can lay on its own train. This keeps it, and sheds other tiles elsewhere.
fn policy(table: &Table, chain: &[Tile], legal: &[Move]) -> Move {
    let value = |choice: &Move| {
        let Move::Play { tile, train } = *choice else { return 0 };
        let is_own = train == table.seat;
        match chain.iter().position(|link| link.is(tile)) {
            // A marker lets the others spoil the chain, so taking it off comes before shedding.
            Some(0) if is_own && table.is_marked(train) => 500,
            None if !is_own => 400 + tile.pips(),
            Some(0) if is_own => 300,
            // Else give up the tile that the chain needs last.
            place => 1 + place.unwrap_or(chain.len()),
        }
    };
    legal.iter().copied().max_by_key(value).expect("there is a legal move")
}

/// Makes a move and finishes the round. Returns the others' mean score less the mover's.
fn play_out(mut state: State, mut chains: Vec<Chain>, first: Move) -> f64 {
    let Table { seat: mover, players, .. } = state.table;
    state.play(first);
    while !state.is_over() {
        let (table, seat) = (&state.table, state.table.seat);
        let (hand, end) = (&state.hands[seat], table.ends[seat]);
        state.play(match state.legal() {
            [only] => *only,
            legal => policy(table, chains[seat].longest(hand, end), legal),
        });
    }
    let (own, all) = (state.score(mover), (0..players).map(|seat| state.score(seat)));
    (all.sum::<usize>() - own) as f64 / (players - 1) as f64 - own as f64
}

/// How long to think: half of a move's limit, or a sixtieth of a bank and half of its increment.
fn thinking_time(go: &Keys) -> Duration {
    let given = |key| go.get(key).map_or(0, |word| number(word) as u64);
    let microseconds = match given("time") {
        0 => given("movetime") * 500,
        bank => (bank * 1000 / 60 + given("inc") * 500).min(bank * 500),
    };
    // The cap keeps a test of many games short. Raise it for a contest.
    Duration::from_micros(microseconds).min(Duration::from_millis(100))
}

#[derive(Default)]
struct Bot {
    /// The option: how many deals to sample for a choice, or 0 to go by the clock.
    playouts: usize,
    seed: u64,
    players: usize,
    rules: Rules,
    clues: Clues,
    position: Position,
}

impl Bot {
    fn choose(&self, go: &Keys, legal: &[Move]) -> Move {
        let deadline = Instant::now() + thinking_time(go);
        let Position { table, hand, .. } = &self.position;
        let usual = policy(table, Chain::default().longest(hand, table.ends[table.seat]), legal);
        if !self.rules.are_known {
            return usual;
        }
        // Each question has its own seed, so that a replay or a restart samples the same deals.
        let mut random = Random((self.seed << 32) + number(go["id"]) as u64);
        let (mut leads, mut deals) = (vec![0.0; legal.len()], 0);
        while self.playouts == 0 || deals < self.playouts {
            // Every move is tried on the same deal, so that its luck cancels out.
            let state = self.position.sample(&self.clues, &mut random);
            let mut chains = vec![Chain::default(); table.players];
            for (seat, chain) in chains.iter_mut().enumerate() {
                chain.longest(&state.hands[seat], table.ends[seat]);
            }
            let in_time =
                legal.iter().take_while(|_| self.playouts > 0 || Instant::now() < deadline);
            let results: Vec<f64> =
                in_time.map(|&first| play_out(state.clone(), chains.clone(), first)).collect();
            if results.len() < legal.len() {
                break;
            }
            leads.iter_mut().zip(results).for_each(|(lead, result)| *lead += result);
            deals += 1;
        }
        println!("info string {deals} deals");
        // The policy's move gets a head start that grows with the noise, to offset luck.
        let head_start = 1.0 + 20.0 * (deals as f64).sqrt();
        let value = |at: usize| leads[at] + if legal[at] == usual { head_start } else { 0.0 };
        (0..legal.len())
            .max_by(|&a, &b| value(a).total_cmp(&value(b)))
            .map_or(usual, |at| legal[at])
    }
}

fn main() -> io::Result<()> {
    let mut bot = Bot::default();
    for line in io::stdin().lock().lines() {
        let line = line?;
        let words: Vec<&str> = line.split_whitespace().collect();
        let Some((&command, rest)) = words.split_first() else { continue };
        let keys = mexican_train::keys(rest);
        // println! flushes at the end of each line.
        match command {
            "mti" => println!("option name playouts type spin default 0 min 0 max 1000000\nmtiok"),
            "setoption" if keys["name"].eq_ignore_ascii_case("playouts") => {
                bot.playouts = keys.get("value").and_then(|word| word.parse().ok()).unwrap_or(0);
            }
            "newgame" => {
                bot.seed = number(keys["seed"]) as u64;
                bot.players = number(keys["players"]);
            }
            "rules" => {
                bot.rules = Rules::read(&keys);
                bot.clues = Clues::new(bot.rules, bot.players);
                if !bot.rules.are_known {
                    let unknown = Rules::unknown(rest);
                    println!("info string no search, only policy(), under unknown rules:{unknown}");
                }
            }
            "isready" => println!("readyok"),
            "position" => bot.position = Position::read(bot.rules, &keys),
            "go" => {
                let listed = rest.iter().skip_while(|word| **word != "legal").skip(1);
                let legal: Vec<Move> = listed.map(|word| Move::read(word)).collect();
                // `last` calls our last tile, and is ignored when no call is due.
                println!("bestmove {} id {} last", bot.choose(&keys, &legal), keys["id"]);
            }
            "quit" => break,
            _ => bot.clues.follow(&words),
        }
    }
    Ok(())
}
