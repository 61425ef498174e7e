//! Mexican Train for a bot that searches: read a position, list moves, play, sample and score.
//!
//! It knows `classic`, `hub` and the changes that [`Rules::knows`] lists, at any table.
//! The numbers in comments are those of mt-referee's docs/rules.md. The readers trust the referee,
//! and panic on a line that it would not send.

use std::collections::HashMap;
use std::fmt;
use std::iter;

/// A seat's train has the seat's number, and the Mexican train has this one.
pub const MEXICAN: usize = 16;
const NUMBERS: usize = 19;

/// The keys of a protocol line, with their values.
pub type Keys<'a> = HashMap<&'a str, &'a str>;

/// Pairs off the words that follow a line's first.
pub fn keys<'a>(words: &[&'a str]) -> Keys<'a> {
    words.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
}

/// The number in a word of the protocol.
pub fn number(word: &str) -> usize {
    word.parse().expect("a number")
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '/']).filter(|item| *item != "-")
}

fn train(word: &str) -> usize {
    match word {
        "m" => MEXICAN,
        seat => number(seat),
    }
}

/// The members of a set of numbers or trains that has a bit for each, lowest first.
fn members(mut set: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// In a move or a chain, `near` is the end that touches the train.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    pub near: usize,
    pub far: usize,
}

impl Tile {
    /// Reads a list such as `12-5,9-0` or `-`.
    pub fn read_all(list: &str) -> impl Iterator<Item = Tile> + '_ {
        let halves = items(list).map(|item| item.split_once('-').expect("a tile"));
        halves.map(|(near, far)| Tile { near: number(near), far: number(far) })
    }

    pub fn pips(self) -> usize {
        self.near + self.far
    }

    /// Whether it is the same tile, either way round.
    pub fn is(self, other: Tile) -> bool {
        self.numbers() == other.numbers()
    }

    fn numbers(self) -> u32 {
        (1 << self.near) | (1 << self.far)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    Play { tile: Tile, train: usize },
    End,
    Pass,
}

impl Move {
    pub fn read(word: &str) -> Move {
        match word.split_once('@') {
            Some((tile, on)) => {
                Move::Play { tile: Tile::read_all(tile).next().expect("a tile"), train: train(on) }
            }
            None if word == "end" => Move::End,
            None => Move::Pass,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Move::Play { tile, train: MEXICAN } => write!(out, "{}-{}@m", tile.near, tile.far),
            Move::Play { tile, train } => write!(out, "{}-{}@{train}", tile.near, tile.far),
            Move::End => write!(out, "end"),
            Move::Pass => write!(out, "pass"),
        }
    }
}

/// A set of tiles, such as a hand. For each number, it has a bit for each tile's other end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tiles([u32; NUMBERS]);

impl Tiles {
    pub fn has(&self, tile: Tile) -> bool {
        self.0[tile.near] & (1 << tile.far) != 0
    }

    pub fn insert(&mut self, tile: Tile) {
        self.0[tile.near] |= 1 << tile.far;
        self.0[tile.far] |= 1 << tile.near;
    }

    pub fn remove(&mut self, tile: Tile) {
        self.0[tile.near] &= !(1 << tile.far);
        self.0[tile.far] &= !(1 << tile.near);
    }

    pub fn is_empty(&self) -> bool {
        *self == Tiles::default()
    }

    /// The tiles that match a number, the highest far end first.
    pub fn matching(&self, near: usize) -> impl Iterator<Item = Tile> {
        members(self.0[near].reverse_bits()).map(move |place| Tile { near, far: 31 - place })
    }

    /// Every tile, from the highest down.
    pub fn iter(&self) -> impl Iterator<Item = Tile> + '_ {
        let both_ways = (0..NUMBERS).rev().flat_map(|high| self.matching(high));
        both_ways.filter(|tile| tile.near >= tile.far)
    }
}

