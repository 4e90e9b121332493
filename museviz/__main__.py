"""`python -m museviz` is the `museviz` command."""

from museviz.cli import main

raise SystemExit(main())
