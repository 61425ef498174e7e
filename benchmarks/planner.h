/* The built-in `planner` in C. Under the presets it makes the same moves as bots/planner.py. */
#pragma once
#include "../referee/workbench/starters/search/mexican_train.h"

enum { MAX_STEPS = 20000 };

/* The index of the move that `planner` picks, of moves in the protocol's order. */
static int planner_choice(const MtRound *round, const MtMove *moves, int count) {
    static MtChain chains[MT_SEATS];
    int seat = round->turn, on_plan = -1, spare = -1, latest = 0, latest_place = -1;
    MtChain *chain = &chains[seat];
    mt_find_chain(chain, round, MAX_STEPS);
    for (int index = 0; index < count && moves[index] != MT_END; index++) {
        int place = mt_place(chain, moves[index]), is_own = mt_train(moves[index]) == seat;
        if (is_own && place == 0) on_plan = index;
        if (!is_own && place == chain->length &&
            (spare < 0 || mt_pips(moves[index]) > mt_pips(moves[spare])))
            spare = index;
        if (place > latest_place) latest = index, latest_place = place;
    }
    if (on_plan >= 0 && (round->marked >> seat & 1 || spare < 0)) return on_plan;
    return spare >= 0 ? spare : latest;
}
