from lmbench.cli import main

main(prog_name="lmbench")
