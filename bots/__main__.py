"""How the referee starts a built-in player: `python -m mexican_train.bots NAME`."""

import sys

from mexican_train.bots.catalogue import serve_builtin

if __name__ == "__main__":
    serve_builtin(sys.argv[1])
