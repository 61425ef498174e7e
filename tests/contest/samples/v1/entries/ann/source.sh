while read -r word rest; do
  case $word in
    mti) echo mtiok;;
    isready) echo readyok;;
    go) set -- ${rest#* legal }; echo "bestmove $1";;
    quit) exit;;
  esac
done