impl FromIterator<Tile> for Tiles {
    fn from_iter<I: IntoIterator<Item = Tile>>(tiles: I) -> Tiles {
        let mut set = Tiles::default();
        tiles.into_iter().for_each(|tile| set.insert(tile));
        set
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Under other rules you can still read positions and moves, but not sample or play.
    pub are_known: bool,
    /// The highest double.
    pub set: usize,
    /// How many tiles each seat is dealt.
    pub hand: usize,
    /// What 0-0 scores in a hand.
    pub blank: usize,
    /// Whether the starter lays the engine from its hand.
    pub is_engine_dealt: bool,
    pub opens_with_chains: bool,
    /// Whether a double owes a tile on any open train, and not a cover.
    pub owes_anywhere: bool,
}

impl Rules {
    /// Reads a `rules` line.
    pub fn read(keys: &Keys) -> Rules {
        Rules {
            are_known: keys.iter().all(|(key, value)| Rules::knows(key, value)),
            set: number(keys["set"]),
            hand: number(keys["hand"]),
            blank: number(keys["blank"]),
            is_engine_dealt: keys["engine"] != "aside",
            opens_with_chains: keys["opening"] == "chain",
            owes_anywhere: keys["after_double"] == "anywhere",
        }
    }

    /// Whether this module plays by a rule.
    pub fn knows(key: &str, value: &str) -> bool {
        match key {
            "set" | "hand" | "rounds" | "engine" | "hunt" | "first_engine" | "round_order"
            | "tiebreak" | "blank" => true,
            "opening" => value == "single" || value == "chain",
            "after_double" => value == "cover" || value == "anywhere",
            "opening_draw" | "own_first" => value == "no",
            "double_order" => value == "oldest",
            "out_on_double" => value == "yes",
            "empty_yard" => value == "play",
            "announce" => value == "referee",
            _ => false,
        }
    }

    /// The unknown rules among the words that follow `rules`, each as ` key=value`.
    pub fn unknown(words: &[&str]) -> String {
        let unknown = words.chunks_exact(2).filter(|pair| !Rules::knows(pair[0], pair[1]));
        unknown.flat_map(|pair| [" ", pair[0], "=", pair[1]]).collect()
    }
}

/// The part of a round that every seat can see.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub rules: Rules,
    pub players: usize,
    /// The seat on turn.
    pub seat: usize,
    /// The open number of each train.
    pub ends: [usize; MEXICAN + 1],
    /// The trains with open doubles, in the order in which they must be covered.
    pub doubles: Vec<usize>,
    /// The train of the double for which the seat on turn owes a tile.
    pub owed: Option<usize>,
    /// Whether this is the opening lap.
    pub is_opening: bool,
    /// The tiles of all the trains, and the engine.
    pub laid: Tiles,
    markers: u32,
    starter: usize,
    /// Whether the seat on turn has begun its opening chain.
    may_end: bool,
}

impl Table {
    pub fn is_marked(&self, seat: usize) -> bool {
        self.markers & (1 << seat) != 0
    }

    /// The trains that the seat on turn may play on, in the protocol's order.
    pub fn open_trains(&self) -> impl Iterator<Item = usize> {
        members(match (self.owed, self.doubles.first()) {
            _ if self.is_opening => 1 << self.seat,                      // 18
            (Some(train), _) if !self.rules.owes_anywhere => 1 << train, // 14
            (None, Some(train)) => 1 << train,                           // 15, 16
            _ => self.markers | (1 << self.seat) | (1 << MEXICAN),       // 8
        })
    }

    /// Lays a tile, and says whether the turn goes on.
    fn lay(&mut self, tile: Tile, train: usize) -> bool {
        self.laid.insert(tile);
        self.ends[train] = tile.far;
        if train == self.seat {
            self.markers &= !(1 << train); // 13
        }
        let is_double = tile.near == tile.far;
        self.doubles.retain(|&open| open != train);
        if is_double {
            self.doubles.push(train);
        }
        let in_full = (2 << self.rules.set) - 1;
        self.doubles.retain(|&open| self.laid.0[self.ends[open]] != in_full); // 17
        let owes = is_double && (self.rules.owes_anywhere || !self.doubles.is_empty()); // 14
        self.owed = (owes && !self.is_opening).then_some(train);
        self.may_end = self.is_opening;
        owes || self.is_opening
    }

