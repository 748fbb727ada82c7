"""Makes `python -m polylab` the same as `polylab`."""

import sys

from polylab.cli import main

if __name__ == "__main__":
    sys.exit(main())
