from sqlfuzzy.cli.app import main

main()