    fn mark(&mut self) {
        self.markers |= 1 << self.seat; // 12
    }

    fn end_turn(&mut self) {
        self.seat = (self.seat + 1) % self.players;
        self.is_opening &= self.seat != self.starter;
        (self.owed, self.may_end) = (None, false);
    }
}

/// What the seat on turn knows from a `position` line.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub table: Table,
    pub hand: Tiles,
    /// How many tiles each seat holds.
    pub counts: Vec<usize>,
    /// Each seat's total over the finished rounds.
    pub totals: Vec<i32>,
}

impl Position {
    pub fn read(rules: Rules, keys: &Keys) -> Position {
        let counts: Vec<usize> = items(keys["counts"]).map(number).collect();
        let (seat, engine) = (number(keys["seat"]), number(keys["engine"]));
        let is_opening = keys["phase"] == "opening";
        let mut table = Table {
            rules,
            players: counts.len(),
            seat,
            ends: [engine; MEXICAN + 1],
            doubles: items(keys["doubles"]).map(train).collect(),
            owed: items(keys["owed"]).map(train).next(),
            is_opening,
            laid: Tile::read_all(keys["trains"]).collect(),
            markers: items(keys["markers"]).map(|seat| 1 << number(seat)).sum(),
            starter: number(keys["starter"]),
            may_end: is_opening && keys["trains"].split('/').nth(seat) != Some("-"),
        };
        table.laid.insert(Tile { near: engine, far: engine });
        for (train, end) in (0..table.players).chain([MEXICAN]).zip(items(keys["ends"])) {
            table.ends[train] = number(end);
        }
        let totals = items(keys["totals"]).map(|total| total.parse().expect("a total")).collect();
        Position { table, hand: Tile::read_all(keys["hand"]).collect(), counts, totals }
    }

    /// Deals the hidden tiles at random, in a way that fits the clues.
    pub fn sample(&self, clues: &Clues, random: &mut Random) -> State {
        let table = &self.table;
        let set =
            (0..=table.rules.set).flat_map(|near| (0..=near).map(move |far| Tile { near, far }));
        let mut hidden: Vec<Tile> =
            set.filter(|&tile| !table.laid.has(tile) && !self.hand.has(tile)).collect();
        // The first of these tiles go to the hands: each place has a seat, and numbers to avoid.
        let mut places = Vec::new();
        for (seat, &count) in self.counts.iter().enumerate().filter(|&(seat, _)| seat != table.seat)
        {
            match clues.lacks.get(seat).filter(|lacks| lacks.len() == count) {
                Some(lacks) => places.extend(lacks.iter().map(|&lacks| (seat, lacks))),
                None => places.extend((0..count).map(|_| (seat, 0))),
            }
        }
        for last in (1..hidden.len()).rev() {
            hidden.swap(last, random.below(last + 1));
        }
        // Swap a misfit for a tile that fits. If the other place cannot take it, go on from there.
        let fits = |tile: Tile, place: usize| {
            places.get(place).map_or(0, |&(_, lacks)| tile.numbers() & lacks) == 0
        };
        for mut place in 0..places.len() {
            // The bound is only for clues that no deal fits, as from another round.
            for _ in 0..100_000 {
                if fits(hidden[place], place) {
                    break;
                }
                let other = random.below(hidden.len());
                if fits(hidden[other], place) {
                    hidden.swap(place, other);
                    place = other;
                }
            }
        }
        let mut hands = vec![Tiles::default(); table.players];
        hands[table.seat] = self.hand;
        let yard = hidden.split_off(places.len());
        for (&(seat, _), tile) in places.iter().zip(hidden) {
            hands[seat].insert(tile);
        }
        State::new(table.clone(), hands, yard)
    }
}

