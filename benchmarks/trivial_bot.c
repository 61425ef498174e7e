/* Plays the first legal move. It also speaks just enough UCI to shuffle two knights.
 *
 * Usage: trivial_bot [MEGABYTES], the memory to hold. */
#include <stdio.h>
#include <stdlib.h>

#include "bot.h"

int main(int count, char **arguments) {
    static const char *const knights[] = {"g1f3", "g8f6", "f3g1", "f6g8"};
    static char line[1 << 16];
    char text[64];
    int plies = 0;
    size_t held = count > 1 ? atoi(arguments[1]) * 1000000ul : 0;
    volatile char *ballast = malloc(held);
    for (size_t at = 0; at < held; at += 4096) ballast[at] = 1;
    while (fgets(line, sizeof line, stdin)) {
        if (BEGINS(line, "go id ")) {
            answer(line, first_legal(line));
        } else if (BEGINS(line, "go")) {
            say(text, sprintf(text, "bestmove %s\n", knights[plies++ % 4]));
        } else if (BEGINS(line, "uci\n")) {
            say("uciok\n", 6);
        } else {
            keep_in_step(line);
        }
    }
    return 0;
}
