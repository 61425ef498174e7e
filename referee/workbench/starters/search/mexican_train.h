/* Mexican Train for a bot that searches, in C99 or C++: read a position, sample the hidden tiles,
 * list moves, play and score. It knows `classic`, `hub` and the changes that mt_knows lists.
 * It trusts the referee. The numbers in comments are those of mt-referee's docs/rules.md. */
#ifndef MEXICAN_TRAIN_H
#define MEXICAN_TRAIN_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MT_SEATS = 16, MT_NUMBERS = 19, MT_TILES = 190, MT_MOVES = (MT_SEATS + 1) * MT_NUMBERS + 1 };

/* ---- Tiles and moves ---- */

/* A move packs a train, the end that touches it and the far end. A train is its owner's seat, or
 * `players` for the Mexican train. A tile is a move with no train. MT_END ends a chain. */
typedef int MtMove;
enum { MT_END = 31 << 10, MT_NONE = -1 };

static inline MtMove mt_move(int train, int from, int to) { return train << 10 | from << 5 | to; }
static inline int mt_train(MtMove move) { return move >> 10; }
static inline int mt_near(MtMove move) { return move >> 5 & 31; }
static inline int mt_far(MtMove move) { return move & 31; }
static inline int mt_pips(MtMove move) { return mt_near(move) + mt_far(move); }
static inline uint32_t mt_numbers(MtMove move) { return 1u << mt_near(move) | 1u << mt_far(move); }

#if defined __GNUC__ && !defined MT_NO_BUILTINS
static inline int mt_highest(uint32_t mask) { return 31 ^ __builtin_clz(mask); }
static inline int mt_lowest(uint32_t mask) { return __builtin_ctz(mask); }
#else
static inline int mt_highest(uint32_t mask) {
    int bit = 0;
    for (int step = 16; step; step /= 2) bit += mask >> (bit + step) ? step : 0;
    return bit;
}
static inline int mt_lowest(uint32_t mask) { return mt_highest(mask & (0u - mask)); }
#endif

/* A hand is a mask for each number: held[a] has bit b if it holds the tile a-b.
 * This adds a tile that it lacks, or takes out one that it holds. */
static inline void mt_toggle(uint32_t *held, int a, int b) {
    uint32_t with_a = held[a] ^ 1u << b, with_b = held[b] ^ 1u << a;
    held[a] = with_a, held[b] = with_b;
}

/* A random number from 0 to limit - 1. Any value will do to begin `state`. */
static inline int mt_below(uint64_t *state, int limit) {
    *state = *state * 6364136223846793005u + 1442695040888963407u; /* Knuth's; the top is good. */
    return (int)((*state >> 32) * (uint64_t)limit >> 32);
}

static inline void mt_shuffle(uint16_t *tiles, int count, uint64_t *random) {
    for (; count > 1; count--) {
        int other = mt_below(random, count);
        uint16_t tile = tiles[other];
        tiles[other] = tiles[count - 1], tiles[count - 1] = tile;
    }
}

/* ---- The rules ---- */

/* A whole round, which may be copied by assignment. */
typedef struct {
    int players, set;
    int blank, owes_anywhere; /* the rules `blank` and `after_double anywhere` */
    int turn, starter, is_over;
    int is_opening, is_in_chain; /* in the opening lap; and this turn has laid a tile in it */
    int owed;                    /* the train of the double that this turn owes for, or MT_NONE */
    uint32_t marked;             /* a bit for each train with a marker */
    uint32_t playable;           /* a bit for each train on which the seat on turn can play */
    int counts[MT_SEATS], pips[MT_SEATS]; /* of each hand */
    int ends[MT_SEATS + 1];
    int doubles[MT_SEATS + 1], double_count; /* the trains with open doubles, oldest first */
    int laid[MT_NUMBERS];                    /* how many tiles on the table bear each number */
    uint32_t held[MT_SEATS][MT_NUMBERS];
    uint16_t yard[MT_TILES]; /* the top is the last */
    int yard_size;
} MtRound;

/* An empty table with its engine, under `classic`. */
static inline void mt_begin(MtRound *round, int players, int set, int engine) {
    memset(round, 0, sizeof *round);
    round->players = players, round->set = set;
    round->owed = MT_NONE;
    round->laid[engine] = 1;
    for (int train = 0; train <= players; train++) round->ends[train] = engine;
}

