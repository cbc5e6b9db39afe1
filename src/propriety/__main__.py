"""The command ``propriety``, which is also ``python -m propriety``."""

import sys

from propriety.lab.command import main

if __name__ == "__main__":
    sys.exit(main())
