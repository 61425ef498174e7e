#!/bin/sh
# A Mexican Train bot. Change choose(); the rest speaks the protocol.
set -f # words from the referee are not file patterns

# Take our marker off if we can, and otherwise play the heaviest tile.
# The arguments are the legal moves, such as 12-5@m, where 12 touches the Mexican train. The word
# `end` ends an opening chain. Leave the choice in $best.
choose() {
    echo "info string $hand_size tiles, my end is $own_end"
    best=$1 best_value=-1
    for move; do
        [ "$move" = end ] && continue
        tile=${move%@*} train=${move#*@}
        value=$((${tile%-*} + ${tile#*-}))
        case ,$markers, in *,"$seat",*) [ "$train" = "$seat" ] && value=$((value + 100)) ;; esac
        [ "$value" -gt "$best_value" ] && best=$move best_value=$value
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
        mti) echo mtiok ;;
        isready) echo readyok ;;
        position) parse_position $words ;;
        go) answer $words ;;
        quit) break ;;
    esac
done
