from visto.cli import main

main(prog_name="visto")
