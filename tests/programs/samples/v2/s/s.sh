#!/bin/sh
while read -r word rest; do
  case $word in
    mti) echo "id name s"; echo mtiok;;
    isready) echo readyok;;
    newgame) echo $$ >> s/diary.txt;;
    go) :; set -- ${rest#* legal }; echo "bestmove $1";;
  esac
done
