"""`python -m wsd_tui` is `wsd-tui`."""

from wsd_tui.cli import main

main()
