#!/bin/sh
# A Mexican Train bot. Change choose(); the rest speaks the protocol.
set -f # words from the referee are not file patterns

# For `--option` and `mt-referee tune`.
unmark=30 double=0
offer_options() {
    echo "option name unmark type spin default $unmark min 0 max 60"
    echo "option name double type spin default $double min -20 max 20"
}

# The arguments are: name NAME value VALUE
set_option() {
    case $(printf %s "$2" | tr '[:upper:]' '[:lower:]') in
        unmark) unmark=${4:-$unmark} ;;
        double) double=${4:-$double} ;;
    esac
}

# Play the heaviest tile, with a bonus for taking our marker off and for a double.
# The arguments are the legal moves, such as 12-5@m, where 12 touches the Mexican train. The words
# `end` and `pass` lay no tile. Leave the choice in $best.
choose() {
    echo "info string $hand_size tiles, my end is $own_end"
    # The seed settles ties, in a way that a replay or a restart repeats.
    first=$(((seed + yard) % $#))
    while [ $((first -= 1)) -ge 0 ]; do
        set -- "$@" "$1"
        shift
    done
    best=$1 best_value=-1000
    for move; do
        case $move in end | pass) continue ;; esac
        tile=${move%@*} train=${move#*@}
        value=$((${tile%-*} + ${tile#*-}))
        [ "$value" = 0 ] && value=$blank
        case ,$markers, in *,"$seat",*) [ "$train" = "$seat" ] && value=$((value + unmark)) ;; esac
        [ "${tile%-*}" = "${tile#*-}" ] && value=$((value + double))
        [ "$value" -gt "$best_value" ] && best=$move best_value=$value
    done
}

# This game's seed, for our own random choices, and the rules that choose() needs.
parse_game() {
    while [ $# -ge 2 ]; do
        case $1 in
            seed) seed=$2 ;;
            blank) blank=$2 ;; # what 0-0 scores
        esac
        shift 2
    done
}

# Lists keep their commas, and the empty list is `-`.
parse_position() {
    while [ $# -ge 2 ]; do
        case $1 in
            seat) seat=$2 ;;
            hand) hand=$2 ;;       # 12-5,9-0
            counts) counts=$2 ;;   # tiles held, by seat
            yard) yard=$2 ;;
            ends) ends=$2 ;;       # open numbers by seat, then the Mexican train's
            markers) markers=$2 ;; # the seats whose trains are open to all
            totals) totals=$2 ;;   # by seat, over the finished rounds
        esac
        shift 2
    done
    IFS=,
    set -- $hand
    hand_size=$#
    set -- $ends
    shift "$seat"
    own_end=$1
    unset IFS
}

answer() {
    while [ "$1" != legal ]; do
        [ "$1" = id ] && id=$2
        shift 2
    done
    shift
    choose "$@"
    # `last` calls our last tile, and is ignored when no call is due.
    echo "bestmove $best id $id last"
}

while read -r command words; do
    case $command in
        mti) offer_options && echo mtiok ;;
        setoption) set_option $words ;;
        newgame | rules) parse_game $words ;;
        isready) echo readyok ;;
        position) parse_position $words ;;
        go) answer $words ;;
        quit) break ;;
    esac
done
