# cy, final
games=0
while read -r word rest; do
  case $word in
    mti) echo mtiok;;
    isready) echo readyok;;
    newgame) games=$((games + 1))
      [ -n "$HOLD" ] && [ $games -gt 2 ] && touch "$HOLD" && sleep 9;;
    go) set -- ${rest#* legal }; echo "bestmove $1";;
    quit) exit;;
  esac
done