/// What a round's events reveal: a seat that drew or passed held no number then open to it.
#[derive(Clone, Debug, Default)]
pub struct Clues {
    table: Table,
    /// For each seat's tiles, oldest first, the numbers that the tile cannot have.
    lacks: Vec<Vec<u32>>,
    has_started: bool,
}

impl Clues {
    /// For a game whose rules are known. The default follows nothing, and so has no clues.
    pub fn new(rules: Rules, players: usize) -> Clues {
        Clues { table: Table { rules, players, ..Table::default() }, ..Clues::default() }
    }

    /// Takes the words of any line from the referee.
    pub fn follow(&mut self, words: &[&str]) {
        let Table { rules, players, .. } = self.table;
        match *words {
            _ if !rules.are_known => {}
            ["round", _, "engine", engine, ..] => {
                *self = Clues::new(rules, players);
                self.lacks = vec![vec![0; rules.hand]; players];
                let engine = number(engine);
                self.table.ends.fill(engine);
                self.table.laid.insert(Tile { near: engine, far: engine });
            }
            _ if self.lacks.is_empty() => {}
            ["drew", seat, ..] if !self.has_started => self.lacks[number(seat)].push(0), // 4
            ["start", seat, ..] => {
                (self.table.seat, self.table.starter) = (number(seat), number(seat));
                self.table.is_opening = rules.opens_with_chains;
                self.has_started = true;
                if rules.is_engine_dealt {
                    self.lacks[number(seat)].pop();
                }
            }
            ["drew", seat, ..] => self.could_not_play(number(seat)).push(0),
            ["passed", seat, ..] => {
                self.could_not_play(number(seat));
                self.table.mark();
                self.table.end_turn();
            }
            ["played", seat, play, ..] => self.played(number(seat), Move::read(play)),
            _ => {}
        }
    }

    fn turn_to(&mut self, seat: usize) {
        // The end of an opening chain has no event.
        if self.table.seat != seat {
            self.table.end_turn();
        }
    }

    fn could_not_play(&mut self, seat: usize) -> &mut Vec<u32> {
        self.turn_to(seat);
        let open =
            self.table.open_trains().fold(0, |all, train| all | (1 << self.table.ends[train]));
        self.lacks[seat].iter_mut().for_each(|lacks| *lacks |= open);
        &mut self.lacks[seat]
    }

    fn played(&mut self, seat: usize, play: Move) {
        let Move::Play { tile, train } = play else { return };
        self.turn_to(seat);
        // Take it for the oldest tile that it can be, which assumes the least about the others.
        if let Some(oldest) = self.lacks[seat].iter().position(|lacks| lacks & tile.numbers() == 0)
        {
            self.lacks[seat].remove(oldest);
        }
        if !self.table.lay(tile, train) {
            self.table.end_turn();
        }
    }
}

/// A whole round, hidden tiles included. The seat on turn can always play, until it is over.
#[derive(Clone, Debug)]
pub struct State {
    pub table: Table,
    pub hands: Vec<Tiles>,
    /// The top is the last.
    pub yard: Vec<Tile>,
    legal: Vec<Move>,
}

impl State {
    /// The seat on turn must be able to play, as in any `position` line.
    pub fn new(table: Table, hands: Vec<Tiles>, yard: Vec<Tile>) -> State {
        assert!(table.rules.are_known, "a round cannot be played under unknown rules");
        let mut state = State { table, hands, yard, legal: Vec::new() };
        state.list_moves();
        state
    }

    /// The moves of the seat on turn, in the protocol's order. There may be just one.
    pub fn legal(&self) -> &[Move] {
        &self.legal
    }

    pub fn is_over(&self) -> bool {
        self.legal.is_empty()
    }

    /// What a seat's hand counts now (23).
    pub fn score(&self, seat: usize) -> usize {
        let blank = self.table.rules.blank;
        let value = |tile: Tile| if tile.pips() == 0 { blank } else { tile.pips() };
        self.hands[seat].iter().map(value).sum()
    }

