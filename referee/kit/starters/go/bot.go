// A Mexican Train bot. Change choose(); the rest speaks the protocol.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Any other train is its owner's seat.
const Mexican, NoTrain = -1, -2

type Tile struct{ High, Low int }

type Move struct {
	Word      string // as on the wire: 12-5@m, or `end`, which ends an opening chain
	Near, Far int    // the end that touches the train, and the train's new end
	Train     int    // NoTrain for `end`
}

type Position struct {
	Seat, Yard int
	Hand       []Tile
	Counts     []int             // tiles held, by seat
	Ends       []int             // open numbers by seat, then the Mexican train's
	Marked     map[int]bool      // whether a seat's train is open to all
	Keys       map[string]string // the whole line, such as Keys["trains"]
}

// choose takes our marker off if it can, and otherwise plays the heaviest tile.
func choose(position Position, legal []Move) Move {
	seat := position.Seat
	fmt.Printf("info string %d tiles, my end is %d\n", len(position.Hand), position.Ends[seat])
	best, bestValue := legal[0], -1
	for _, move := range legal {
		value := move.Near + move.Far
		if position.Marked[seat] && move.Train == seat {
			value += 100
		}
		if value > bestValue {
			best, bestValue = move, value
		}
	}
	return best
}

// numbers reads the numbers in 3,4 or 12-5,9-0 or 12-5@1 or -.
func numbers(text string) (list []int) {
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }) {
		number, _ := strconv.Atoi(item)
		list = append(list, number)
	}
	return list
}

func parsePosition(keys map[string]string) Position {
	position := Position{
		Seat:   numbers(keys["seat"])[0],
		Yard:   numbers(keys["yard"])[0],
		Counts: numbers(keys["counts"]),
		Ends:   numbers(keys["ends"]),
		Marked: map[int]bool{},
		Keys:   keys,
	}
	for hand := numbers(keys["hand"]); len(hand) > 0; hand = hand[2:] {
		position.Hand = append(position.Hand, Tile{hand[0], hand[1]})
	}
	for _, seat := range numbers(keys["markers"]) {
		position.Marked[seat] = true
	}
	return position
}

func parseMove(word string) Move {
	if word == "end" {
		return Move{Word: word, Train: NoTrain}
	}
	parts := append(numbers(word), Mexican) // `m` is no number, so Mexican takes its place
	return Move{word, parts[0], parts[1], parts[2]}
}

func main() {
	var position Position
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		head, listed, _ := strings.Cut(lines.Text(), " legal ")
		words := strings.Fields(head)
		if len(words) == 0 {
			continue
		}
		keys := map[string]string{}
		for i := 1; i+1 < len(words); i += 2 {
			keys[words[i]] = words[i+1]
		}
		switch words[0] {
		case "mti":
			fmt.Println("mtiok")
		case "isready":
			fmt.Println("readyok")
		case "position":
			position = parsePosition(keys)
		case "go":
			var legal []Move
			for _, word := range strings.Fields(listed) {
				legal = append(legal, parseMove(word))
			}
			// `last` calls our last tile, and is ignored when no call is due.
			fmt.Println("bestmove", choose(position, legal).Word, "id", keys["id"], "last")
		case "quit":
			return
		}
	}
}
