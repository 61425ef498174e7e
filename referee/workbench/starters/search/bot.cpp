// A Mexican Train bot that searches. It guesses the hidden tiles, plays the round out after each
// legal move, and picks the move that does best. Improve policy(); the rules are in the header.
#include <algorithm>
#include <cctype>
#include <iostream>
#include <string>
#include <vector>

#include "mexican_train.h"

constexpr double MOST_MILLISECONDS = 100;
constexpr int CHAIN_STEPS = 300;

int playouts = 0;  // An option: the deals to try for each move, or 0 to go by the clock.

// The move of the seat on turn in a playout, which should look at no other hand. Like `planner`,
// it keeps its longest chain for its own train, and sheds its heaviest spare tile elsewhere.
MtMove policy(const MtRound& round, const MtMove* moves, int count) {
    static MtChain chains[MT_SEATS];
    MtChain& chain = chains[round.turn];
    mt_find_chain(&chain, &round, CHAIN_STEPS);
    auto value = [&](MtMove move) {
        if (move == MT_END) return -1;
        int place = mt_place(&chain, move);
        bool is_own = mt_train(move) == round.turn;
        if (is_own && place == 0) return round.marked >> round.turn & 1 ? 3000 : 1000;
        if (!is_own && place == chain.length) return 2000 + mt_pips(move);
        return place;  // If the chain must break, give up the tile that it needs last.
    };
    int best = 0, best_value = -1;
    for (int i = 0; i < count; i++)
        if (int each = value(moves[i]); each > best_value) best = i, best_value = each;
    return moves[best];
}

// What a move is worth on one deal: our lead in points when the round is over.
double play_out(MtRound round, MtMove move) {
    MtMove moves[MT_MOVES];
    int seat = round.turn;
    mt_play(&round, move);
    while (int count = mt_moves(&round, moves))
        mt_play(&round, count == 1 ? moves[0] : policy(round, moves, count));
    return mt_lead(&round, seat);
}

MtMove search(const MtGame& game) {
    const std::vector<MtMove> legal(game.legal, game.legal + game.legal_count);
    MtMove usual = policy(game.view, game.legal, game.legal_count);
    if (!game.knows_rules) return usual;
    double deadline = game.asked_at + std::min(mt_allowance(&game), MOST_MILLISECONDS);
    uint64_t random = uint64_t(game.seed) << 32 | uint64_t(game.id);  // A replay repeats it.
    std::vector<double> sums(legal.size()), leads;
    int deals = 0;
    for (; !playouts || deals < playouts; deals++) {
        // Every move gets the same deal, so most of the luck cancels.
        MtRound deal;
        mt_sample(&game, &deal, &random);
        leads.clear();
        while (leads.size() < legal.size() && (playouts || mt_now() < deadline))
            leads.push_back(play_out(deal, legal[leads.size()]));
        if (leads.size() < legal.size()) break;
        for (size_t i = 0; i < legal.size(); i++) sums[i] += leads[i];
    }
    // A head start, so that a few lucky deals do not overrule the policy.
    sums[std::find(legal.begin(), legal.end(), usual) - legal.begin()] += 100 + deals / 2.0;
    std::cout << "info string " << deals << " deals\n";
    return legal[std::max_element(sums.begin(), sums.end()) - sums.begin()];
}

int main() {
    static MtGame game;
    for (std::string text; std::getline(std::cin, text) && !mt_is(text.c_str(), "quit");) {
        const char* line = text.c_str();
        mt_listen(&game, line);
        if (mt_is(line, "mti")) {
            std::cout << "option name playouts type spin default 0 min 0 max 1000000\nmtiok\n";
        } else if (mt_is(line, "setoption")) {
            for (char& letter : text)
                letter = char(std::tolower(static_cast<unsigned char>(letter)));
            line = text.c_str();
            if (mt_is(mt_after(line, "name"), "playouts")) playouts = atoi(mt_after(line, "value"));
        } else if (mt_is(line, "rules") && !game.knows_rules) {
            std::cout << "info string no search, only policy(), under unknown rules:"
                      << game.unknown << "\n";
        } else if (mt_is(line, "isready")) {
            std::cout << "readyok\n";
        } else if (mt_is(line, "go")) {
            const char* move = mt_spell(search(game), game.players);
            // `last` calls our last tile, and is ignored when no call is due.
            std::cout << "bestmove " << move << " id " << game.id << " last\n";
        }
        std::cout.flush();
    }
}
