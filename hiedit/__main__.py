"""`python -m hiedit`."""

from hiedit.cli.main import main

main()
