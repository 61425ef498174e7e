/* A plain simulator of `classic` for four players who choose at random, or as `planner` does.
 * It keeps no views, events or cryptographic shuffle.
 *
 * Usage: simulator GAMES [planner]
 * Prints the seconds for a game, the mean total and the choices a game. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "classic.h"
#include "planner.h"

enum { NONE = -1 };

static uint64_t state = 88172645463325252u;
static unsigned held[SEATS][NUMBERS], marked;
static int counts[SEATS], ends[TRAINS], on_table[NUMBERS], yard[TILES], yard_size, open_double;
static long choices, points;
static int are_planners;

static unsigned below(unsigned limit) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return (state >> 32) * limit >> 32;
}

static void draw(int seat) {
    int tile = yard[--yard_size];
    add_tile(held[seat], tile >> 4, tile & 15);
    counts[seat]++;
}

static int list_moves(int seat, int *moves) {
    unsigned trains = open_double == NONE ? marked | 1u << seat | 1u << MEXICAN : 1u << open_double;
    int count = 0;
    for (; trains; trains &= trains - 1) {
        int train = __builtin_ctz(trains);
        for (unsigned mask = held[seat][ends[train]]; mask; mask &= mask - 1)
            moves[count++] = make_move(train, __builtin_ctz(mask));
    }
    return count;
}

/* `planner` breaks ties in the protocol's order, which on each train is the reverse of ours. */
static __attribute__((noinline)) int plan(int seat, int *moves, int count) {
    for (int next = 1; next < count; next++)
        for (int at = next; at && train_of(moves[at - 1]) == train_of(moves[at]); at--) {
            int move = moves[at];
            moves[at] = moves[at - 1], moves[at - 1] = move;
        }
    return planner_choice(held[seat], ends, seat, marked >> seat & 1, moves, count);
}

static void take_turn(int seat) {
    int moves[TRAINS * NUMBERS];
    do {
        int count = list_moves(seat, moves);
        if (!count && yard_size) {
            draw(seat);
            count = list_moves(seat, moves);
        }
        if (!count) {
            marked |= 1u << seat;
            return;
        }
        choices += count > 1;
        int move = moves[count == 1 ? 0 : are_planners ? plan(seat, moves, count) : (int)below(count)];
        int train = train_of(move), near = ends[train], far = far_of(move);
        remove_tile(held[seat], near, far);
        counts[seat]--;
        ends[train] = far;
        on_table[near]++;
        on_table[far] += near != far;
        if (train == seat) marked &= ~(1u << seat);
        open_double = near == far && on_table[far] < NUMBERS ? train : NONE;
    } while (open_double != NONE && counts[seat]);
}

static int is_stalled(void) {
    for (int seat = 0; seat < SEATS; seat++)
        for (int train = 0; train < TRAINS; train++)
            if (held[seat][ends[train]]) return 0;
    return 1;
}

static void play_round(int number) {
    int engine = NUMBERS - number;
    memset(held, 0, sizeof held), memset(counts, 0, sizeof counts);
    memset(on_table, 0, sizeof on_table);
    on_table[engine] = 1, marked = 0, open_double = NONE, yard_size = 0;
    for (int train = 0; train < TRAINS; train++) ends[train] = engine;
    for (int high = 0; high < NUMBERS; high++)
        for (int low = 0; low <= high; low++)
            if (low != engine || high != engine) yard[yard_size++] = high << 4 | low;
    for (int last = yard_size - 1; last > 0; last--) {
        int other = below(last + 1), tile = yard[last];
        yard[last] = yard[other], yard[other] = tile;
    }
    for (int dealt = 0; dealt < SEATS * HAND; dealt++) draw(dealt / HAND);
    for (int seat = (number - 1) % SEATS;; seat = (seat + 1) % SEATS) {
        take_turn(seat);
        if (!counts[seat] || (!yard_size && is_stalled())) break;
    }
    for (int seat = 0; seat < SEATS; seat++)
        for (int high = 0; high < NUMBERS; high++)
            for (unsigned mask = held[seat][high] & ((2u << high) - 1); mask; mask &= mask - 1)
                points += high + __builtin_ctz(mask);
}

int main(int count, char **arguments) {
    are_planners = count == 3 && !strcmp(arguments[2], "planner");
    int games = count == 2 + are_planners ? atoi(arguments[1]) : 0;
    if (games < 1) return 2;
    clock_t start = clock();
    for (int game = 0; game < games; game++)
        for (int number = 1; number <= NUMBERS; number++) play_round(number);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%.9f %.1f %.1f\n", seconds / games, (double)points / games / SEATS, (double)choices / games);
    return 0;
}
