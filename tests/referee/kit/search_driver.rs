//! Answers the questions of test_search_starters.py with the Rust search starter's module.

#[path = "../../../referee/workbench/starters/search/mexican_train.rs"]
pub mod mexican_train;

use mexican_train::*;

fn list<T: ToString>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    Some(items.join(between)).filter(|text| !text.is_empty()).unwrap_or("-".into())
}

fn tiles(tiles: impl Iterator<Item = Tile>) -> String {
    list(tiles.map(|tile| format!("{}-{}", tile.near, tile.far)), ",")
}

fn hands(state: &State) -> String {
    list(state.hands.iter().map(|hand| tiles(hand.iter())), "/")
}

fn print_result(state: &State) {
    let table = &state.table;
    let seats = 0..table.players;
    if state.is_over() {
        return println!("result scores {}", list(seats.map(|seat| state.score(seat)), ","));
    }
    let name = |&train: &usize| if train == MEXICAN { "m".into() } else { train.to_string() };
    println!(
        "result seat {} hands {} yard {} ends {} markers {} doubles {} phase {} owed {}\nlegal {}",
        table.seat,
        hands(state),
        state.yard.len(),
        list(seats.clone().chain([MEXICAN]).map(|train| table.ends[train]), ","),
        list(seats.filter(|&seat| table.is_marked(seat)), ","),
        list(table.doubles.iter().map(name), ","),
        if table.is_opening { "opening" } else { "normal" },
        list(table.owed.iter().map(name), ","),
        list(state.legal(), " "),
    );
}

fn main() {
    let (mut players, mut rules, mut clues, mut position) = Default::default();
    let (mut state, mut held, mut random) = (None, Vec::new(), Random(1));
    let mut chain = Chain::default();
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let words: Vec<&str> = line.split(' ').collect();
        match words[..] {
            ["newgame", ..] => players = number(keys(&words[1..])["players"]),
            ["rules", ..] => {
                rules = Rules::read(&keys(&words[1..]));
                clues = Clues::new(rules, players);
                let word = if rules.are_known { "yes" } else { "no" };
                println!("known {word}{}", Rules::unknown(&words[1..]));
            }
            ["position", ..] => position = Position::read(rules, &keys(&words[1..])),
            ["hands", all] => {
                held = all.split('/').map(|it| Tile::read_all(it).collect()).collect()
            }
            ["yard", yard] => {
                let mut yard: Vec<Tile> = Tile::read_all(yard).collect();
                yard.reverse();
                let new = state.insert(State::new(position.table.clone(), held.clone(), yard));
                println!("legal {}", list(new.legal(), " "));
            }
            ["play", word] => {
                let state = state.as_mut().unwrap();
                state.play(Move::read(word));
                print_result(state);
            }
            ["sample"] => {
                let deal = position.sample(&clues, &mut random);
                println!("hands {}\nyard {}", hands(&deal), tiles(deal.yard.iter().rev().copied()));
            }
            ["chain", hand, start] => {
                let found = chain.longest(&Tile::read_all(hand).collect(), number(start));
                println!("{}", tiles(found.iter().copied()));
            }
            _ => clues.follow(&words),
        }
    }
}
