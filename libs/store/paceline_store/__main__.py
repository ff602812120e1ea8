from paceline_store.migrate import main

main()
