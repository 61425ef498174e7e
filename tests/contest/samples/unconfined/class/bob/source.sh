games=0
while read -r word rest; do
  case $word in
    mti) :
      echo mtiok;;
    isready) echo readyok;;
    newgame) games=$((games + 1)); echo "$$ ${rest##* }" 2>/dev/null >> diary
      [ -n "$HOLD" ] && [ $games -gt 3 ] && sleep 9;;
    go) :
      set -- ${rest#* legal }; echo "bestmove $1";;
    quit) exit;;
  esac
done
