// A Mexican Train bot. Change choose(); the rest speaks the protocol.
package main

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// Any other train is its owner's seat.
const Mexican, NoTrain = -1, -2

type Tile struct{ High, Low int }

type Move struct {
	Word      string // as on the wire: 12-5@m, or `end` or `pass`, which lay no tile
	Near, Far int    // the end that touches the train, and the train's new end
	Train     int    // NoTrain for `end` and `pass`
}

type Position struct {
	Seat, Yard int
	Hand       []Tile
	Counts     []int             // tiles held, by seat
	Ends       []int             // open numbers by seat, then the Mexican train's
	Marked     map[int]bool      // whether a seat's train is open to all
	Totals     []int             // by seat, over the finished rounds
	Keys       map[string]string // the whole line, such as Keys["trains"]
}

type Option struct{ Value, Min, Max int }

// For `--option` and `mt-referee tune`.
var options = map[string]*Option{"unmark": {30, 0, 60}, "double": {0, -20, 20}}

var rules map[string]string // this game's, such as rules["set"]
var seed int                // this game's, for our own random choices

// choose plays the heaviest tile, with a bonus for taking our marker off and for a double.
func choose(position Position, legal []Move) Move {
	seat := position.Seat
	fmt.Printf("info string %d tiles, my end is %d\n", len(position.Hand), position.Ends[seat])
	best, bestValue := legal[0], -1000
	for step := range legal {
		// The seed settles ties, in a way that a replay or a restart repeats.
		move := legal[(seed+position.Yard+step)%len(legal)]
		if move.Train == NoTrain {
			continue
		}
		value := move.Near + move.Far
		if value == 0 {
			value = numbers(rules["blank"])[0]
		}
		if position.Marked[seat] && move.Train == seat {
			value += options["unmark"].Value
		}
		if move.Near == move.Far {
			value += options["double"].Value
		}
		if value > bestValue {
			best, bestValue = move, value
		}
	}
	return best
}

var numberPattern = regexp.MustCompile(`(?:\B-)?\d+`)

// numbers reads the numbers in 3,-4 or 12-5,9-0 or 12-5@1 or -.
func numbers(text string) (list []int) {
	for _, item := range numberPattern.FindAllString(text, -1) {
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
		Totals: numbers(keys["totals"]),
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
	if !strings.Contains(word, "@") {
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
			for name, option := range options {
				fmt.Printf("option name %s type spin default %d min %d max %d\n",
					name, option.Value, option.Min, option.Max)
			}
			fmt.Println("mtiok")
		case "setoption":
			if option := options[strings.ToLower(keys["name"])]; option != nil && keys["value"] != "" {
				option.Value, _ = strconv.Atoi(keys["value"])
			}
		case "newgame":
			seed = numbers(keys["seed"])[0]
		case "rules":
			rules = keys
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