    /// Makes one of the legal moves, then draws and passes until a seat can play or the round ends.
    pub fn play(&mut self, choice: Move) {
        debug_assert!(self.legal.contains(&choice), "{choice} is not legal");
        self.legal.clear();
        if let Move::Play { tile, train } = choice {
            let hand = &mut self.hands[self.table.seat];
            hand.remove(tile);
            if self.table.lay(tile, train) && !hand.is_empty() && self.can_play_or_passes() {
                return;
            }
        }
        loop {
            self.table.end_turn();
            if self.has_ended() || self.can_play_or_passes() {
                return;
            }
        }
    }

    /// Whether the seat on turn can play, after any draw (11). If not, it passes (12, 18).
    fn can_play_or_passes(&mut self) -> bool {
        self.list_moves();
        if self.legal.is_empty() && !self.table.is_opening {
            if let Some(tile) = self.yard.pop() {
                self.hands[self.table.seat].insert(tile);
                self.list_moves();
            }
        }
        if self.legal.is_empty() && !self.table.may_end {
            self.table.mark();
        }
        !self.legal.is_empty()
    }

    fn list_moves(&mut self) {
        for train in self.table.open_trains() {
            let tiles = self.hands[self.table.seat].matching(self.table.ends[train]);
            self.legal.extend(tiles.map(|tile| Move::Play { tile, train }));
        }
        if self.table.may_end && !self.legal.is_empty() {
            self.legal.push(Move::End);
        }
    }

    /// Whether somebody is out (20), or the round has stalled (22).
    fn has_ended(&self) -> bool {
        let Table { players, ends, is_opening, .. } = &self.table;
        let is_dead = |train: usize| self.hands.iter().all(|hand| hand.0[ends[train]] == 0);
        let is_stalled = || self.yard.is_empty() && (0..*players).chain([MEXICAN]).all(is_dead);
        !is_opening && (self.hands.iter().any(Tiles::is_empty) || is_stalled())
    }
}

/// Finds a hand's longest chain. Keep one for each seat: it searches again only when it must.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    hand: Tiles,
    start: usize,
    tiles: Vec<Tile>,
}

impl Chain {
    /// The search is exponential in a very large hand, so it then settles for its best so far.
    const MOST_STEPS: usize = 2_000;

    /// The most tiles that a hand can lay from a number, and among equals the most pips.
    pub fn longest(&mut self, hand: &Tiles, start: usize) -> &[Tile] {
        let laid = self.tiles.iter().take_while(|&&tile| !hand.has(tile)).count();
        self.start = self.tiles.drain(..laid).next_back().map_or(self.start, |tile| tile.far);
        let has_drawn = hand.0.iter().zip(self.hand.0).any(|(now, before)| now & !before != 0);
        self.hand = *hand;
        if has_drawn || start != self.start || !self.tiles.iter().all(|&tile| hand.has(tile)) {
            self.start = start;
            self.tiles.clear();
            self.extend(start, &mut Vec::with_capacity(16), &mut 0);
        }
        &self.tiles
    }

    fn extend(&mut self, end: usize, path: &mut Vec<Tile>, steps: &mut usize) {
        *steps += 1;
        let pips = |tiles: &[Tile]| tiles.iter().map(|tile| tile.pips()).sum::<usize>();
        let best = &mut self.tiles;
        if path.len() > best.len() || (path.len() == best.len() && pips(path) > pips(best)) {
            best.clone_from(path);
        }
        // Laying a double at the first chance never shortens a chain.
        let has_double = self.hand.has(Tile { near: end, far: end });
        for tile in self.hand.matching(end) {
            if *steps < Self::MOST_STEPS && (tile.far == end || !has_double) {
                self.hand.remove(tile);
                path.push(tile);
                self.extend(tile.far, path, steps);
                path.pop();
                self.hand.insert(tile);
            }
        }
    }
}

/// The SplitMix64 generator, from any seed.
#[derive(Clone, Debug)]
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(mixed ^ (mixed >> 31)) * limit as u128) >> 64) as usize
    }
}
