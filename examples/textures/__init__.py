"""The scripts of docs/images.md. As a package, mypy tells its train.py from the digits'."""
