/* Tiles and moves under `classic` for four players, for the baselines that know the rules.
 *
 * A hand is one bit mask for each number: mask `a` has bit `b` if the hand holds the tile a-b.
 * A move is its train and its far end. Its near end is the train's. */
#pragma once

enum { SEATS = 4, MEXICAN = 4, TRAINS = 5, NUMBERS = 13, TILES = 91, HAND = 15 };

static inline int make_move(int train, int far) { return train << 4 | far; }
static inline int train_of(int move) { return move >> 4; }
static inline int far_of(int move) { return move & 15; }
static inline int highest(unsigned mask) { return 31 - __builtin_clz(mask); }

static inline void add_tile(unsigned *held, int near, int far) {
    held[near] |= 1u << far;
    held[far] |= 1u << near;
}

static inline void remove_tile(unsigned *held, int near, int far) {
    held[near] &= ~(1u << far);
    held[far] &= ~(1u << near);
}
