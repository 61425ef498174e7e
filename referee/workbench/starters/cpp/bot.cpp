// A Mexican Train bot. Change choose(); the rest speaks the protocol.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

constexpr int MEXICAN = -1, NO_TRAIN = -2;  // any other train is its owner's seat
using Keys = std::map<std::string, std::string>;

struct Tile {
    int high, low;
};

struct Move {
    std::string word;       // as on the wire: 12-5@m, or `end` or `pass`, which lay no tile
    int near = 0, far = 0;  // the end that touches the train, and the train's new end
    int train = NO_TRAIN;
};

struct Position {
    int seat = 0, yard = 0;
    std::vector<Tile> hand;
    std::vector<int> counts;   // tiles held, by seat
    std::vector<int> ends;     // open numbers by seat, then the Mexican train's: ends.back()
    std::vector<int> markers;  // the seats whose trains are open to all
    std::vector<int> totals;   // by seat, over the finished rounds
    Keys keys;                 // the whole line, such as keys.at("trains")
};

struct Option {
    int value, min, max;
};

// For `--option` and `mt-referee tune`.
std::map<std::string, Option> options = {{"unmark", {30, 0, 60}}, {"double", {0, -20, 20}}};
Keys rules;      // this game's, such as rules.at("set")
long long seed;  // this game's, for our own random choices

// Play the heaviest tile, with a bonus for taking our marker off and for a double.
Move choose(const Position& position, std::vector<Move> legal) {
    std::cout << "info string " << position.hand.size() << " tiles, my end is "
              << position.ends[position.seat] << '\n';
    bool marked = std::count(position.markers.begin(), position.markers.end(), position.seat);
    auto value = [&](const Move& move) {
        if (move.train == NO_TRAIN) return -1000;
        int points = move.near + move.far;
        if (points == 0) points = std::stoi(rules.at("blank"));
        if (marked && move.train == position.seat) points += options.at("unmark").value;
        if (move.near == move.far) points += options.at("double").value;
        return points;
    };
    // The seed settles ties, in a way that a replay or a restart repeats.
    std::rotate(legal.begin(), legal.begin() + (seed + position.yard) % legal.size(), legal.end());
    return *std::max_element(legal.begin(), legal.end(),
                             [&](const Move& a, const Move& b) { return value(a) < value(b); });
}

// The numbers in 3,-4 or 12-5,9-0 or -.
std::vector<int> numbers(const std::string& text) {
    std::istringstream in(text);
    std::vector<int> list;
    for (int number; in >> number; in.ignore()) list.push_back(number);
    return list;
}

Position parse_position(const Keys& keys) {
    Position position;
    position.seat = std::stoi(keys.at("seat"));
    position.yard = std::stoi(keys.at("yard"));
    auto hand = numbers(keys.at("hand"));
    for (size_t i = 0; i < hand.size(); i += 2) position.hand.push_back({hand[i], hand[i + 1]});
    position.counts = numbers(keys.at("counts"));
    position.ends = numbers(keys.at("ends"));
    position.markers = numbers(keys.at("markers"));
    position.totals = numbers(keys.at("totals"));
    position.keys = keys;
    return position;
}

Move parse_move(const std::string& word) {
    Move move{word};
    if (std::sscanf(word.c_str(), "%d-%d@%d", &move.near, &move.far, &move.train) == 2)
        move.train = MEXICAN;
    return move;
}

int main() {
    Position position;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string command;
        words >> command;
        Keys keys;
        for (std::string key; words >> key && key != "legal";) words >> keys[key];
        if (command == "mti") {
            for (const auto& [name, option] : options)
                std::cout << "option name " << name << " type spin default " << option.value
                          << " min " << option.min << " max " << option.max << '\n';
            std::cout << "mtiok" << std::endl;
        } else if (command == "setoption" && !keys["value"].empty()) {  // A value may be empty.
            std::string name = keys["name"];
            for (char& letter : name) letter = std::tolower(letter);
            if (options.count(name)) options[name].value = std::stoi(keys["value"]);
        } else if (command == "newgame") {
            seed = std::stoll(keys["seed"]);
        } else if (command == "rules") {
            rules = keys;
        } else if (command == "isready") {
            std::cout << "readyok" << std::endl;
        } else if (command == "position") {
            position = parse_position(keys);
        } else if (command == "go") {
            std::vector<Move> legal;
            for (std::string word; words >> word;) legal.push_back(parse_move(word));
            Move move = choose(position, legal);
            // `last` calls our last tile, and is ignored when no call is due.
            std::cout << "bestmove " << move.word << " id " << keys["id"] << " last" << std::endl;
        } else if (command == "quit") {
            break;
        }
    }
}
