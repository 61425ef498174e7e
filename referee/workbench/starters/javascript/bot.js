// A Mexican Train bot. Change choose(); the rest speaks the protocol.
"use strict";

const MEXICAN = -1; // the Mexican train; any other train is its owner's seat

// For `--option` and `mt-referee tune`.
const options = {
  unmark: { value: 30, min: 0, max: 60 },
  double: { value: 0, min: -20, max: 20 },
};
let rules; // this game's, such as rules.set
let seed; // this game's, for our own random choices

// Play the heaviest tile, with a bonus for taking our marker off and for a double.
function choose(position, legal) {
  const { seat, hand, ends, markers } = position;
  console.log(`info string ${hand.length} tiles, my end is ${ends[seat]}`);
  const value = (move) => {
    if (move.train === null) return -1000;
    let points = move.near + move.far || Number(rules.blank);
    if (markers.includes(seat) && move.train === seat) points += options.unmark.value;
    if (move.near === move.far) points += options.double.value;
    return points;
  };
  // The seed settles ties, in a way that a replay or a restart repeats.
  const first = (seed + position.yard) % legal.length;
  const moves = [...legal.slice(first), ...legal.slice(0, first)];
  return moves.reduce((best, move) => (value(move) > value(best) ? move : best));
}

const items = (text) => (text === "-" ? [] : text.split(","));

function parsePosition(keys) {
  return {
    seat: Number(keys.seat),
    hand: items(keys.hand).map((tile) => tile.split("-").map(Number)), // [high, low]
    counts: items(keys.counts).map(Number), // tiles held, by seat
    yard: Number(keys.yard),
    ends: items(keys.ends).map(Number), // open numbers by seat, then ends.at(MEXICAN)
    markers: items(keys.markers).map(Number), // the seats whose trains are open to all
    totals: items(keys.totals).map(Number), // by seat, over the finished rounds
    keys, // the whole line, such as keys.trains
  };
}

// In 12-5@m, `near` is 12 and touches the train. `end` and `pass` lay no tile.
function parseMove(word) {
  if (!word.includes("@")) return { word, near: 0, far: 0, train: null };
  const [near, far, train] = word.split(/[-@]/);
  return { word, near: +near, far: +far, train: train === "m" ? MEXICAN : +train };
}

let position;
function hear(line) {
  const [command, ...words] = line.trim().split(/\s+/);
  const keys = {};
  for (let i = 0; i + 1 < words.length; i += 2) keys[words[i]] = words[i + 1];
  if (command === "mti") {
    for (const [name, { value, min, max }] of Object.entries(options)) {
      console.log(`option name ${name} type spin default ${value} min ${min} max ${max}`);
    }
    console.log("mtiok");
  } else if (command === "setoption" && keys.name.toLowerCase() in options) {
    if (keys.value) options[keys.name.toLowerCase()].value = Number(keys.value);
  } else if (command === "newgame") {
    seed = Number(keys.seed);
  } else if (command === "rules") {
    rules = keys;
  } else if (command === "isready") {
    console.log("readyok");
  } else if (command === "position") {
    position = parsePosition(keys);
  } else if (command === "go") {
    const legal = words.slice(words.indexOf("legal") + 1).map(parseMove);
    // `last` calls our last tile, and is ignored when no call is due.
    console.log(`bestmove ${choose(position, legal).word} id ${keys.id} last`);
  } else if (command === "quit") {
    process.exit(0);
  }
}

// Unlike require(), this works both in CommonJS and in a package of "type": "module".
import("node:readline").then((readline) => {
  readline.createInterface({ input: process.stdin }).on("line", hear);
});
