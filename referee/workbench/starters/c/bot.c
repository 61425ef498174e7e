/* A Mexican Train bot. Change choose(); the rest speaks the protocol. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#define strcasecmp _stricmp
#else
#include <strings.h>
#endif

enum { MAX_SEATS = 16, MAX_TILES = 190, MAX_WORDS = 1024 };
enum { MEXICAN = -1, NO_TRAIN = -2 }; /* any other train is its owner's seat */

typedef struct {
    const char *word; /* as on the wire: 12-5@m, or `end` or `pass`, which lay no tile */
    int near, far;    /* the end that touches the train, and the train's new end */
    int train;        /* NO_TRAIN for `end` and `pass` */
} Move;

typedef struct {
    int seat, players, yard;
    struct { int high, low; } hand[MAX_TILES];
    int hand_size;
    int counts[MAX_SEATS];   /* tiles held, by seat */
    int ends[MAX_SEATS + 1]; /* open numbers by seat, then the Mexican train's: ends[players] */
    int marked[MAX_SEATS];   /* whether a seat's train is open to all */
    int totals[MAX_SEATS];   /* by seat, over the finished rounds */
} Position;

/* For `--option` and `mt-referee tune`. */
enum { UNMARK, DOUBLE, OPTIONS };
static struct { const char *name; int value, min, max; } options[OPTIONS] = {
    [UNMARK] = {"unmark", 30, 0, 60},
    [DOUBLE] = {"double", 0, -20, 20},
};
static struct { int set, rounds, blank; } rules; /* this game's; main() can read more keys */
static long long seed;                           /* this game's, for our own random choices */

/* Play the heaviest tile, with a bonus for taking our marker off and for a double. */
static Move choose(const Position *position, const Move *legal, int count) {
    int seat = position->seat, best = 0, best_value = -1000;
    printf("info string %d tiles, my end is %d\n", position->hand_size, position->ends[seat]);
    for (int step = 0; step < count; step++) {
        /* The seed settles ties, in a way that a replay or a restart repeats. */
        int i = (int)((seed + position->yard + step) % count);
        if (legal[i].train == NO_TRAIN) continue;
        int value = legal[i].near + legal[i].far;
        if (value == 0) value = rules.blank;
        if (position->marked[seat] && legal[i].train == seat) value += options[UNMARK].value;
        if (legal[i].near == legal[i].far) value += options[DOUBLE].value;
        if (value > best_value) best = i, best_value = value;
    }
    return legal[best];
}

/* The words after a key. A line's words end in NULL. */
static char **after(char **words, const char *key) {
    for (int i = 1; words[i] && words[i + 1]; i += 2)
        if (!strcmp(words[i], key)) return words + i + 1;
    fprintf(stderr, "%s lacks %s\n", words[0], key);
    exit(1);
}

/* Reads the numbers in 3,-4 or 12-5,9-0 or -, and returns how many there are. */
static int numbers(char *text, int *out) {
    int count = 0;
    while (*text && strcmp(text, "-")) {
        out[count++] = (int)strtol(text, &text, 10);
        if (*text) text++;
    }
    return count;
}

static Position parse_position(char **words) {
    Position position = {0};
    int list[2 * MAX_TILES];
    position.seat = atoi(*after(words, "seat"));
    position.yard = atoi(*after(words, "yard"));
    position.players = numbers(*after(words, "counts"), position.counts);
    numbers(*after(words, "ends"), position.ends);
    numbers(*after(words, "totals"), position.totals);
    position.hand_size = numbers(*after(words, "hand"), list) / 2;
    for (int i = 0; i < position.hand_size; i++) {
        position.hand[i].high = list[2 * i];
        position.hand[i].low = list[2 * i + 1];
    }
    int markers = numbers(*after(words, "markers"), list);
    for (int i = 0; i < markers; i++) position.marked[list[i]] = 1;
    return position;
}

static Move parse_move(const char *word) {
    Move move = {word, 0, 0, NO_TRAIN};
    if (sscanf(word, "%d-%d@%d", &move.near, &move.far, &move.train) == 2) move.train = MEXICAN;
    return move;
}

int main(void) {
    static char line[1 << 16];
    Position position = {0};
    while (fgets(line, sizeof line, stdin)) {
        char *words[MAX_WORDS + 1] = {strtok(line, " \r\n")};
        for (int i = 1; i < MAX_WORDS && words[i - 1]; i++) words[i] = strtok(NULL, " \r\n");
        const char *command = words[0] ? words[0] : "";
        if (!strcmp(command, "mti")) {
            for (int i = 0; i < OPTIONS; i++)
                printf("option name %s type spin default %d min %d max %d\n", options[i].name,
                       options[i].value, options[i].min, options[i].max);
            puts("mtiok");
        } else if (!strcmp(command, "setoption") && words[3] && words[4]) { /* A value may be empty. */
            for (int i = 0; i < OPTIONS; i++)
                if (!strcasecmp(*after(words, "name"), options[i].name))
                    options[i].value = atoi(*after(words, "value"));
        } else if (!strcmp(command, "newgame")) {
            seed = atoll(*after(words, "seed"));
        } else if (!strcmp(command, "rules")) {
            rules.set = atoi(*after(words, "set"));
            rules.rounds = atoi(*after(words, "rounds"));
            rules.blank = atoi(*after(words, "blank"));
        } else if (!strcmp(command, "isready")) {
            puts("readyok");
        } else if (!strcmp(command, "position")) {
            position = parse_position(words);
        } else if (!strcmp(command, "go")) {
            Move legal[MAX_WORDS];
            int count = 0;
            for (char **word = after(words, "legal"); *word; word++)
                legal[count++] = parse_move(*word);
            Move move = choose(&position, legal, count);
            /* `last` calls our last tile, and is ignored when no call is due. */
            printf("bestmove %s id %s last\n", move.word, *after(words, "id"));
        } else if (!strcmp(command, "quit")) {
            break;
        }
        fflush(stdout);
    }
    return 0;
}
