"""Plays imagined rounds on the engine, to race a few moves on the same sampled deals."""

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.endgame import Endgame
from mexican_train.bots.champion.goal import Goal
from mexican_train.bots.champion.outlook import Outlook
from mexican_train.bots.champion.policy import Policy
from mexican_train.bots.champion.rivals import Rival
from mexican_train.bots.champion.sampler import Sampler
from mexican_train.bots.champion.sizes import MAX_MOVES
from mexican_train.bots.champion.tells import Tells
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import NEEDS_LISTS
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import Move

# The outlook for one seat, and the policy for one move, take about as long as this many actions.
_NODES_A_SCORE, _NODES_A_MOVE = 6, 3


class Playouts:
    """Plays one deal out several times, so that moves are compared on the same luck."""

    def __init__(self, policy: Policy, rivals: list[Rival], experts: int, tells: Tells) -> None:
        """The seats in the mask `experts` play by the network, and the rest as `rivals` do.
        `tells` are those of the position that is dealt."""
        self._policy = policy
        self._outlook: Outlook | None = None
        self._laps = 0
        self._rivals, self._experts = rivals, experts
        self._deal, self._tells_at_first = Round(), tells
        #: The playout so far.
        self.round, self.tells = Round(), Tells(rivals)
        if codes.NEEDS_LISTS:
            self._cursors = zeros(codes.MAX_SEATS)
            self._is_drawn = zeros(codes.MAX_TILES)

    def stop_after(self, laps: int, outlook: Outlook) -> None:
        """From now on, play only this many laps of the table, and guess the rest."""
        self._laps, self._outlook = laps, outlook

    def after(self, deal: Round, move: Move, goal: Goal, budget: Budget) -> float:
        """The worth of a legal move in one deal. It means nothing once the budget is late."""
        round = self.round
        self.begin(deal)
        self.play(fast.code_of(move))
        last_turn = deal.turn + self._laps * deal.players if self._laps else -1
        while round.must != codes.NOTHING:
            budget.nodes += 1
            if round.turn == last_turn:
                if is_quiet(round):
                    return self._guess_worth(goal, budget)
                last_turn += deal.players
            if round.legal_count > 1 and budget.is_late():
                return 0.0
            self.step(budget)
        return goal.worth(round)

    def begin(self, deal: Round) -> None:
        self._deal = deal
        self.round.copy_from(deal)
        self.tells.copy_from(self._tells_at_first)
        for index in range(deal.yard):
            self._is_drawn[index] = 0
        for seat in range(deal.players):
            self._cursors[seat] = seat * deal.yard // deal.players
            rival = self._rivals[seat]
            rival.has_plan = False

    def step(self, budget: Budget) -> None:
        """Let the seat on turn play, draw or pass."""
        round = self.round
        rival = self._rivals[round.to_move]
        if round.must == codes.MUST_DRAW:
            self.tells.note_stuck(round, False)
            rival.drew(self._draw())
        elif round.must == codes.MUST_PASS:
            self.tells.note_stuck(round, True)
            round.pass_turn()
        elif round.legal_count == 1:
            self.play(round.legal_codes[0])
        elif codes.has(self._experts, round.to_move):
            budget.nodes += _NODES_A_MOVE * round.legal_count
            self.play(self._policy.best_code(round, self.tells, budget))
        else:
            self.play(rival.choose_code(round))

    def play(self, code: int) -> None:
        rival = self._rivals[self.round.to_move]
        rival.follow(code)
        self.tells.note_play(self.round, code)
        self.round.play_code(code, True)

    def _guess_worth(self, goal: Goal, budget: Budget) -> float:
        round, outlook = self.round, self._outlook
        assert outlook is not None
        outlook.look_at(round, self.tells)
        for seat in range(round.players):
            goal.scores[seat] = outlook.score(round, seat)
        budget.nodes += _NODES_A_SCORE * round.players
        return goal.worth_of_scores(round)

    def _draw(self) -> int:
        """Each seat draws from its own part of the yard, so one more draw shifts nobody's luck."""
        round, deal = self.round, self._deal
        index = self._cursors[round.to_move]
        while self._is_drawn[index]:
            index = index + 1 if index + 1 < deal.yard else 0
        self._is_drawn[index] = 1
        self._cursors[round.to_move] = index
        tile, place = deal.yard_codes[index], min(index, round.yard - 1)
        while round.yard_codes[place] != tile:  # An earlier draw has moved it down.
            place -= 1
        round.yard_codes[place] = round.yard_codes[round.yard - 1]
        round.yard_codes[round.yard - 1] = tile
        round.draw()
        return tile


def is_quiet(round: Round) -> bool:
    """Whether a turn that is just beginning is of the kind that the outlook was fitted to."""
    return fast.double_count(round) == 0 and not fast.is_opening(round)


# Worths are summed as whole parts of a point, so that no rounding depends on the machine.
_PARTS = 64
_MOST_SOLVER_NODES = 20_000


class Race:
    """Moves are named by their index. One that has been left out of a run must stay out."""

    def __init__(
        self, moves: list[Move], sampler: Sampler, playouts: Playouts, goal: Goal, budget: Budget
    ) -> None:
        if len(moves) > MAX_MOVES:
            raise ValueError(f"at most {MAX_MOVES} moves can be tried at once")
        if NEEDS_LISTS:
            self._worths, self._sums = zeros(MAX_MOVES), zeros(MAX_MOVES)
            self._squares = zeros(MAX_MOVES * MAX_MOVES)
        self.moves = moves
        self.deals = 0
        #: In how many orders of the yard a deal is played out. Hands take longer to guess.
        self.yards = 1
        #: Set this to solve deals instead of playing them out. One too large sets it back.
        self.endgame: Endgame | None = None
        self._sampler, self._playouts = sampler, playouts
        self._goal, self._budget = goal, budget

    def run(self, live: list[int], deals: int) -> None:
        """Try these moves on more deals, for as long as time allows."""
        for _ in range(deals):
            self._sampler.shuffle(self._budget)
            if self.endgame is None or not self._solve(live):
                self._play_out(live)
            if self._budget.is_late():
                return
            self.deals += 1
            for index in live:
                self._sums[index] += self._worths[index]
                for other in live:
                    gap = self._worths[index] - self._worths[other]
                    self._squares[index * MAX_MOVES + other] += gap * gap

    def mean(self, index: int) -> float:
        return float(self._sums[index]) / (_PARTS * self.deals)

    def scatter(self, index: int, other: int) -> float:
        """The summed squares, about their mean, of the differences between two moves."""
        total = self._sums[index] - self._sums[other]
        return _scatter(self._squares[index * MAX_MOVES + other], total, self.deals)

    def _play_out(self, live: list[int]) -> None:
        deal = self._sampler.deal
        yards = self.yards if deal.yard > 1 else 1
        for index in live:
            self._worths[index] = 0
        for _ in range(yards):
            self._sampler.shuffle_yard()
            for index in live:
                worth = self._playouts.after(deal, self.moves[index], self._goal, self._budget)
                self._worths[index] += int(worth * _PARTS / yards)

    def _solve(self, live: list[int]) -> bool:
        assert self.endgame is not None
        for index in live:
            worth = self.endgame.after(self._sampler.deal, self.moves[index], _MOST_SOLVER_NODES)
            if worth is None:
                self.endgame = None
                return False
            self._worths[index] = int(worth * _PARTS)
        return True


def _scatter(squares: int, total: int, count: int) -> float:
    """In Python's integers, which cannot overflow."""
    return (squares * count - total * total) / (count * _PARTS * _PARTS)
