while read -r word rest; do
  case $word in
    mti) echo mtiok;;
    isready) echo readyok;;
    go) echo "bestmove ${rest##* }";;
    quit) exit;;
  esac
done
