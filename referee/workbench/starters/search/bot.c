/* A Mexican Train bot that searches. It guesses the hidden tiles, plays the round out after each
 * legal move, and picks the move that does best. Improve policy(); the rules are in the header. */
#include <ctype.h>

#include "mexican_train.h"

enum { MOST_MILLISECONDS = 100, CHAIN_STEPS = 300 };

static int playouts; /* An option: the deals to try for each move, or 0 to go by the clock. */

/* The move of the seat on turn in a playout, which should look at no other hand. Like `planner`,
 * it keeps its longest chain for its own train, and sheds its heaviest spare tile elsewhere. */
static MtMove policy(const MtRound *round, const MtMove *moves, int count) {
    static MtChain chains[MT_SEATS];
    int seat = round->turn, best = 0, best_value = -1;
    MtChain *chain = &chains[seat];
    mt_find_chain(chain, round, CHAIN_STEPS);
    for (int i = 0; i < count && moves[i] != MT_END; i++) {
        int place = mt_place(chain, moves[i]), is_own = mt_train(moves[i]) == seat;
        int value = place; /* If the chain must break, give up the tile that it needs last. */
        if (is_own && place == 0) value = round->marked >> seat & 1 ? 3000 : 1000;
        if (!is_own && place == chain->length) value = 2000 + mt_pips(moves[i]);
        if (value > best_value) best = i, best_value = value;
    }
    return moves[best];
}

/* What a move is worth on one deal: our lead in points when the round is over. */
static double play_out(MtRound round, MtMove move) {
    MtMove moves[MT_MOVES];
    int seat = round.turn, count;
    mt_play(&round, move);
    while ((count = mt_moves(&round, moves)) > 0)
        mt_play(&round, count == 1 ? moves[0] : policy(&round, moves, count));
    return mt_lead(&round, seat);
}

static MtMove search(const MtGame *game) {
    MtMove usual = policy(&game->view, game->legal, game->legal_count);
    if (!game->knows_rules) return usual;
    double allowed = mt_allowance(game), sums[MT_MOVES] = {0}, leads[MT_MOVES];
    double deadline = game->asked_at + (allowed < MOST_MILLISECONDS ? allowed : MOST_MILLISECONDS);
    uint64_t random = (uint64_t)game->seed << 32 | (uint64_t)game->id; /* A replay repeats it. */
    int count = game->legal_count, deals = 0, best = 0;
    for (; !playouts || deals < playouts; deals++) {
        /* Every move gets the same deal, so most of the luck cancels. */
        MtRound deal;
        mt_sample(game, &deal, &random);
        int done = 0;
        for (; done < count && (playouts || mt_now() < deadline); done++)
            leads[done] = play_out(deal, game->legal[done]);
        if (done < count) break;
        for (int i = 0; i < count; i++) sums[i] += leads[i];
    }
    for (int i = 0; i < count; i++) {
        /* A head start, so that a few lucky deals do not overrule the policy. */
        if (game->legal[i] == usual) sums[i] += 100 + deals / 2.0;
        if (sums[i] > sums[best]) best = i;
    }
    printf("info string %d deals\n", deals);
    return game->legal[best];
}

int main(void) {
    static char line[1 << 16];
    static MtGame game;
    while (fgets(line, sizeof line, stdin) && !mt_is(line, "quit")) {
        mt_listen(&game, line);
        if (mt_is(line, "mti")) {
            puts("option name playouts type spin default 0 min 0 max 1000000\nmtiok");
        } else if (mt_is(line, "setoption")) {
            for (char *at = line; *at; at++) *at = (char)tolower((unsigned char)*at);
            if (mt_is(mt_after(line, "name"), "playouts")) playouts = atoi(mt_after(line, "value"));
        } else if (mt_is(line, "rules") && !game.knows_rules) {
            printf("info string no search, only policy(), under unknown rules:%s\n", game.unknown);
        } else if (mt_is(line, "isready")) {
            puts("readyok");
        } else if (mt_is(line, "go")) {
            /* `last` calls our last tile, and is ignored when no call is due. */
            printf("bestmove %s id %d last\n", mt_spell(search(&game), game.players), game.id);
        }
        fflush(stdout);
    }
    return 0;
}
