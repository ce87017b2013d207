"""`python -m edge` is the affectd command."""

import sys

from edge.cli.main import main

sys.exit(main())
