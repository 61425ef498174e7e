/* Plays the first legal move. It also speaks just enough UCI to shuffle two knights.
 *
 * Usage: trivial_bot [MEGABYTES], the memory to hold. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void say(const char *text, size_t size) {
    if (write(1, text, size) < 0) _exit(1);
}

int main(int count, char **arguments) {
    static const char *const knights[] = {"g1f3", "g8f6", "f3g1", "f6g8"};
    static char line[1 << 16];
    char answer[64];
    int plies = 0;
    size_t held = count > 1 ? atoi(arguments[1]) * 1000000ul : 0;
    volatile char *ballast = malloc(held);
    for (size_t at = 0; at < held; at += 4096) ballast[at] = 1;
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "go id ", 6)) {
            const char *id = line + 6, *move = strstr(line, " legal ") + 7;
            size_t move_size = strcspn(move, " \n"), id_size = strcspn(id, " ");
            memcpy(answer, "bestmove ", 9);
            memcpy(answer + 9, move, move_size);
            memcpy(answer + 9 + move_size, " id ", 4);
            memcpy(answer + 13 + move_size, id, id_size);
            answer[13 + move_size + id_size] = '\n';
            say(answer, 14 + move_size + id_size);
        } else if (!strncmp(line, "go", 2)) {
            say(answer, sprintf(answer, "bestmove %s\n", knights[plies++ % 4]));
        } else if (!strncmp(line, "mti", 3)) {
            say("mtiok\n", 6);
        } else if (!strcmp(line, "uci\n")) {
            say("uciok\n", 6);
        } else if (!strncmp(line, "isready", 7)) {
            say("readyok\n", 8);
        } else if (!strncmp(line, "quit", 4)) {
            break;
        }
    }
    return 0;
}
