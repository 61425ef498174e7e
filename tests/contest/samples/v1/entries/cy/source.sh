while read -r word rest; do
  case $word in
    mti) echo mtiok;;
    isready) echo readyok;;
    go) echo "bestmove 99-99@m";;
    quit) exit;;
  esac
done
