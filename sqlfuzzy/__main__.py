from sqlfuzzy.cli import main

main()
