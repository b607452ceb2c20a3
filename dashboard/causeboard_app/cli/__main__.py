"""`python -m causeboard_app.cli`, for where the `causeboard` script is not on the path."""

import sys

from causeboard_app.cli import main

if __name__ == "__main__":
    sys.exit(main())
