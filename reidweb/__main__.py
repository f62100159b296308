from reidweb.commands import main

main()
