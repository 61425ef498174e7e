//! Lets test_rust_search.py put questions to the Rust search starter's module, a line each.

pub mod mexican_train;

use mexican_train::*;

fn list<T: ToString>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    Some(items.join(between)).filter(|text| !text.is_empty()).unwrap_or("-".into())
}

fn tiles(tiles: impl Iterator<Item = Tile>) -> String {
    list(tiles.map(|tile| format!("{}-{}", tile.near, tile.far)), ",")
}

fn deal(state: &State) -> String {
    let hands = list(state.hands.iter().map(|hand| tiles(hand.iter())), "/");
    format!("hands {hands} yard {}", tiles(state.yard.iter().rev().copied()))
}

fn describe(state: &State) -> String {
    let table = &state.table;
    let seats = 0..table.players;
    let scores = list(seats.clone().map(|seat| state.score(seat)), ",");
    if state.is_over() {
        return format!("{} scores {scores} over", deal(state));
    }
    let name = |&train: &usize| if train == MEXICAN { "m".into() } else { train.to_string() };
    format!(
        "{} scores {scores} seat {} ends {} markers {} doubles {} owed {} phase {} legal {}",
        deal(state),
        table.seat,
        list(seats.clone().chain([MEXICAN]).map(|train| table.ends[train]), ","),
        list(seats.filter(|&seat| table.is_marked(seat)), ","),
        list(table.doubles.iter().map(name), ","),
        list(table.owed.iter().map(name), ","),
        if table.is_opening { "opening" } else { "normal" },
        list(state.legal(), " "),
    )
}

fn main() {
    let (mut players, mut rules, mut clues, mut position) = Default::default();
    let (mut state, mut random) = (None, Random(1));
    let mut chains = vec![Chain::default(); MEXICAN];
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let words: Vec<&str> = line.split(' ').collect();
        match words[..] {
            ["players", count] => players = number(count),
            ["rules", ..] => {
                rules = Rules::read(&keys(&words[1..]));
                clues = Clues::new(rules, players);
            }
            ["known"] => println!("{}", rules.are_known),
            ["position", ..] => position = Position::read(rules, &keys(&words[1..])),
            ["hands", hands, "yard", yard] => {
                let hands = hands.split('/').map(|hand| Tile::read_all(hand).collect()).collect();
                let mut yard: Vec<Tile> = Tile::read_all(yard).collect();
                yard.reverse();
                state = Some(State::new(position.table.clone(), hands, yard));
            }
            ["play", word] => state.as_mut().unwrap().play(Move::read(word)),
            ["state"] => println!("{}", describe(state.as_ref().unwrap())),
            ["chain"] => {
                let State { table, hands, .. } = state.as_ref().unwrap();
                let chain = chains[table.seat].longest(&hands[table.seat], table.ends[table.seat]);
                println!("{}", tiles(chain.iter().copied()));
            }
            ["sample", count] => {
                let deals = (0..number(count)).map(|_| deal(&position.sample(&clues, &mut random)));
                println!("{}", list(deals, ";"));
            }
            _ => clues.follow(&words),
        }
    }
}