static inline void mt_give(MtRound *round, int seat, int tile) {
    mt_toggle(round->held[seat], mt_near(tile), mt_far(tile));
    round->counts[seat]++, round->pips[seat] += mt_pips(tile);
}

/* A bit for each train that the seat on turn may play on. */
static inline uint32_t mt_open_trains(const MtRound *round) {
    if (round->is_opening) return 1u << round->turn;                                   /* 18 */
    if (round->double_count && !(round->owes_anywhere && round->owed != MT_NONE))      /* 14 */
        return 1u << round->doubles[0];                                                /* 15 */
    return round->marked | 1u << round->turn | 1u << round->players;                   /* 8 */
}

/* A bit for each train whose end a seat can match. */
static inline uint32_t mt_matched(const MtRound *round, int seat) {
    uint32_t trains = 0;
    for (int train = round->players; train >= 0; train--)
        trains += trains + (round->held[seat][round->ends[train]] != 0);
    return trains;
}

static inline void mt_end_turn(MtRound *round) {
    int next = round->turn + 1 < round->players ? round->turn + 1 : 0;
    if (!round->is_opening) {
        round->is_over = !round->counts[round->turn]; /* 20 */
    } else if (next == round->starter) {              /* 18 */
        round->is_opening = 0;
        for (int seat = 0; seat < round->players; seat++) round->is_over |= !round->counts[seat];
    }
    round->turn = next, round->owed = MT_NONE, round->is_in_chain = 0;
}

static inline void mt_pass(MtRound *round) { /* 12 */
    round->marked |= 1u << round->turn;
    mt_end_turn(round);
}

/* Lays a tile and does nothing more. A search calls mt_play. */
static inline void mt_lay(MtRound *round, MtMove move) {
    int seat = round->turn, train = mt_train(move), from = mt_near(move), to = mt_far(move);
    mt_toggle(round->held[seat], from, to);
    round->counts[seat]--, round->pips[seat] -= from + to;
    round->ends[train] = to;
    round->laid[from]++, round->laid[to] += from != to;
    round->marked &= ~((uint32_t)(train == seat) << seat); /* 13 */
    int kept = 0;
    for (int index = 0; index < round->double_count; index++) { /* 17 */
        int other = round->doubles[index];
        round->doubles[kept] = other;
        kept += other != train && round->laid[round->ends[other]] <= round->set;
    }
    if (from == to && round->laid[to] <= round->set) round->doubles[kept++] = train;
    round->double_count = kept;
    if (round->is_opening) round->is_in_chain = 1;
    else if (from == to && (kept || round->owes_anywhere) && round->counts[seat])
        round->owed = train;
    else mt_end_turn(round);
}

static inline int mt_is_stalled(const MtRound *round) { /* 22 */
    if (round->yard_size || round->is_opening) return 0;
    for (int seat = 0; seat < round->players; seat++)
        if (mt_matched(round, seat)) return 0;
    return 1;
}

/* Draws and passes until the seat on turn can play, or the round is over. */
static inline void mt_advance(MtRound *round) {
    while (!round->is_over) {
        uint32_t trains = mt_open_trains(round);
        if ((round->playable = trains & mt_matched(round, round->turn)) != 0) return;
        if (round->yard_size && !round->is_opening) { /* 11 */
            mt_give(round, round->turn, round->yard[--round->yard_size]);
            if ((round->playable = trains & mt_matched(round, round->turn)) != 0) return;
        }
        if (round->is_in_chain) mt_end_turn(round);
        else if (mt_is_stalled(round)) round->is_over = 1;
        else mt_pass(round);
    }
    round->playable = 0;
}

/* Lists the legal moves in the referee's order, and returns how many: 0 once the round is over. */
static inline int mt_moves(const MtRound *round, MtMove moves[MT_MOVES]) {
    int count = 0;
    for (uint32_t trains = round->playable; trains; trains &= trains - 1) {
        int train = mt_lowest(trains), from = round->ends[train];
        uint32_t mask = round->held[round->turn][from];
        do { /* Three at a time, counting only the real ones, spares mispredicted branches. */
            for (int each = 0; each < 3; each++) {
                int to = mt_highest(mask | 1);
                moves[count] = mt_move(train, from, to);
                count += mask != 0, mask &= ~(1u << to);
            }
        } while (mask);
    }
    if (round->is_in_chain) moves[count++] = MT_END;
    return count;
}

