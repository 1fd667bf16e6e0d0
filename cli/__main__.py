"""`python -m peaslab.cli` is the same as `peaslab`."""

from peaslab.cli.main import main

if __name__ == "__main__":
    main()
