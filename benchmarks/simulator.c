/* Times the search starters' header on `classic` for four players who choose at random, or as
 * `planner` does. It keeps no views, events or cryptographic shuffle.
 *
 * Usage: simulator GAMES [planner]
 * Prints the seconds for a game, the mean total and the choices a game. */
#include "planner.h"

enum { SEATS = 4, SET = 12, HAND = 15 };

int main(int count, char **arguments) {
    int are_planners = count == 3 && !strcmp(arguments[2], "planner");
    int games = count == 2 + are_planners ? atoi(arguments[1]) : 0;
    if (games < 1) return 2;
    uint64_t random = 1;
    long choices = 0, points = 0;
    clock_t start = clock();
    for (int played = 0; played < games * (SET + 1); played++) {
        MtRound round;
        MtMove moves[MT_MOVES];
        int number = played % (SET + 1), engine = SET - number, size = 0;
        mt_begin(&round, SEATS, SET, engine);
        for (int high = 0; high <= SET; high++)
            for (int low = 0; low <= high - (high == engine); low++)
                round.yard[size++] = mt_move(0, high, low);
        mt_shuffle(round.yard, size, &random);
        for (int dealt = 0; dealt < SEATS * HAND; dealt++)
            mt_give(&round, dealt % SEATS, round.yard[--size]);
        round.yard_size = size, round.turn = number % SEATS;
        mt_advance(&round);
        for (int legal; (legal = mt_moves(&round, moves)); choices += legal > 1) {
            int choice = !are_planners ? mt_below(&random, legal)
                         : legal > 1   ? planner_choice(&round, moves, legal)
                                       : 0;
            mt_play(&round, moves[choice]);
        }
        for (int seat = 0; seat < SEATS; seat++) points += mt_score(&round, seat);
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%.9f %.1f %.1f\n", seconds / games, (double)points / games / SEATS,
           (double)choices / games);
    return 0;
}