/* Makes a legal move, and then every draw and pass that follows. */
static inline void mt_play(MtRound *round, MtMove move) {
    if (move == MT_END) mt_end_turn(round);
    else mt_lay(round, move);
    mt_advance(round);
}

/* What a seat's hand counts now. Low scores win (23). */
static inline int mt_score(const MtRound *round, int seat) {
    return round->pips[seat] + (round->held[seat][0] & 1 ? round->blank : 0);
}

/* The other seats' mean score less this one's. */
static inline double mt_lead(const MtRound *round, int seat) {
    int sum = 0, own = mt_score(round, seat);
    for (int each = 0; each < round->players; each++) sum += mt_score(round, each);
    return (double)(sum - own) / (round->players - 1) - own;
}

/* ---- Chains ---- */

/* Tiles that follow one another: tile i runs from ends[i] to ends[i + 1]. Begin it as all zeros. */
typedef struct {
    int length, pips, steps_left;
    uint8_t ends[MT_TILES + 1], path[MT_TILES + 1];
    uint32_t held[MT_NUMBERS]; /* the hand that it was found in */
} MtChain;

static inline void mt_extend(MtChain *chain, int end, int length, int pips) {
    chain->steps_left--;
    chain->path[length] = (uint8_t)end;
    if (length > chain->length || (length == chain->length && pips > chain->pips)) {
        chain->length = length, chain->pips = pips;
        memcpy(chain->ends, chain->path, (size_t)length + 1);
    }
    /* Laying a double at the first chance never shortens a chain. */
    uint32_t mask = chain->held[end] >> end & 1 ? 1u << end : chain->held[end];
    while (mask && chain->steps_left > 0) {
        int to = mt_highest(mask);
        mask ^= 1u << to;
        mt_toggle(chain->held, end, to);
        mt_extend(chain, to, length + 1, pips + end + to);
        mt_toggle(chain->held, end, to);
    }
}

/* Makes `chain` the longest that the seat on turn can lay on its own train, and among those the
 * heaviest, as far as `steps` of search can tell. Keep one chain for each seat: what is left of
 * the last is often still the best, which spares the search. */
static inline void mt_find_chain(MtChain *chain, const MtRound *round, int steps) {
    const uint32_t *held = round->held[round->turn];
    const uint8_t *ends = chain->ends;
    int start = round->ends[round->turn], laid = 0, length = chain->length;
    uint32_t is_stale = chain->steps_left <= 0;
    for (int number = 0; number < MT_NUMBERS; number++)
        is_stale |= held[number] & ~chain->held[number];
    while (laid < length && !(held[ends[laid]] >> ends[laid + 1] & 1)) laid++;
    for (int at = laid; at < length; at++) is_stale |= ~held[ends[at]] >> ends[at + 1] & 1;
    memcpy(chain->held, held, sizeof chain->held);
    if (is_stale || ends[laid] != start) {
        chain->length = MT_NONE, chain->steps_left = steps;
        mt_extend(chain, start, 0, 0);
        return;
    }
    for (int at = 0; at < laid; at++) chain->pips -= ends[at] + ends[at + 1];
    chain->length -= laid;
    memmove(chain->ends, ends + laid, (size_t)chain->length + 1);
}

/* Where a move's tile comes in a chain, from 0, or the chain's length if it is not in it. */
static inline int mt_place(const MtChain *chain, MtMove move) {
    int at = 0;
    while (at < chain->length &&
           (1u << chain->ends[at] | 1u << chain->ends[at + 1]) != mt_numbers(move))
        at++;
    return at;
}

/* ---- Reading the referee's lines ---- */

/* All that our seat knows. Begin it as all zeros, and give every line to mt_listen. */
typedef struct {
    int knows_rules; /* if not, use only `view` and `legal`: a search would play another game */
    char unknown[512]; /* the rules that it does not know, each as " key=value" */
    int players, set, hand, blank, is_engine_dealt, opens_with_chains, owes_anywhere, seed;
    MtRound view; /* the last position: the other seats have counts but no tiles, as has the yard */
    int round, totals[MT_SEATS];
    uint16_t unseen[MT_TILES];
    int unseen_count;
    int id, legal_count; /* of the last `go` */
    MtMove legal[MT_MOVES]; /* without `pass`, which no preset has */
    double asked_at, movetime, bank, increment; /* in milliseconds; `movetime` is 0 under a bank */
    MtRound table; /* the round as its events tell it; only what all can see is right */
    int is_dealt, is_started;
    uint32_t lacks[MT_SEATS][MT_TILES]; /* numbers that each held tile lacks, oldest first */
} MtGame;

