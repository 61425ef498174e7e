/* The planner of planner.h as a bot, for `classic` with four players.
 * It reads only the keys of `position` that it needs, and trusts the referee to spell them. */
#include <stdio.h>

#include "bot.h"
#include "planner.h"

static unsigned held[NUMBERS];
static int seat, ends[TRAINS], is_marked;

static int is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/* Reads a number, or `m` as MEXICAN, and steps past the character after it. */
static int take(const char **at) {
    int number = 0;
    if (**at == 'm') return *at += 2, MEXICAN;
    while (is_digit(**at)) number = 10 * number + *(*at)++ - '0';
    ++*at;
    return number;
}

static const char *after(const char *text, const char *key) {
    return strstr(text, key) + strlen(key);
}

static void read_position(const char *at) {
    at = after(at, "seat ");
    seat = take(&at);
    memset(held, 0, sizeof held);
    for (at = after(at, "hand "); is_digit(*at);) {
        int high = take(&at), low = take(&at);
        add_tile(held, high, low);
    }
    at = after(at, "ends ");
    for (int train = 0; train < TRAINS; train++) ends[train] = take(&at);
    is_marked = 0;
    for (at = after(at, "markers "); is_digit(*at);) is_marked |= take(&at) == seat;
}

static void choose(const char *go) {
    const char *words[TRAINS * NUMBERS];
    int moves[TRAINS * NUMBERS], count = 0;
    for (const char *at = first_legal(go); is_digit(*at); count++) {
        words[count] = at;
        take(&at);
        int far = take(&at);
        moves[count] = make_move(take(&at), far);
    }
    answer(go, words[planner_choice(held, ends, seat, is_marked, moves, count)]);
}

int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        if (BEGINS(line, "position ")) {
            read_position(line);
        } else if (BEGINS(line, "go ")) {
            choose(line);
        } else {
            keep_in_step(line);
        }
    }
    return 0;
}
