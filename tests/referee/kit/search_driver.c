/* Answers the questions of test_search_starters.py with the search starters' header. */
#include "mexican_train.h"

static void print_list(const char *key, const int *numbers, int count, int mexican) {
    printf(" %s %s", key, count ? "" : "-");
    for (int at = 0; at < count; at++)
        printf(numbers[at] == mexican ? "%sm" : "%s%d", at ? "," : "", numbers[at]);
}

static void print_hands(const MtRound *round) {
    for (int seat = 0; seat < round->players; seat++) {
        const char *before = "";
        printf("%s%s", seat ? "/" : "hands ", round->counts[seat] ? "" : "-");
        for (int high = round->set; high >= 0; high--)
            for (int low = high; low >= 0; low--)
                if (round->held[seat][high] >> low & 1)
                    printf("%s%d-%d", before, high, low), before = ",";
    }
}

static void print_legal(const MtRound *round) {
    MtMove moves[MT_MOVES];
    printf("legal");
    for (int at = 0, count = mt_moves(round, moves); at < count; at++)
        printf(" %s", mt_spell(moves[at], round->players));
    puts("");
}

static void print_result(const MtRound *round) {
    int markers[MT_SEATS], count = 0;
    printf("result");
    if (round->is_over) {
        int scores[MT_SEATS];
        for (int seat = 0; seat < round->players; seat++) scores[seat] = mt_score(round, seat);
        print_list("scores", scores, round->players, -1);
        puts("");
        return;
    }
    for (int seat = 0; seat < round->players; seat++)
        if (round->marked >> seat & 1) markers[count++] = seat;
    printf(" seat %d ", round->turn);
    print_hands(round);
    printf(" yard %d", round->yard_size);
    print_list("ends", round->ends, round->players + 1, -1);
    print_list("markers", markers, count, -1);
    print_list("doubles", round->doubles, round->double_count, round->players);
    printf(" phase %s", round->is_opening ? "opening" : "normal");
    print_list("owed", &round->owed, round->owed != MT_NONE, round->players);
    puts("");
    print_legal(round);
}

int main(void) {
    static char line[1 << 16];
    static MtGame game;
    static MtRound round;
    uint64_t random = 1;
    int list[2 * MT_TILES];
    while (fgets(line, sizeof line, stdin)) {
        const char *word = mt_next_word(line);
        mt_listen(&game, line);
        if (mt_is(line, "rules")) {
            printf("known %s%s\n", game.knows_rules ? "yes" : "no", game.unknown);
        } else if (mt_is(line, "hands")) {
            round = game.view;
            for (int seat = 0, at = 0; seat < round.players; seat++) {
                if (seat == 0) mt_read(word, 0, list, 2 * MT_TILES);
                int end = at + 2 * round.counts[seat];
                if (seat != round.turn) round.counts[seat] = 0;
                for (; at < end; at += 2)
                    if (seat != round.turn)
                        mt_give(&round, seat, mt_move(0, list[at], list[at + 1]));
            }
        } else if (mt_is(line, "yard")) {
            for (int at = mt_read(word, 0, list, 2 * MT_TILES), size = 0; at; at -= 2)
                round.yard[size++] = (uint16_t)mt_move(0, list[at - 2], list[at - 1]);
            print_legal(&round);
        } else if (mt_is(line, "play")) {
            mt_play(&round, mt_read_move(word, round.players));
            print_result(&round);
        } else if (mt_is(line, "sample")) {
            mt_sample(&game, &round, &random);
            print_hands(&round);
            printf("\nyard %s", round.yard_size ? "" : "-");
            for (int at = round.yard_size; at--;)
                printf("%d-%d%s", mt_near(round.yard[at]), mt_far(round.yard[at]), at ? "," : "");
            puts("");
        }
    }
    return 0;
}