/* Milliseconds since some moment. */
static inline double mt_now(void) {
#if defined CLOCK_MONOTONIC && !defined _WIN32
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
#else /* Wall time on Windows. Elsewhere, as under -std=c99, it is only this process's time. */
    return (double)clock() * 1e3 / CLOCKS_PER_SEC;
#endif
}

/* Whether a text begins with this whole word. */
static inline int mt_is(const char *text, const char *word) {
    size_t size = strlen(word);
    return !strncmp(text, word, size) && (unsigned char)text[size] <= ' ';
}

static inline const char *mt_next_word(const char *text) {
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* The rest of a line after a key, or "" if it has no such key. */
static inline const char *mt_after(const char *line, const char *key) {
    const char *at = mt_next_word(line);
    while (*at && !mt_is(at, key)) at = mt_next_word(mt_next_word(at));
    return mt_next_word(at);
}

/* Reads the numbers of one word, such as 3,-4 or 12-5,9-0/-/3-3 or 12-5@m, up to `most` of them,
 * and returns how many. It reads `m` as `players`. */
static inline int mt_read(const char *word, int players, int *numbers, int most) {
    int count = 0;
    for (char *at = (char *)word; *at > ' ' && count < most; at += *at > ' ') {
        if (*at == 'm') numbers[count++] = players, at++;
        else if (*at == '-' && (at[1] < '0' || at[1] > '9')) at++;
        else numbers[count++] = (int)strtol(at, &at, 10);
    }
    return count;
}

static inline MtMove mt_read_move(const char *word, int players) {
    int parts[3] = {0, 0, 0};
    if (mt_is(word, "end")) return MT_END;
    mt_read(word, players, parts, 3);
    return mt_move(parts[2], parts[0], parts[1]);
}

/* A move as the protocol spells it. The text lasts until the next call. */
static inline const char *mt_spell(MtMove move, int players) {
    static char word[32];
    const char *form = mt_train(move) == players ? "%d-%d@m" : "%d-%d@%d";
    snprintf(word, sizeof word, form, mt_near(move), mt_far(move), mt_train(move));
    return move == MT_END ? "end" : word;
}

/* Whether the code above plays by the rule that a text begins with, such as "blank 50". */
static inline int mt_knows(const char *rule) {
    static const char *const known[] = { /* A key alone may have any value. */
        "set", "hand", "rounds", "engine", "hunt", "first_engine", "round_order", "tiebreak",
        "blank", "opening single", "opening chain", "after_double cover", "after_double anywhere",
        "opening_draw no", "own_first no", "double_order oldest", "out_on_double yes",
        "empty_yard play", "announce referee"};
    for (size_t at = 0; at < sizeof known / sizeof *known; at++)
        if (mt_is(rule, known[at])) return 1;
    return 0;
}

static inline void mt_read_rules(MtGame *game, const char *line) {
    game->set = atoi(mt_after(line, "set")), game->hand = atoi(mt_after(line, "hand"));
    game->blank = atoi(mt_after(line, "blank"));
    game->is_engine_dealt = !mt_is(mt_after(line, "engine"), "aside");
    game->opens_with_chains = mt_is(mt_after(line, "opening"), "chain");
    game->owes_anywhere = mt_is(mt_after(line, "after_double"), "anywhere");
    game->unknown[0] = 0, game->is_dealt = game->is_started = 0;
    for (const char *key = mt_next_word(line); *key; key = mt_next_word(mt_next_word(key))) {
        const char *value = mt_next_word(key);
        size_t used = strlen(game->unknown);
        if (!mt_knows(key))
            snprintf(game->unknown + used, sizeof game->unknown - used, " %.*s=%.*s",
                     (int)strcspn(key, " "), key, (int)strcspn(value, " \r\n"), value);
    }
    game->knows_rules = !game->unknown[0];
}

/* An empty table with its engine, under this game's rules. */
static inline void mt_set_up(const MtGame *game, MtRound *round, int engine) {
    mt_begin(round, game->players, game->set, engine);
    round->blank = game->blank, round->owes_anywhere = game->owes_anywhere;
    round->is_opening = game->opens_with_chains;
}

static inline void mt_read_position(MtGame *game, const char *line) {
    MtRound *view = &game->view;
    uint32_t seen[MT_NUMBERS] = {0};
    int list[2 * MT_TILES], counts[MT_SEATS];
    int players = game->players = mt_read(mt_after(line, "counts"), 0, counts, MT_SEATS);
    int engine = atoi(mt_after(line, "engine")), seat = atoi(mt_after(line, "seat"));
    mt_set_up(game, view, engine);
    mt_toggle(seen, engine, engine);
    for (int at = mt_read(mt_after(line, "hand"), 0, list, 2 * MT_TILES); at > 1; at -= 2) {
        mt_give(view, seat, mt_move(0, list[at - 2], list[at - 1]));
        mt_toggle(seen, list[at - 2], list[at - 1]);
    }
    const char *trains = mt_after(line, "trains");
    for (int at = mt_read(trains, 0, list, 2 * MT_TILES); at > 1; at -= 2) {
        view->laid[list[at - 2]]++, view->laid[list[at - 1]] += list[at - 2] != list[at - 1];
        mt_toggle(seen, list[at - 2], list[at - 1]);
    }
    for (int at = mt_read(mt_after(line, "markers"), 0, list, MT_SEATS); at--;)
        view->marked |= 1u << list[at];
    for (int each = 0; each < players; each++) view->counts[each] = counts[each];
    for (int train = 0; train < seat; train++) trains += strcspn(trains, "/") + 1;
    mt_read(mt_after(line, "ends"), 0, view->ends, MT_SEATS + 1);
    mt_read(mt_after(line, "owed"), players, &view->owed, 1);
    mt_read(mt_after(line, "totals"), 0, game->totals, MT_SEATS);
    view->double_count = mt_read(mt_after(line, "doubles"), players, view->doubles, MT_SEATS + 1);
    view->turn = seat, view->starter = atoi(mt_after(line, "starter"));
    view->yard_size = atoi(mt_after(line, "yard"));
    view->is_opening = mt_is(mt_after(line, "phase"), "opening");
    view->is_in_chain = view->is_opening && *trains != '-';
    view->playable = mt_open_trains(view) & mt_matched(view, seat);
    game->round = atoi(mt_after(line, "round")), game->unseen_count = 0;
    for (int high = 0; high <= game->set; high++)
        for (int low = 0; low <= high; low++)
            if (!(seen[high] >> low & 1))
                game->unseen[game->unseen_count++] = (uint16_t)mt_move(0, high, low);
    /* A position may come without its events, as in a suite. */
    if (!game->is_started || memcmp(game->table.laid, view->laid, sizeof view->laid) ||
        memcmp(game->table.counts, view->counts, sizeof view->counts))
        memset(game->lacks, 0, sizeof game->lacks);
}

static inline void mt_read_go(MtGame *game, const char *line) {
    game->asked_at = mt_now();
    game->id = atoi(mt_after(line, "id")), game->movetime = atof(mt_after(line, "movetime"));
    game->bank = atof(mt_after(line, "time")), game->increment = atof(mt_after(line, "inc"));
    game->legal_count = 0;
    for (const char *word = mt_after(line, "legal"); *word > ' '; word = mt_next_word(word))
        if (!mt_is(word, "pass"))
            game->legal[game->legal_count++] = mt_read_move(word, game->players);
}

/* Follows `played`, `drew` or `passed`. Who draws or passes holds no number open to them. */
static inline void mt_read_event(MtGame *game, const char *line) {
    MtRound *table = &game->table;
    int seat = atoi(mt_next_word(line)), count = table->counts[seat];
    uint32_t *lacks = game->lacks[seat];
    if (table->turn != seat) mt_end_turn(table); /* An opening chain ends with no event. */
    if (mt_is(line, "played")) {
        MtMove move = mt_read_move(mt_next_word(mt_next_word(line)), game->players);
        int at = 0; /* Taking it for the oldest tile that it can be rules out no possible hand. */
        while (at < count - 1 && lacks[at] & mt_numbers(move)) at++;
        for (; at < count; at++) lacks[at] = lacks[at + 1];
        mt_lay(table, move);
        return;
    }
    for (uint32_t trains = mt_open_trains(table); trains; trains &= trains - 1)
        for (int at = 0; at < count; at++) lacks[at] |= 1u << table->ends[mt_lowest(trains)];
    if (mt_is(line, "drew")) table->counts[seat]++;
    else mt_pass(table);
}

static inline void mt_listen(MtGame *game, const char *line) {
    MtRound *table = &game->table;
    if (mt_is(line, "newgame")) {
        game->players = atoi(mt_after(line, "players")), game->seed = atoi(mt_after(line, "seed"));
    } else if (mt_is(line, "rules")) {
        mt_read_rules(game, line);
    } else if (mt_is(line, "position")) {
        mt_read_position(game, line);
    } else if (mt_is(line, "go")) {
        mt_read_go(game, line);
    } else if (mt_is(line, "round") && game->knows_rules) {
        mt_set_up(game, table, atoi(mt_after(mt_next_word(line), "engine")));
        for (int seat = 0; seat < game->players; seat++) table->counts[seat] = game->hand;
        memset(game->lacks, 0, sizeof game->lacks);
        game->is_dealt = 1, game->is_started = 0;
    } else if (game->is_started) {
        if (mt_is(line, "played") || mt_is(line, "drew") || mt_is(line, "passed"))
            mt_read_event(game, line);
    } else if (game->is_dealt && mt_is(line, "drew")) { /* 4 */
        table->counts[atoi(mt_next_word(line))]++;
    } else if (game->is_dealt && mt_is(line, "start")) { /* 3 */
        table->turn = table->starter = atoi(mt_next_word(line));
        table->counts[table->turn] -= game->is_engine_dealt;
        game->is_started = 1;
    }
}

/* The time for this move: half of `movetime`, or a share of the bank that never empties it. */
static inline double mt_allowance(const MtGame *game) {
    if (game->movetime > 0) return game->movetime / 2;
    double share = game->bank / 64 + game->increment / 2;
    return share < game->bank / 2 ? share : game->bank / 2;
}

/* ---- Sampling ---- */

/* The first `dealt` tiles each have a seat, and the numbers that their place in its hand lacks. */
typedef struct {
    uint16_t tiles[MT_TILES];
    int count, dealt, seats[MT_TILES];
    uint32_t lacks[MT_TILES];
    char is_tried[MT_TILES];
} MtDeal;

/* Deals a seat a random tile without certain numbers. If none is left, it takes one from a place
 * that can be dealt another, so it fails only if no deal fits. */
static inline int mt_deal_without(MtDeal *deal, int seat, uint32_t lacks, uint64_t *random) {
    int fitting[MT_TILES], count = 0, at = 0;
    for (int each = deal->dealt; each < deal->count; each++) {
        fitting[count] = each;
        count += !(mt_numbers(deal->tiles[each]) & lacks);
    }
    if (count) {
        int pick = fitting[mt_below(random, count)];
        uint16_t tile = deal->tiles[pick];
        at = deal->dealt++;
        deal->tiles[pick] = deal->tiles[at], deal->tiles[at] = tile;
    } else {
        for (;; at++) {
            if (at == deal->dealt) return 0;
            if (deal->is_tried[at] || mt_numbers(deal->tiles[at]) & lacks) continue;
            deal->is_tried[at] = 1;
            if (mt_deal_without(deal, deal->seats[at], deal->lacks[at], random)) break;
        }
    }
    deal->seats[at] = seat, deal->lacks[at] = lacks;
    return 1;
}

/* Makes `round` the last position, with hidden tiles that fit every draw and pass. */
static inline void mt_sample(const MtGame *game, MtRound *round, uint64_t *random) {
    const MtRound *view = &game->view;
    MtDeal deal;
    deal.count = game->unseen_count, deal.dealt = 0;
    memcpy(deal.tiles, game->unseen, sizeof deal.tiles);
    *round = *view;
    for (int seat = 0; seat < view->players; seat++) {
        if (seat == view->turn) continue;
        round->counts[seat] = 0;
        for (int at = 0; at < view->counts[seat] && game->lacks[seat][at]; at++) {
            memset(deal.is_tried, 0, sizeof deal.is_tried);
            mt_deal_without(&deal, seat, game->lacks[seat][at], random);
        }
    }
    int next = 0;
    for (; next < deal.dealt; next++) mt_give(round, deal.seats[next], deal.tiles[next]);
    mt_shuffle(deal.tiles + next, deal.count - next, random);
    for (int seat = 0; seat < view->players; seat++)
        while (round->counts[seat] < view->counts[seat]) mt_give(round, seat, deal.tiles[next++]);
    memcpy(round->yard, deal.tiles + next, (size_t)(deal.count - next) * sizeof *deal.tiles);
}

#endif
