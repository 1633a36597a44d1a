from mudpath.cli.main import program

program()
