from newsmill.cli.main import main

main()
