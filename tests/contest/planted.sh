# Ends its opening chain the sooner, the further its options are from Depth 70, Greed 0.4,
# Careful true and Style bold. Salt changes its moves, and makes them no better.
Depth=10 Greed=-0.8 Careful=false Style=shy Salt=0 Broken=false
while read -r word rest; do
  case $word in
    mti)
      echo "option name Depth type spin default 10 min 0 max 100"
      echo "option name Greed type float default -0.8 min -1 max 1"
      echo "option name Careful type check default false"
      echo "option name Style type combo default shy var shy var bold var odd"
      echo "option name Salt type spin default 0"
      echo "option name Broken type check default false"
      echo "option name Book type string default none"
      echo mtiok;;
    setoption) set -- $rest; eval "$2=\$4";;
    isready) echo readyok;;
    newgame)
      while [ -e hold.log ] && [ "$(wc -l < diary)" -ge "$(cat hold.log)" ]; do touch waiting.log; sleep 0.05; done
      echo "$$ ${rest##* }" >> diary
      : "${length:=$(awk "BEGIN { d = $Depth - 70; g = $Greed - 0.4
        print int(20 - (d < 0 ? -d : d) / 10 - (g < 0 ? -g : g) * 6 \
          - 3 * (\"$Careful\" != \"true\") - 3 * (\"$Style\" != \"bold\")) }")}";;
    go)
      set -- $rest; id=$2
      moves=${rest#* legal }
      set -- ${moves% end}
      shift $(((Salt * 7919 + id * 31) * (Salt + id) / 13 % $#))
      [ "$id" -gt "$length" ] && [ "${moves% end}" != "$moves" ] && set -- end
      [ "$Broken$id" = true1 ] && set -- 0-0@9
      echo "bestmove $1";;
    quit) exit;;
  esac
done
