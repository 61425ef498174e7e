// A Mexican Train bot. Change choose(); the rest speaks the protocol.
"use strict";
const readline = require("node:readline");

const MEXICAN = -1; // the Mexican train; any other train is its owner's seat

// Take our marker off if we can, and otherwise play the heaviest tile.
function choose(position, legal) {
  const { seat, hand, ends, markers } = position;
  console.log(`info string ${hand.length} tiles, my end is ${ends[seat]}`);
  const value = (move) => {
    const unmarks = markers.includes(seat) && move.train === seat;
    return move.near + move.far + (unmarks ? 100 : 0);
  };
  return legal.reduce((best, move) => (value(move) > value(best) ? move : best));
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
    keys, // the whole line, such as keys.trains
  };
}

// In 12-5@m, `near` is 12 and touches the train. The word `end` ends an opening chain.
function parseMove(word) {
  if (word === "end") return { word, near: 0, far: 0, train: null };
  const [near, far, train] = word.split(/[-@]/);
  return { word, near: +near, far: +far, train: train === "m" ? MEXICAN : +train };
}

let position;
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const [command, ...words] = line.trim().split(/\s+/);
  const keys = {};
  for (let i = 0; i + 1 < words.length; i += 2) keys[words[i]] = words[i + 1];
  if (command === "mti") {
    console.log("mtiok");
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
});
