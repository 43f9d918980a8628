"""`python -m openbench`."""

from openbench.cli.main import main

main(prog_name="openbench")
