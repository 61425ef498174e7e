/* A Mexican Train bot. Change choose(); the rest speaks the protocol. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SEATS = 16, MAX_TILES = 190, MAX_WORDS = 1024 };
enum { MEXICAN = -1, NO_TRAIN = -2 }; /* any other train is its owner's seat */

typedef struct {
    const char *word; /* as on the wire: 12-5@m, or `end`, which ends an opening chain */
    int near, far;    /* the end that touches the train, and the train's new end */
    int train;        /* NO_TRAIN for `end` */
} Move;

typedef struct {
    int seat, players, yard;
    struct { int high, low; } hand[MAX_TILES];
    int hand_size;
    int counts[MAX_SEATS];   /* tiles held, by seat */
    int ends[MAX_SEATS + 1]; /* open numbers by seat, then the Mexican train's: ends[players] */
    int marked[MAX_SEATS];   /* whether a seat's train is open to all */
} Position;

/* Take our marker off if we can, and otherwise play the heaviest tile. */
static Move choose(const Position *position, const Move *legal, int count) {
    int seat = position->seat, best = 0, best_value = -1;
    printf("info string %d tiles, my end is %d\n", position->hand_size, position->ends[seat]);
    for (int i = 0; i < count; i++) {
        int unmarks = position->marked[seat] && legal[i].train == seat;
        int value = legal[i].near + legal[i].far + (unmarks ? 100 : 0);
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

/* Reads the numbers in 3,4 or 12-5,9-0 or -, and returns how many there are. */
static int numbers(char *text, int *out) {
    int count = 0;
    while (*(text += strspn(text, ",-"))) out[count++] = (int)strtol(text, &text, 10);
    return count;
}

static Position parse_position(char **words) {
    Position position = {0};
    int list[2 * MAX_TILES];
    position.seat = atoi(*after(words, "seat"));
    position.yard = atoi(*after(words, "yard"));
    position.players = numbers(*after(words, "counts"), position.counts);
    numbers(*after(words, "ends"), position.ends);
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
            puts("mtiok");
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
