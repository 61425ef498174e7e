#!/bin/sh
while read -r word rest; do
  case $word in
    mti) echo "id name e"; echo mtiok;;
    isready) echo readyok;;
    newgame) :;;
    go) :; set -- ${rest#* legal }; echo "bestmove $1";;
  esac
done
