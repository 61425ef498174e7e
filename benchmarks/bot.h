/* What the bots in C share: answering the referee. */
#pragma once
#include <string.h>
#include <unistd.h>

#define BEGINS(line, word) (!strncmp(line, word, sizeof word - 1))

static void say(const char *text, size_t size) {
    if (write(1, text, size) < 0) _exit(1);
}

static const char *first_legal(const char *go) { return strstr(go, " legal ") + 7; }

/* Answers a `go` line with the word of it that begins at `move`. */
static void answer(const char *go, const char *move) {
    char text[64];
    const char *id = go + strlen("go id ");
    size_t move_size = strcspn(move, " \n"), id_size = strcspn(id, " ");
    memcpy(text, "bestmove ", 9);
    memcpy(text + 9, move, move_size);
    memcpy(text + 9 + move_size, " id ", 4);
    memcpy(text + 13 + move_size, id, id_size);
    text[13 + move_size + id_size] = '\n';
    say(text, 14 + move_size + id_size);
}

/* Deals with any line that is not about a move. */
static void keep_in_step(const char *line) {
    if (BEGINS(line, "mti")) say("mtiok\n", 6);
    if (BEGINS(line, "isready")) say("readyok\n", 8);
    if (BEGINS(line, "quit")) _exit(0);
}
