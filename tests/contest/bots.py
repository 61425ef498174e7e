"""Quick bots for tests of many games. Each notes its process and its deals in a diary."""

import subprocess
import time
from pathlib import Path

_SCRIPT = """\
games=0
while read -r word rest; do
  case $word in
    mti) {on_start}
      echo mtiok;;
    isready) echo readyok;;
    newgame) games=$((games + 1)); echo "$$ ${{rest##* }}" 2>/dev/null >> diary
      {on_game};;
    go) {on_go}
      set -- ${{rest#* legal }}; echo "bestmove $1";;
    quit) exit;;
  esac
done
"""


def write_bot(name, on_start=":", on_game=":", on_go=":"):
    """Write a bot that plays its first legal move, after running these shell commands."""
    path = Path(f"{name}.sh")
    path.write_text(_SCRIPT.format(on_start=on_start, on_game=on_game, on_go=on_go))
    return str(path)


def diary():
    """A process id and the deal's commitment, for each `newgame` that a bot has had."""
    lines = Path("diary").read_text().splitlines() if Path("diary").exists() else []
    return [(int(line.split()[0]), line.split()[1]) for line in lines]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def write_entry(folder, name, build="cp source.sh bot.sh", **commands):
    """Write an entry whose bot exists only once it has been built."""
    Path(folder).mkdir(parents=True)
    write_bot(f"{folder}/source", **commands)
    Path(folder, "entry.toml").write_text(f'name = "{name}"\nbuild = "{build}"\nrun = "bot.sh"\n')
    return folder
