/* The built-in `planner` in C. Under `classic` it makes the same moves as bots/planner.py. */
#pragma once
#include <string.h>

#include "classic.h"

enum { MAX_STEPS = 20000 };

typedef struct {
    unsigned held[NUMBERS];
    unsigned char path[TILES], best[TILES]; /* The far end of each tile. */
    int length, pips, steps;
} Search;

/* Depth first, for the chain with the most tiles, and among those the most pips. */
static void extend(Search *search, int end, int length, int pips) {
    search->steps++;
    if (length > search->length || (length == search->length && pips > search->pips)) {
        search->length = length, search->pips = pips;
        memcpy(search->best, search->path, length);
    }
    unsigned mask = search->held[end] >> end & 1 ? 1u << end : search->held[end];
    while (mask && search->steps < MAX_STEPS) {
        int far = highest(mask);
        mask ^= 1u << far;
        remove_tile(search->held, end, far);
        search->path[length] = far;
        extend(search, far, length + 1, pips + end + far);
        add_tile(search->held, end, far);
    }
}

/* A tile's place in the chain from `start`, or the chain's length if it has none. */
static int place_in_chain(const Search *search, int start, int near, int far) {
    int place = 0;
    for (; place < search->length; start = search->best[place++]) {
        int end = search->best[place];
        if ((start == near && end == far) || (start == far && end == near)) break;
    }
    return place;
}

/* The index of the move that `planner` picks. To break ties as it does, list the moves in the
 * protocol's order: by train, and on one train the higher far end first. */
static int planner_choice(const unsigned *held, const int *ends, int seat, int is_marked,
                          const int *moves, int count) {
    Search search;
    memcpy(search.held, held, sizeof search.held);
    search.length = search.pips = search.steps = 0;
    extend(&search, ends[seat], 0, 0);

    int on_plan = -1, spare = -1, spare_pips = -1, latest = 0, latest_place = -1;
    for (int index = 0; index < count; index++) {
        int train = train_of(moves[index]), near = ends[train], far = far_of(moves[index]);
        int place = place_in_chain(&search, ends[seat], near, far);
        if (train == seat && place == 0) on_plan = index;
        if (train != seat && place == search.length && near + far > spare_pips)
            spare = index, spare_pips = near + far;
        if (place > latest_place) latest = index, latest_place = place;
    }
    if (on_plan >= 0 && (is_marked || spare < 0)) return on_plan;
    return spare >= 0 ? spare : latest;
}
