/* The planner of planner.h as a bot, for `classic` with four players.
 * It reads only the keys of `position` that it needs, and trusts the referee to spell them. */
#include <stdio.h>

#include "bot.h"
#include "planner.h"

enum { MEXICAN = 4 };

static MtRound view;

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
    view.turn = take(&at);
    uint32_t *held = view.held[view.turn];
    memset(held, 0, sizeof *view.held);
    for (at = after(at, "hand "); is_digit(*at);) {
        int high = take(&at), low = take(&at);
        mt_toggle(held, high, low);
    }
    at = after(at, "ends ");
    for (int train = 0; train <= MEXICAN; train++) view.ends[train] = take(&at);
    view.marked = 0;
    for (at = after(at, "markers "); is_digit(*at);) view.marked |= 1u << take(&at);
}

static void choose(const char *go) {
    const char *words[MT_MOVES];
    int moves[MT_MOVES], count = 0;
    for (const char *at = first_legal(go); is_digit(*at); count++) {
        words[count] = at;
        int near = take(&at), far = take(&at);
        moves[count] = mt_move(take(&at), near, far);
    }
    answer(go, words[planner_choice(&view, moves, count)]);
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
