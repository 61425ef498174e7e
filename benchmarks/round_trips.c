/* The cost of the pipes alone: puts recorded questions to four bots, with one blocking write and
 * one blocking read each. It keeps no clock, no rules and no transcript.
 *
 * Usage: round_trips BOT SCRIPT REPEATS. The script is a series of: a seat as one digit, the text
 * of a question, and a NUL. Prints the seconds for each round trip. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SEATS = 4, MAX_QUESTIONS = 1 << 16 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
    static char script[1 << 24], *questions[MAX_QUESTIONS];
    static size_t sizes[MAX_QUESTIONS];
    int to[SEATS], from[SEATS], asked = 0;
    char answer[256];
    FILE *file = count == 4 ? fopen(arguments[2], "rb") : NULL;
    if (!file) return 2;
    char *end = script + fread(script, 1, sizeof script - 1, file);
    for (char *at = script; at < end && asked < MAX_QUESTIONS; at += sizes[asked++] + 2) {
        questions[asked] = at;
        sizes[asked] = strlen(at + 1);
    }
    for (int seat = 0; seat < SEATS; seat++) {
        int input[2], output[2];
        if (pipe(input) || pipe(output)) return 2;
        if (!fork()) {
            dup2(input[0], 0);
            dup2(output[1], 1);
            for (int descriptor = 3; descriptor < 32; descriptor++) close(descriptor);
            execl(arguments[1], arguments[1], (char *)NULL);
            _exit(2);
        }
        to[seat] = input[1];
        from[seat] = output[0];
        if (write(to[seat], "mti 1\n", 6) < 0 || read(from[seat], answer, sizeof answer) < 0) return 2;
    }
    int repeats = atoi(arguments[3]);
    double start = now();
    for (int repeat = 0; repeat < repeats; repeat++) {
        for (int index = 0; index < asked; index++) {
            int seat = questions[index][0] - '0';
            if (write(to[seat], questions[index] + 1, sizes[index]) < 0) return 2;
            if (read(from[seat], answer, sizeof answer) < 10) return 2;
        }
    }
    printf("%.12f\n", (now() - start) / repeats / asked);
    return 0;
}
