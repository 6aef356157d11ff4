"""`python -m fivesums`."""

import sys

from fivesums.cli import main

if __name__ == "__main__":
    sys.exit(main())
